"""Finds the facts that identify the chip and its grid, in the whole file and not only in the window."""

from collections.abc import Iterator

from stalltree.readers.numbers import has_lost_digits
from stalltree.readers.tenstorrent import columns
from stalltree.readers.tenstorrent.attributes import matmul_config
from stalltree.readers.tenstorrent.ops_table import OpsTable

_ROWS_FOR_THE_CLOCK = 200


def chip_facts(table: OpsTable) -> dict[str, float]:
    facts: dict[str, float] = {"rows.in_file": len(table.device_rows)}
    if clocks := sorted(_clocks(table)):
        facts["clock"] = clocks[(len(clocks) - 1) // 2]  # Importing `statistics` for a median would cost 4 ms.
    if cores := list(_core_counts(table)):
        facts["cores.widest"] = max(cores)
    stated_peaks = (table.number(row, columns.STATED_PEAK) for row in table.device_rows)
    if table.has(columns.STATED_PEAK) and (peak := next(filter(None, stated_peaks), None)):
        facts["stated.bandwidth"] = peak
    return facts


def chip_labels(table: OpsTable) -> dict[str, str]:
    arch = next(filter(None, (table.text(row, columns.ARCH) for row in table.device_rows)), "")
    return {"device": arch} if arch else {}


def _clocks(table: OpsTable) -> Iterator[float]:
    for row in table.device_rows[:_ROWS_FOR_THE_CLOCK]:
        if any(has_lost_digits(table.text(row, column)) for column in columns.FIRMWARE):
            continue
        start, end, time = (table.number(row, column) for column in columns.FIRMWARE)
        if start and end and time and end > start and not row.is_corrupt:
            yield round((end - start) / time, 2) * 1e9


def _core_counts(table: OpsTable) -> Iterator[float]:
    for row in {row.settings: row for row in table.device_rows}.values():
        settings = table.settings(row)
        cores = table.parse(settings.get(columns.CORES, ""), columns.CORES, row)
        # A DRAM-sharded matmul reports more cores than it computes on.
        if cores and "dramsharded" not in matmul_config(settings.get(columns.ATTRIBUTES, "")).lower():
            yield cores
