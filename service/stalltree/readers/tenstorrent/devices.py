"""Finds the rows that several devices wrote for one op."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cache

from stalltree.readers.tenstorrent import columns
from stalltree.readers.tenstorrent.ops_table import OpsTable, Row

# GLOBAL CALL COUNT = op number * DEVICE_IDS + device id, as in tt-metal's EncodePerDeviceProgramID.
DEVICE_IDS = 1024


def rows_by_op(table: OpsTable, rows: list[Row]) -> list[list[Row]]:
    """Returns each op's rows, at most one for a device, in the order in which the ops first occur."""
    if len({row.device for row in rows}) < 2:
        return [[row] for row in rows]
    ops = [op for by_device in _rows_by_call_and_device(table, rows) for op in _paired_across_devices(by_device)]
    for op in ops:
        op.sort(key=lambda row: row.place)
    return sorted(ops, key=lambda op: op[0].place)


def lists_each_device(table: OpsTable) -> bool:
    """Tells whether tt-perf-report kept a row for each device, and did not merge them into the slowest one's row.

    In a merged report, the replays of an op fall unevenly on the devices, or all on one.
    """
    counts = [[len(rows) for rows in by_device] for by_device in _rows_by_call_and_device(table, table.device_rows)]
    shared = [each for each in counts if len(each) > 1]
    if not shared or any(len(set(each)) > 1 for each in shared):
        return False
    return max(map(max, shared)) == max(map(max, counts))


def _rows_by_call_and_device(table: OpsTable, rows: list[Row]) -> Iterable[list[list[Row]]]:
    """Returns the rows of each call, split by device. A device has several rows for a call if runs were joined.

    Older files do not number their ops across devices. There, ops are told apart by their shapes.
    """
    shape_columns = [
        place
        for place, name in enumerate(table.setting_names)
        if columns.TENSOR.match(name) and name.removesuffix(columns.PADDED)[-2:] in ("_W", "_Z", "_Y", "_X")
    ]

    @cache
    def shapes(settings: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(settings[place] for place in shape_columns)

    counted = [(row.call_count, row.device) for row in rows if row.call_count is not None]
    is_numbered = any(count >= DEVICE_IDS for count, _ in counted) and all(
        count % DEVICE_IDS == device for count, device in counted
    )
    calls: dict[Hashable, dict[float | None, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        count = row.call_count if is_numbered else None
        call = shapes(row.settings) if count is None else count // DEVICE_IDS
        calls[row.name.lower(), call, table.replay(row)][row.device].append(row)
    return (list(by_device.values()) for by_device in calls.values())


def _paired_across_devices(by_device: list[list[Row]]) -> list[list[Row]]:
    """Makes an op of each row of the device with most rows. Other devices' rows join the nearest op, in order."""
    most, *others = sorted(by_device, key=len, reverse=True)
    ops = [[row] for row in most]
    for rows in others:
        nearest = 0
        for done, row in enumerate(rows):
            last = len(most) - (len(rows) - done)  # This leaves an op for each row that is still to come.
            while nearest < last and abs(most[nearest + 1].place - row.place) < abs(most[nearest].place - row.place):
                nearest += 1
            ops[nearest].append(row)
            nearest += 1
    return ops
