"""Reads ncu's CSV: wide, with a row for each launch, or long, with a row for each counter."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

from stalltree.figures import shorten
from stalltree.readers.context import ReadContext
from stalltree.readers.nvidia.launches import NAME_COLUMNS, Launches, counter_in, whole_number
from stalltree.readers.nvidia.log import counters_in
from stalltree.readers.signatures import cell_pattern
from stalltree.readers.stream import InputStream
from stalltree.readers.table import Columns, delimiter_of, key, refuse_cut_off, split, with_open_cell_closed
from stalltree.v1 import Subject

HEADING = ("grid size", "block size", "cc", "invocations")

_HEADER = re.compile(cell_pattern("ID|Invocations"), re.IGNORECASE)
# A launch can have a metric twice, but not twice in one section.
_SECTION_COLUMNS = ("section name", "body item label")
_UNIT = re.compile(r"^\s*(%|[num]?s|[num]?second|.?byte|cycle|inst|sector|request|warp|block|thread)\b|%")
_UNIT_IN_NAME = re.compile(r"(.*?)\s*\[([^\]]*)\]")


def name_and_unit(text: str) -> tuple[str, str]:
    """Splits a column's title, which the GUI writes as `name [unit]`."""
    match = _UNIT_IN_NAME.fullmatch(text.strip()) if len(text) < 500 else None
    return (match[1], match[2]) if match else (text.strip(), "")


def read(stream: InputStream, context: ReadContext) -> list[Subject]:
    """Reads every table, and skips the program's own output before and between them."""
    launches = Launches(stream, context)
    table: _Table | None = None
    delimiter = ""
    for line in launches.lines():
        is_header = ("ID" in line or "id" in line) and "name" in line.lower() and bool(_HEADER.search(line))
        refuse_cut_off(stream, line, short=is_header)
        if is_header:
            if table:
                table.finish()
            delimiter = delimiter_of(line)
            table = _table_under(split(stream, line, delimiter), launches, stream)
        elif table and ((is_open := line.count('"') % 2) or line.count(delimiter) > 1 or stream.is_unended):
            if is_open:  # A kernel's name or a rule's text can hold line ends.
                line = with_open_cell_closed(stream, line, delimiter, table.width)
            table.take(split(stream, line, delimiter))
    if table:
        table.finish()
    return launches.subjects()


def _table_under(header: list[str], launches: Launches, stream: InputStream) -> "_Table":
    keys = set(map(key, header))
    if "metric name" not in keys:
        return _Wide(launches, stream, header)
    if "id" in keys:
        return _Long(launches, stream, header)
    return _Summary(launches, stream, header)


class _Table(ABC):
    """Takes the rows under one header, and adds their launches."""

    def __init__(self, launches: Launches, stream: InputStream, header: list[str]) -> None:
        self._launches, self._stream = launches, stream
        self._header = [name_and_unit(text) for text in header]
        self._columns = Columns(stream, (name for name, _ in self._header), stream.line)
        self._id = self._columns.required("Id")
        self._name = self._columns.required(*map(str.title, NAME_COLUMNS))
        self._heading = self._indices_of(HEADING)
        self.width = len(header)  # The cells of a whole row.

    @abstractmethod
    def take(self, cells: list[str]) -> None:
        """Takes the cells of one line, which need not be a row of this table."""

    def finish(self) -> None:  # noqa: B027
        """Adds the launches that had to wait for the last row."""

    def _indices_of(self, names: Iterable[str]) -> dict[str, int]:
        return {name: index for name in names if (index := self._columns.find(name)) is not None}

    def _row(self, cells: list[str], least: int) -> list[str] | None:
        """Returns a cell for every column, or None for a line that is no row. A whole row has `least` cells."""
        if len(cells) <= self._id or not cells[self._id].strip():
            return None
        if (id := whole_number(cells[self._id])) is None:
            if len(cells) >= max(least, self._name + 1) and cells[self._name].strip():
                self._stream.fail(f"the ID '{shorten(cells[self._id], 30)}' is not a whole number")
            return None
        refuse_cut_off(self._stream, "", short=len(cells) < least)
        if len(cells) <= self._name:
            return None
        cells[self._id] = str(id)
        return self._columns.padded(cells)

    def _heading_of(self, row: list[str]) -> dict[str, str]:
        return {name: row[index] for name, index in self._heading.items()}


