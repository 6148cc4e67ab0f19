"""Reads delimited text by column name, as tools and spreadsheets save it."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from stalltree.figures import shorten
from stalltree.knowledge.counters.catalogue import counter_key
from stalltree.readers.context import ReadContext
from stalltree.readers.signatures import cell_pattern
from stalltree.readers.stream import InputStream
from stalltree.readers.table_end import End, LastColumn

_MAX_LINES_IN_CELL = 100


def key(name: str) -> str:
    """Returns the form in which column names are compared, whatever their letter case and spacing."""
    return counter_key(name.lstrip("\ufeff"))


def delimiter_of(header: str) -> str:
    outside_quotes = re.sub(r'"[^"]*"', "", header)
    return max(",;\t|", key=outside_quotes.count)


def split(stream: InputStream, line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader((line.replace("\0", "\ufffd"),), delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        stream.fail(f"cannot read the row: {error}")


def with_open_cell_closed(stream: InputStream, line: str, delimiter: str, width: int) -> str:
    """Returns the line, joined with those that follow up to the quote that closes its last cell.

    If a whole row of `width` cells comes before any closing quote, the quote was stray and the line is returned alone.
    """
    for count, more in enumerate(islice(stream.preview(), _MAX_LINES_IN_CELL), 1):
        if more.count('"') % 2:
            return " ".join([line, *islice(stream, count)])
        if more.count(delimiter) >= width - 1:
            break
    return line


def refuse_cut_off(stream: InputStream, line: str, short: bool) -> None:
    """Fails if the input stops in this line, and the line is too short or leaves a quote open."""
    if stream.is_unended and not stream.salvages and (short or line.count('"') % 2):
        stream.fail("the file is cut off in this line. Copy it again, or delete the line to use the rest")


def note_open_end(stream: InputStream, context: ReadContext, column: str, cell: str) -> None:
    """Notes that the input stops in this cell, with no line end or quote to show that its number is whole."""
    if stream.is_unended and stream.last_character.isdigit() and cell.strip():
        context.note_loss("corrupt", f"{stream.name} {_may_be_cut_short(column, cell)}.")


def _may_be_cut_short(column: str, cell: str) -> str:
    return f"has no line end after its last value, which may be cut short: {column} = {shorten(cell.strip(), 30)}"


def is_remark(row: list[str]) -> bool:
    """Tells whether a row is a line of text, or the units or totals that a spreadsheet's user has added."""
    cells = [cell.strip().lower() for cell in row if cell.strip()]
    return not any(cell[0].isdigit() for cell in cells) or cells[0].rstrip(":") in ("total", "sum")


class Columns:
    """Finds the columns of one header by name. `line` is the line that a message names, or 0 for none."""

    def __init__(self, stream: InputStream, names: Iterable[str], line: int = 0) -> None:
        self._stream, self._line = stream, line
        self.names = [name.strip() for name in names]
        while self.names and not self.names[-1]:
            self.names.pop()
        self._places: dict[str, int] = {}
        for place, name in enumerate(self.names):
            self._places.setdefault(key(name), place)

    def find(self, *names: str) -> int | None:
        """Returns the place of the first of these columns that the header has."""
        return next((self._places[key(name)] for name in names if key(name) in self._places), None)

    def required(self, *names: str) -> int:
        place = self.find(*names)
        if place is None:
            self._stream.fail(f"the column '{names[0]}' is missing", self._line)
        return place

    def padded(self, row: list[str]) -> list[str]:
        """Returns the row with a cell for every column."""
        missing = len(self.names) - len(row)
        return row + [""] * missing if missing > 0 else row


class Table:
    """Reads a file that is one table. Iterating gives the rows under the first line that has the known column."""

    def __init__(self, stream: InputStream, known_column: str) -> None:
        self._stream = stream
        self._is_header = re.compile(cell_pattern(known_column), re.IGNORECASE).search
        header = next(filter(self._is_header, stream), None)
        if header is None:
            stream.fail("no table header found", line=0)
        self.delimiter = delimiter_of(header)
        self.headers = 1  # The header lines passed so far. Concatenated files have one each.
        self.columns = Columns(stream, split(stream, header, self.delimiter))
        refuse_cut_off(stream, header, short=True)

    def __iter__(self) -> Iterator[list[str]]:
        stream, names = self._stream, self.columns.names
        last_column, last, first_name = LastColumn(), len(names) - 1, key(names[0])
        for line in stream:
            row = split(stream, line, self.delimiter)
            if len(row) <= len(names) and line.count('"') % 2:
                line = with_open_cell_closed(stream, line, self.delimiter, len(names))
                row = split(stream, line, self.delimiter)
            if not any(row) or not line.strip():
                continue
            if key(row[0]) == first_name and self._is_header(line):
                self.headers += 1
                continue
            if stream.is_unended and self._is_cut(line, row, last_column):
                return
            row = self.columns.padded(row)
            last_column.add(row[last])
            yield row

    def _is_cut(self, line: str, row: list[str], last_column: LastColumn) -> bool:
        """Tells whether a last row without a line end must be left out. Records any doubt in `stream.cut`."""
        stream, names = self._stream, self.columns.names
        is_short = len(row) < len(names) and sum(map(bool, row)) > 1
        refuse_cut_off(stream, line, short=is_short)
        if is_short or line.count('"') % 2:
            end = End.CUT
        elif len(row) != len(names) or line.endswith('"') or is_remark(row):
            return False
        else:
            end = last_column.end_of(row)
        if end is not End.UNKNOWN:
            stream.last_character = ""
        if end is End.CUT:
            stream.cut = "has no line end after its last row, which looks cut off and is left out"
        elif end is End.DOUBTFUL:
            stream.cut = _may_be_cut_short(names[-1], row[-1])
        return end is End.CUT
