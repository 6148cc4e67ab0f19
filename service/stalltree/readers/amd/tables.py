"""Reads the dispatches in a CSV table: wide, with a row for each, or long, with a row for each counter."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from stalltree.figures import plural
from stalltree.readers.amd import KIND
from stalltree.readers.amd.dispatch import Dispatch, is_size, is_wanted, kernel_name
from stalltree.readers.context import ReadContext
from stalltree.readers.numbers import Numbers, has_lost_digits
from stalltree.readers.stream import InputStream
from stalltree.readers.table import Table, is_remark, key, note_open_end

_TIMES = (("Start_Timestamp", "BeginNs"), ("End_Timestamp", "EndNs"))
_ID = re.compile(r"\s*(\d[\d,. ']*?)([.,]0+)?\s*")


class _Record(NamedTuple):
    """Keeps a dispatch's values as text, until the whole table has shown its decimal mark."""

    dispatch: Dispatch
    stamps: tuple[str, ...]
    line: int
    collected: set[str]
    cells: list[tuple[str, str, int]]  # The counter, its value and its line.


def dispatches_in(stream: InputStream, context: ReadContext) -> list[Dispatch]:
    records, numbers = _Records(stream, context).read(), Numbers(stream.name)
    numbers.observe(text for record in records for _, text, _ in record.cells)
    numbers.observe(stamp for record in records for stamp in record.stamps)
    numbers.observe_whole(text for record in records for name, text, _ in record.cells if is_size(name))
    if shortened := next((stamp for record in records for stamp in record.stamps if has_lost_digits(stamp)), None):
        context.note_loss(
            "corrupt",
            f"The timestamps in {stream.name} have lost their digits, as in a spreadsheet ({shortened}), so its "
            "launches have no time. Use the profiler's own file.",
        )
    passes: dict[frozenset[str], frozenset[str]] = {}  # One copy of each list of counters.
    for dispatch, stamps, line, collected, cells in records:
        dispatch.collected = passes.setdefault(frozenset(collected), frozenset(collected))
        dispatch.start, dispatch.duration = _span(stamps, numbers, line)
        for counter, text, line in cells:
            # A long table can have a row for each instance of a unit.
            if (value := numbers.read(text, counter, line)) is not None:
                dispatch.counters[counter] = dispatch.counters.get(counter, 0.0) + value
        dispatch.multiply_sides()
    return [record.dispatch for record in records]


class _Records:
    """Gathers the rows of a table by their dispatch."""

    def __init__(self, stream: InputStream, context: ReadContext) -> None:
        self._stream, self._context, self._catalogue = stream, context, context.catalogue(KIND)
        self._table = Table(stream, "Kernel_?Name")
        columns = self._table.columns
        self._id = columns.required("Dispatch_ID", "Index", "Correlation_Id")
        self._name = columns.required("Kernel_Name", "KernelName")
        self._agent = columns.find("Agent_Id", "GPU_ID", "gpu-id")
        self._process = columns.find("GUID", "Process_Id", "pid")
        self._counter = columns.find("Counter_Name")
        self._value = None if self._counter is None else columns.required("Counter_Value")
        self._times = [index for names in _TIMES if (index := columns.find(*names)) is not None]
        self._columns = list(map(key, columns.names))
        self._wanted = {name: index for index, name in enumerate(self._columns) if is_wanted(name, self._catalogue)}
        self._all_columns = set(self._columns)
        self._records: dict[Hashable, _Record] = {}

    def read(self) -> list[_Record]:
        unreadable = []
        for row in self._table:
            if (id := _ID.fullmatch(row[self._id][:40])) and row[self._name].strip():
                self._take(row, re.sub(r"\D", "", id[1]))
            elif not is_remark(row) and 2 * sum(map(bool, row)) > len(row):
                unreadable.append(self._stream.line)
        if unreadable:
            rows = f"{plural(len(unreadable), 'row')} of {self._stream.name}, from line {unreadable[0]}"
            self._context.note_loss("corrupt", f"Left out, for want of an id or a kernel's name: {rows}.")
        return list(self._records.values())

    def _take(self, row: list[str], id: str) -> None:
        record, line = self._record_of(row, id), self._stream.line
        read = self._wanted
        if self._counter is not None and self._value is not None:
            counter = key(row[self._counter])
            record.collected.add(counter)
            if is_wanted(counter, self._catalogue):
                record.cells.append((counter, row[self._value], line))
                read = {**read, counter: self._value} if self._stream.is_unended else read
        if self._stream.is_unended:
            last = len(self._columns) - 1
            for counter in (counter for counter, index in read.items() if index == last):
                note_open_end(self._stream, self._context, counter.upper(), row[last])

    def _record_of(self, row: list[str], id: str) -> _Record:
        agent, process = ("" if index is None else row[index].strip() for index in (self._agent, self._process))
        name, line = kernel_name(row[self._name]), self._stream.line
        stamps = tuple(row[index].strip() for index in self._times)
        is_wide = self._counter is None
        identity = line if is_wide else (self._table.headers, id, name, agent, process, stamps)
        if identity not in self._records:
            sizes = [(column, row[index], line) for column, index in self._wanted.items()]
            collected = self._all_columns if is_wide else set()
            self._records[identity] = _Record(Dispatch(id, name, agent, process), stamps, line, collected, sizes)
        return self._records[identity]


def _span(stamps: tuple[str, ...], numbers: Numbers, line: int) -> tuple[float | None, float | None]:
    """Returns the start and the duration."""
    if len(stamps) < 2:
        return None, None
    if all(stamp.isascii() and stamp.isdigit() and len(stamp) < 30 for stamp in stamps):
        return int(stamps[0]), float(int(stamps[1]) - int(stamps[0]))  # A double cannot hold every timestamp.
    if any(map(has_lost_digits, stamps)):
        return None, None
    start, end = (numbers.read(stamp, "timestamp", line) for stamp in stamps)
    return start, None if start is None or end is None else end - start