class _Wide(_Table):
    def __init__(self, launches: Launches, stream: InputStream, header: list[str]) -> None:
        super().__init__(launches, stream, header)
        names, knows = self._columns.names, launches.catalogue.knows
        self._known = [index for index, name in enumerate(names) if knows(name) and key(name) not in HEADING]
        self._counters = tuple(self._header[index] for index in self._known)

    def take(self, cells: list[str]) -> None:
        names = self._columns.names
        if len(cells) > self._id and not cells[self._id].strip() and any(_UNIT.search(cell) for cell in cells):
            refuse_cut_off(self._stream, "", short=True)
            units = self._columns.padded(cells)
            self._counters = tuple((names[index], units[index].strip()) for index in self._known)
        elif row := self._row(cells, len(names)):
            if any(row[len(names) :]) or len(cells) < 0.9 * len(names):
                self._launches.leave_out(f"the row has {len(cells):,} cells, and the header {len(names):,}")
                return
            known = [row[index] for index in self._known]
            self._launches.numbers.observe(known)
            if len(cells) - 1 in self._known[-1:]:
                self._launches.note_open_end(names[self._known[-1]], known[-1])
            self._launches.add(
                row[self._id], row[self._name], self._counters, known, self._heading_of(row), self._stream.line
            )


class _LaunchRows(NamedTuple):
    """Holds what the rows of a long table have said about one launch."""

    id: str
    name: str
    heading: dict[str, str]
    first_metric: tuple[str, ...]
    values: dict[tuple[str, str], str]  # By the counter's name and unit.


class _Long(_Table):
    def __init__(self, launches: Launches, stream: InputStream, header: list[str]) -> None:
        super().__init__(launches, stream, header)
        self._metric = self._columns.required("Metric Name")
        self._unit = self._columns.required("Metric Unit")
        self._value = self._columns.required("Metric Value")
        self.width = self._value  # The least: only a rule's row has cells after the value, and a summary has no id.
        self._identity_of = itemgetter(self._id, *self._indices_of(["process id"]).values())
        self._metric_of = itemgetter(self._metric, self._unit, *self._indices_of(_SECTION_COLUMNS).values())
        self._counters: dict[tuple[str, str], tuple[str, str]] = {}  # One copy of each name and unit.
        self._gathered: list[_LaunchRows] = []
        self._latest: dict[tuple[object, str], _LaunchRows] = {}

    def take(self, cells: list[str]) -> None:
        # ncu puts small tables of other shapes between a launch's rows.
        if not (row := self._row(cells, self._value + 1)) or len(cells) <= self._metric:
            return
        values = self._launch_of(row).values
        self._launches.numbers.observe((row[self._value],))
        counter = counter_in(row[self._metric].strip()), row[self._unit].strip()
        if self._launches.catalogue.knows(counter[0]):
            values.setdefault(self._counters.setdefault(counter, counter), row[self._value])
            if len(cells) - 1 == self._value:
                self._launches.note_open_end(counter[0], row[self._value])
        elif not row[self._metric]:
            for counter, value in counters_in(" ".join(row)):
                values.setdefault(counter, value)

    def finish(self) -> None:
        for id, name, heading, _, values in self._gathered:
            self._launches.add(id, name, tuple(values), values.values(), heading)

    def _launch_of(self, row: list[str]) -> _LaunchRows:
        name = row[self._name].strip()
        identity = self._identity_of(row), name
        launch = self._latest.get(identity)
        # Runs in containers share even their process id, so a first metric that comes again starts a later run.
        if launch is None or (row[self._metric] and self._metric_of(row) == launch.first_metric):
            launch = _LaunchRows(row[self._id], name, self._heading_of(row), self._metric_of(row), {})
            self._latest[identity] = launch
            self._gathered.append(launch)
        return launch


class _Summary(_Long):
    """Takes each kernel's averages, from `--print-summary`. They have no ids, so the kernels are numbered."""

    def __init__(self, launches: Launches, stream: InputStream, header: list[str]) -> None:
        super().__init__(launches, stream, ["ID", *("Metric Value" if key(h) == "average" else h for h in header)])
        # The columns before these tell which launches were summed up: their process, range, kernel and sizes.
        self._same_kernel = range(1, min(self._metric, *self._indices_of(_SECTION_COLUMNS).values(), self._unit))
        self._ids: dict[tuple[str, ...], int] = {}

    def take(self, cells: list[str]) -> None:
        refuse_cut_off(self._stream, "", short=len(cells) < self._value)
        row = self._columns.padded(["", *cells])
        if any(map(str.isalpha, row[self._name])) and row[self._metric].strip():
            kernel = tuple(row[index].strip() for index in (*self._same_kernel, self._name, *self._heading.values()))
            super().take([str(self._ids.setdefault(kernel, len(self._ids))), *cells])
