"""Reads the rows of a trace that is a CSV table."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import chain, islice

from stalltree.errors import InputError
from stalltree.readers.numbers import Numbers
from stalltree.readers.program.events import NONE, Trace
from stalltree.readers.stream import InputStream
from stalltree.readers.table import Table, is_remark

_ROWS_OBSERVED = 2000
_UNIT = re.compile(r"(.+?) *\((\w+)\)")
_TIMES = {"ns": 1, "us": 10**3, "μs": 10**3, "µs": 10**3, "ms": 10**6, "s": 10**9, "sec": 10**9}
_SIZES = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
_SCALES = _TIMES | _SIZES
_UNIT_IN_CELL = re.compile(rf"(?<=\d) ?({'|'.join(_SCALES)})$", re.IGNORECASE)


class Rows:
    """Gives the cells of the current row by column. The unit in the cell, or else in the column's name, is applied."""

    def __init__(self, stream: InputStream, known_column: str) -> None:
        self._stream, self._numbers = stream, Numbers(stream.name)
        self._table = Table(stream, known_column)
        self._row: list[str] = []
        self._line = 0
        self._columns: dict[str, tuple[int, int]] = {}
        for place, name in enumerate(self._table.columns.names):
            match = _UNIT.fullmatch(name.lower())
            self._columns.setdefault(
                match[1] if match else name.lower(), (place, _SCALES.get(match[2], 0) if match else 1)
            )

    def __iter__(self) -> Iterator["Rows"]:
        numbered = ((self._stream.line, row) for row in self._table if not is_remark(row))
        first = list(islice(numbered, _ROWS_OBSERVED))
        self._numbers.observe(_UNIT_IN_CELL.sub("", cell) for _, row in first for cell in row)
        # The profilers themselves write commas between cells, a decimal point, and no groups of digits.
        if not self._numbers.point and self._table.delimiter == ",":
            self._numbers.point = "."
        for line, row in chain(first, numbered):
            self._line, self._row = line, row
            yield self

    def has(self, column: str) -> bool:
        return column in self._columns

    def require(self, *columns: str) -> None:
        for column in columns:
            if column not in self._columns or not self._columns[column][1]:
                self._stream.fail(f"the column '{column}' is missing, or has an unknown unit", line=0)

    def read(self, trace: Trace, add: Callable[["Rows", Trace], None]) -> None:
        """Calls `add` for each row. An unreadable row counts as dropped. If no row is readable, that is an error."""
        first_error, read = None, 0
        for row in self:
            try:
                add(row, trace)
                read += 1
            except InputError as error:
                first_error = first_error or error
                trace.dropped += 1
        if first_error and not read:
            raise first_error

    def text(self, column: str) -> str:
        return self._row[self._columns[column][0]].strip() if column in self._columns else ""

    def number(self, column: str) -> int:
        """Returns a cell in nanoseconds or bytes, or NONE if it holds no number."""
        try:
            value = self._value(column, _SCALES)
        except InputError:
            return NONE
        return NONE if value is None else value

    def time(self, column: str) -> int:
        if "e+" in self.text(column).lower():
            advice = "as in a spreadsheet. Use the profiler's own file"
            self._stream.fail(f"the time in '{column}' has lost its digits, {advice}", self._line)
        if (value := self._value(column, _TIMES)) is None:
            self._stream.fail(f"the time in '{column}' is missing", self._line)
        return value

    def _value(self, column: str, units: dict[str, int]) -> int | None:
        if not (cell := self.text(column)):
            return None
        scale = self._columns[column][1]
        if not cell.isdecimal() and (unit := _UNIT_IN_CELL.search(cell)) and unit[1].lower() in units:
            cell, scale = cell[: unit.start()], units[unit[1].lower()]
        if cell.isdecimal() and len(cell) < 30:
            return int(cell) * scale  # A double cannot hold every timestamp.
        value = self._numbers.read(cell, column, self._line)
        return None if value is None else round(Decimal(repr(value)) * scale)
