"""Reads the dispatches, counters and GPUs in a database of rocprofv3, through its views."""

import json
from collections.abc import Iterator
from typing import Any

from stalltree.figures import plural
from stalltree.knowledge.counters.catalogue import Catalogue, counter_key
from stalltree.readers.amd import KIND
from stalltree.readers.amd.devices import device_in
from stalltree.readers.amd.dispatch import Dispatch, is_wanted, kernel_name
from stalltree.readers.context import ReadContext
from stalltree.readers.database import Database
from stalltree.readers.numbers import Numbers
from stalltree.v1 import Subject

_COUNTERS = "counters_collection"
_IDENTITY = "dispatch_id agent_abs_index guid pid start end"
_RESOURCES = ["lds_block_size", "scratch_size", "vgpr_count", "accum_vgpr_count"]
# The view of kernels names some columns in its own way. The values are the names in rocprofv3's CSV.
_KERNEL_COLUMNS = {
    **{f"{part}_{side}": f"{part}_size_{side}" for part in ("grid", "workgroup") for side in "xyz"},
    "lds_size": "lds_block_size",
    **{name: name for name in _RESOURCES[1:]},
}


def has_counters(database: Database) -> bool:
    return next(database.rows(_COUNTERS, "dispatch_id"), None) is not None


def dispatches_in(database: Database, name: str, context: ReadContext) -> list[Dispatch]:
    """Returns the dispatches with counters, and those that were only timed. `name` is the file's, for messages."""
    catalogue = context.catalogue(KIND)
    found: dict[tuple[Any, ...], Dispatch] = {}
    collected: dict[Dispatch, set[str]] = {}
    sizes = ["grid_size", "workgroup_size", *_RESOURCES]
    columns = f"counter_name value kernel_name {_IDENTITY} {' '.join(sizes)}"
    for counter, value, *row in database.rows(_COUNTERS, columns):
        dispatch, counter = _dispatch(row, sizes, found), counter_key(str(counter))
        collected.setdefault(dispatch, set()).add(counter)
        if is_wanted(counter, catalogue) and isinstance(value, int | float):
            dispatch.counters[counter] = dispatch.counters.get(counter, 0.0) + value
    for dispatch, names in collected.items():
        dispatch.collected = frozenset(names)
    counted = {(dispatch.id, dispatch.name, dispatch.start) for dispatch in found.values()}
    timed: dict[tuple[Any, ...], Dispatch] = {}
    for kernel in database.rows("kernels", f"name {_IDENTITY} {' '.join(_KERNEL_COLUMNS)}"):
        _dispatch(list(kernel), list(_KERNEL_COLUMNS.values()), timed)
    dispatches = [*found.values(), *(d for d in timed.values() if (d.id, d.name, d.start) not in counted)]
    if database.is_damaged:
        read = plural(len(dispatches), "dispatch", "dispatches")
        context.note_loss("corrupt", f"{name} is cut off or damaged, and only {read} could be read.")
    return dispatches


def _dispatch(row: list[Any], sizes: list[str], found: dict[tuple[Any, ...], Dispatch]) -> Dispatch:
    """Returns the dispatch of a row that holds its name, its identity and these sizes, and adds it if it is new."""
    name, id, agent, guid, pid, start, end, *values = row
    identity = name, id, agent, guid, pid, start
    if identity not in found:
        number = len(found) if id is None else id
        dispatch = Dispatch(str(number), kernel_name(str(name)), str(agent), f"{guid} {pid}")
        if isinstance(start, int | float) and isinstance(end, int | float):
            dispatch.start, dispatch.duration = start, float(end - start)
        given = zip(sizes, values, strict=True)
        dispatch.counters = {size: float(value) for size, value in given if isinstance(value, int | float)}
        dispatch.multiply_sides()
        found[identity] = dispatch
    return found[identity]


def devices_in(database: Database, name: str, catalogue: Catalogue) -> Iterator[tuple[str, Subject]]:
    """Yields the GPUs of a database. An agent's `extdata` has the columns of agent_info.csv."""
    for type, number, architecture, more in database.rows("rocpd_info_agent", "type absolute_index name extdata"):
        if type == "GPU":
            fields = _fields_in(more) | {"name": str(architecture or "")}
            yield str(number), device_in(list(fields), list(fields.values()), Numbers(name), 0, catalogue)


def _fields_in(text: object) -> dict[str, str]:
    try:
        fields = json.loads(str(text))
        return {name: str(value) for name, value in fields.items() if isinstance(value, int) or name == "product_name"}
    except (ValueError, AttributeError, RecursionError):
        return {}
