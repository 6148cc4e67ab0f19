"""Names the columns whose absence costs a figure or a finding."""

from collections.abc import Iterator

from stalltree.figures import listed
from stalltree.readers.context import ReadContext
from stalltree.readers.tenstorrent import columns
from stalltree.readers.tenstorrent.devices import DEVICE_IDS
from stalltree.readers.tenstorrent.ops_table import OpsTable
from stalltree.readers.tenstorrent.timeline import Timeline

_MOST_NAMED = 24
_ALWAYS = (columns.DURATION, columns.GAP, columns.CORES, columns.FIDELITY, columns.ATTRIBUTES)
_PER_CORE = ("DEVICE KERNEL DURATION PER CORE AVG [ns]", "DEVICE KERNEL DURATION PER CORE MAX [ns]")


def note_absent_columns(context: ReadContext, table: OpsTable, timeline: Timeline, needs_second_input: bool) -> None:
    """`needs_second_input` tells whether some op's FLOPs depend on its second input."""
    present = {name.upper() for name in (*table.places, *table.setting_names)}
    wanted = [*_ALWAYS, *([columns.HOST_DURATION] if timeline.host_ops else [])]
    if (timeline.devices or 0) > 1:
        wanted.append(columns.CALL_COUNT)
    # Older profilers lack these groups entirely, so a group's absent columns are named only if another is present.
    for group in (columns.REPLAY, _PER_CORE, () if table.has(columns.ARCH) else columns.FIRMWARE):
        if any(name.upper() in present for name in group):
            wanted += group
    absent = [name for name in wanted if name.upper() not in present]
    absent += _absent_tensor_columns(table, needs_second_input)
    if absent:
        note_absent(context, absent)
    if not table.has(columns.DEVICE) and _may_hold_several_devices(table):
        context.note("missing_facts", f"The file has no column {columns.DEVICE}, so an op counts once for each device.")


def note_absent(context: ReadContext, names: list[str]) -> None:
    noun, pronoun = ("column", "it") if len(names) == 1 else ("columns", "them")
    named = listed(names, _MOST_NAMED)
    context.note("missing_facts", f"The file has no {noun} {named}, so what rests on {pronoun} is left out.")


def _absent_tensor_columns(table: OpsTable, needs_second_input: bool) -> Iterator[str]:
    names = table.setting_names
    present = dict.fromkeys(match[0] for name in names if (match := columns.TENSOR.match(name)))
    spelling = columns.PADDED if any(name.endswith(columns.PADDED) for name in names) else ""
    for tensor in dict.fromkeys(["INPUT_0", *(["INPUT_1"] if needs_second_input else []), "OUTPUT_0", *present]):
        if tensor not in present:
            yield f"{tensor}_*"
            continue
        for axis in columns.AXES:
            if not table.has(f"{tensor}_{axis}") and not table.has(f"{tensor}_{axis}{columns.PADDED}"):
                yield f"{tensor}_{axis}{spelling}"
        yield from (name for name in (f"{tensor}_DATATYPE", f"{tensor}_MEMORY") if not table.has(name))


def _may_hold_several_devices(table: OpsTable) -> bool:
    counts = [row.call_count for row in table.device_rows]
    return len(counts) > 1 and (None in counts or len({(count or 0) % DEVICE_IDS for count in counts}) > 1)
