"""ncu's CSV: wide, with a row for each launch, or long, with a row for each counter."""

import re

from stalltree.figures import shorten
from stalltree.readers.declaration import cell_pattern
from stalltree.readers.job import Job
from stalltree.readers.nvidia.launches import NAME_COLUMNS, Launches, counter_in, whole_number
from stalltree.readers.nvidia.log import counters_in
from stalltree.readers.source import InputStream
from stalltree.readers.table import delimiter_of, key, refuse_cut_off, split
from stalltree.v1 import Subject

HEADING = ("grid size", "block size", "cc", "invocations")

_HEADER = re.compile(cell_pattern("ID|Invocations"), re.IGNORECASE)
_SAME_KERNEL = ("process id", *NAME_COLUMNS, "grid size", "block size", "device")
_UNIT = re.compile(r"^\s*(%|[num]?s|[num]?second|.?byte|cycle|inst|sector|request|warp|block|thread)\b|%")
_UNIT_IN_NAME = re.compile(r"(.*?)\s*\[([^\]]*)\]")


def name_and_unit(text: str) -> tuple[str, str]:
    """The GUI writes `name [unit]`."""
    match = _UNIT_IN_NAME.fullmatch(text.strip()) if len(text) < 500 else None
    return (match[1], match[2]) if match else (text.strip(), "")


def read(stream: InputStream, job: Job) -> list[Subject]:
    """The program's own output stands before and between the tables."""
    launches = Launches(stream, job)
    table: _Wide | _Long | None = None
    delimiter = ""
    for line in launches.lines():
        is_header = ("ID" in line or "id" in line) and "name" in line.lower() and bool(_HEADER.search(line))
        refuse_cut_off(stream, line, short=is_header)
        if is_header:
            if table:
                table.finish()
            header = split(stream, line, delimiter := delimiter_of(line))
            keys = set(map(key, header))
            form = _Wide if "metric name" not in keys else _Long if "id" in keys else _Summary
            table = form(launches, stream, header)
        elif table and (line.count(delimiter) > 1 or stream.is_unended):
            table.take(split(stream, line, delimiter))
    if table:
        table.finish()
    return launches.subjects()


class _Table:
    def __init__(self, launches: Launches, stream: InputStream, header: list[str]) -> None:
        self._launches, self._stream = launches, stream
        self._header = [name_and_unit(text) for text in header]
        while len(self._header) > 1 and not self._header[-1][0]:
            self._header.pop()
        self._places = {key(name): place for place, (name, _) in reversed(list(enumerate(self._header)))}
        self._id, self._name = self._place("id"), self._place(*NAME_COLUMNS)
        self._heading = {name: self._places[name] for name in HEADING if name in self._places}

    def _place(self, *names: str) -> int:
        place = next((self._places[name] for name in names if name in self._places), None)
        if place is None:
            self._stream.fail(f"the column '{names[0].title()}' is missing")
        return place

    def _padded(self, row: list[str], least: int) -> list[str] | None:
        """None for a line that is no row of this table."""
        if len(row) <= self._id or not row[self._id].strip():
            return None
        if (id := whole_number(row[self._id])) is None:
            if len(row) >= least and row[self._name].strip():
                self._stream.fail(f"the ID '{shorten(row[self._id], 30)}' is not a whole number")
            return None
        refuse_cut_off(self._stream, "", short=len(row) < least)
        if len(row) <= self._name:
            return None
        row[self._id] = str(id)
        return row + [""] * (len(self._header) - len(row))

    def _heading_of(self, row: list[str]) -> dict[str, str]:
        return {name: row[place] for name, place in self._heading.items()}

    def finish(self) -> None:
        """Called after the last row."""


class _Wide(_Table):
    def __init__(self, launches: Launches, stream: InputStream, header: list[str]) -> None:
        super().__init__(launches, stream, header)
        knows = launches.catalogue.knows
        self._known = [p for p, (name, _) in enumerate(self._header) if knows(name) and key(name) not in HEADING]
        self._counters = tuple(self._header[place] for place in self._known)

    def take(self, cells: list[str]) -> None:
        if len(cells) > self._id and not cells[self._id].strip() and any(_UNIT.search(cell) for cell in cells):
            refuse_cut_off(self._stream, "", short=True)
            cells += [""] * len(self._header)
            self._counters = tuple((self._header[place][0], cells[place].strip()) for place in self._known)
        elif row := self._padded(cells, len(self._header)):
            if any(row[len(self._header) :]) or len(cells) < 0.9 * len(self._header):
                self._launches.leave_out(f"the row has {len(cells):,} cells, and the header {len(self._header):,}")
                return
            known = [row[place] for place in self._known]
            self._launches.numbers.observe(known)
            self._launches.add(
                row[self._id], row[self._name], self._counters, known, self._heading_of(row), self._stream.line
            )


class _Long(_Table):
    def __init__(self, launches: Launches, stream: InputStream, header: list[str]) -> None:
        super().__init__(launches, stream, header)
        self._metric, self._unit, self._value = (self._place(f"metric {part}") for part in ("name", "unit", "value"))
        self._counters: dict[tuple[str, str], tuple[str, str]] = {}  # One copy of each name and unit.
        self._rows: dict[tuple[str, str], tuple[dict[str, str], dict[tuple[str, str], str]]] = {}

    def take(self, cells: list[str]) -> None:
        # ncu puts small tables of other shapes between a launch's rows.
        if not (row := self._padded(cells, self._value + 1)) or len(cells) <= self._metric:
            return
        if (launch := (row[self._id], row[self._name].strip())) not in self._rows:
            self._rows[launch] = self._heading_of(row), {}
        values = self._rows[launch][1]
        self._launches.numbers.observe((row[self._value],))
        counter = counter_in(row[self._metric].strip()), row[self._unit].strip()
        if self._launches.catalogue.knows(counter[0]):
            values.setdefault(self._counters.setdefault(counter, counter), row[self._value])
        elif not row[self._metric]:
            values |= {counter: value for counter, value in counters_in(" ".join(row)) if counter not in values}

    def finish(self) -> None:
        for (id, name), (heading, values) in self._rows.items():
            self._launches.add(id, name, tuple(values), values.values(), heading)


class _Summary(_Long):
    """From `--print-summary`: each kernel's averages. It has no ids, so the kernels are numbered."""

    def __init__(self, launches: Launches, stream: InputStream, header: list[str]) -> None:
        super().__init__(launches, stream, ["ID", *("Metric Value" if key(h) == "average" else h for h in header)])
        self._identity = [self._places[name] for name in _SAME_KERNEL if name in self._places]
        self._ids: dict[tuple[str, ...], int] = {}

    def take(self, cells: list[str]) -> None:
        refuse_cut_off(self._stream, "", short=len(cells) < self._value)
        row = ["", *cells, *[""] * len(self._header)]
        if any(map(str.isalpha, row[self._name])) and row[self._metric].strip():
            kernel = tuple(row[place].strip() for place in self._identity)
            super().take([str(self._ids.setdefault(kernel, len(self._ids))), *cells])
