"""Gathers each dispatch's counters from the tables of several passes, wide or long."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from stalltree.ids import UniqueIds
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.numbers import Numbers
from stalltree.readers.stream import InputStream
from stalltree.readers.table import Table, key

_SUFFIX = re.compile(r"( \[clone \.kd\]| \(\.kd\)|\.kd)$")
_TIMES = (("Start_Timestamp", "BeginNs"), ("End_Timestamp", "EndNs"))
_CYCLES = "grbm_gui_active"


@dataclass(eq=False)
class Dispatch:
    id: str
    name: str
    agent: str
    counters: dict[str, float] = field(default_factory=dict)
    duration: float | None = None


class _Cell(NamedTuple):
    """Keeps a value as text, until the whole table has shown how it writes numbers."""

    dispatch: Dispatch
    counter: str
    text: str
    line: int
    stamps: list[str]


class Dispatches:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        # The timestamps of passes differ, so only ids and names are matched.
        self._found: dict[tuple[str, str], Dispatch] = {}

    def all(self) -> list[Dispatch]:
        """Returns the dispatches. Where two kernels share an id, the second has `ID#2`."""
        ids = UniqueIds()
        return [replace(dispatch, id=ids.claim(dispatch.id)) for dispatch in self._found.values()]

    def read(self, stream: InputStream, *, adds: bool = True, prefix: str = "") -> None:
        """Takes what earlier passes did not give. A side file adds no dispatch, and may prefix its counters."""
        table, numbers, knows = Table(stream, "Kernel_?Name"), Numbers(stream.name), self._catalogue.knows
        columns = table.columns
        id, name = columns.required("Dispatch_ID", "Index"), columns.required("Kernel_Name", "KernelName")
        agent, counter = columns.find("Agent_Id"), columns.find("Counter_Name")
        value = None if counter is None else columns.required("Counter_Value")
        times = [place for names in _TIMES if (place := columns.find(*names)) is not None]
        known = [(place, key(prefix + column)) for place, column in enumerate(columns.names) if knows(prefix + column)]
        cells: list[_Cell] = []
        for row in table:
            identity = re.sub(r"[.,]0$|\D", "", row[id]), _SUFFIX.sub("", row[name].strip())
            is_new = identity not in self._found
            if not all(identity) or (is_new and not adds):
                continue
            dispatch = self._found.setdefault(identity, Dispatch(*identity, "" if agent is None else row[agent]))
            stamps = [row[place].strip() for place in times]
            if is_new or counter is None:
                cells += [_Cell(dispatch, column, row[place], stream.line, stamps) for place, column in known]
            if counter is not None and value is not None and knows(prefix + row[counter]):
                cells.append(_Cell(dispatch, key(prefix + row[counter]), row[value], stream.line, stamps))
        numbers.observe(text for cell in cells for text in (cell.text, *cell.stamps))
        _store(cells, numbers, sums=counter is not None)


def _store(cells: list[_Cell], numbers: Numbers, *, sums: bool) -> None:
    """Gives each dispatch its values. With `sums`, it adds up those that one pass gives for each instance of a unit."""
    passes: dict[tuple[Dispatch, str], list[str]] = {}
    for dispatch, counter, text, line, stamps in cells:
        if (value := numbers.read(text, counter, line)) is None:
            continue
        if counter not in dispatch.counters:
            dispatch.counters[counter], passes[dispatch, counter] = value, stamps
        elif sums and passes.get((dispatch, counter)) == stamps:
            dispatch.counters[counter] += value
        # The pass that counts cycles gives the time that fits them.
        if len(stamps) == 2 and (dispatch.duration is None or counter == _CYCLES):
            dispatch.duration = _elapsed(stamps, numbers, line)


def _elapsed(stamps: list[str], numbers: Numbers, line: int) -> float | None:
    if all(stamp.isascii() and stamp.isdigit() and len(stamp) < 30 for stamp in stamps):
        return float(int(stamps[1]) - int(stamps[0]))  # A double cannot hold every timestamp.
    start, end = (numbers.read(stamp, "timestamp", line) for stamp in stamps)
    return None if start is None or end is None else end - start
