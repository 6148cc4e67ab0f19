"""Names the columns whose absence costs a figure or a finding."""

from collections.abc import Iterator

from stalltree.figures import listed
from stalltree.readers.context import ReadContext
from stalltree.readers.tenstorrent import columns
from stalltree.readers.tenstorrent.devices import DEVICE_IDS
from stalltree.readers.tenstorrent.sheet import Sheet
from stalltree.readers.tenstorrent.timeline import Timeline

_MOST_NAMED = 24
_ALWAYS = (columns.DURATION, columns.GAP, columns.CORES, columns.FIDELITY, columns.ATTRIBUTES)
_PER_CORE = ("DEVICE KERNEL DURATION PER CORE AVG [ns]", "DEVICE KERNEL DURATION PER CORE MAX [ns]")


def note_absent_columns(context: ReadContext, sheet: Sheet, timeline: Timeline, has_products: bool) -> None:
    """`has_products` tells whether the work of some op rests on its second input."""
    present = {name.upper() for name in (*sheet.places, *sheet.setting_names)}
    wanted = [*_ALWAYS, *([columns.HOST_DURATION] if timeline.host_ops else [])]
    if (timeline.devices or 0) > 1:
        wanted.append(columns.CALL_COUNT)
    # Older versions have none of such a group, and one column is of no use without the others.
    for group in (columns.REPLAY, _PER_CORE, () if sheet.has(columns.ARCH) else columns.FIRMWARE):
        if any(name.upper() in present for name in group):
            wanted += group
    absent = [name for name in wanted if name.upper() not in present]
    absent += _absent_of_tensors(sheet, has_products)
    if absent:
        note_absent(context, absent)
    if not sheet.has(columns.DEVICE) and _may_hold_several_devices(sheet):
        context.note("missing_facts", f"The file has no column {columns.DEVICE}, so an op counts once for each device.")


def note_absent(context: ReadContext, names: list[str]) -> None:
    noun, pronoun = ("column", "it") if len(names) == 1 else ("columns", "them")
    named = listed(names, _MOST_NAMED)
    context.note("missing_facts", f"The file has no {noun} {named}, so what rests on {pronoun} is left out.")


def _absent_of_tensors(sheet: Sheet, has_products: bool) -> Iterator[str]:
    names = sheet.setting_names
    present = dict.fromkeys(match[0] for name in names if (match := columns.TENSOR.match(name)))
    spelling = columns.PADDED if any(name.endswith(columns.PADDED) for name in names) else ""
    for tensor in dict.fromkeys(["INPUT_0", *(["INPUT_1"] if has_products else []), "OUTPUT_0", *present]):
        if tensor not in present:
            yield f"{tensor}_*"
            continue
        for axis in columns.AXES:
            if not sheet.has(f"{tensor}_{axis}") and not sheet.has(f"{tensor}_{axis}{columns.PADDED}"):
                yield f"{tensor}_{axis}{spelling}"
        yield from (name for name in (f"{tensor}_DATATYPE", f"{tensor}_MEMORY") if not sheet.has(name))


def _may_hold_several_devices(sheet: Sheet) -> bool:
    counts = [row.call_count for row in sheet.device_rows]
    return len(counts) > 1 and (None in counts or len({(count or 0) % DEVICE_IDS for count in counts}) > 1)
