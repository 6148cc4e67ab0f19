"""Delimited text, read by column name, as tools and spreadsheets save it."""

import csv
import re
from collections.abc import Iterator

from stalltree.knowledge.counters.catalogue import counter_key
from stalltree.readers.declaration import cell_pattern
from stalltree.readers.source import InputStream

_MAX_LINES_IN_CELL = 100


def key(name: str) -> str:
    """Column names match whatever their letter case and spacing."""
    return counter_key(name.lstrip("\ufeff"))


def delimiter_of(header: str) -> str:
    outside_quotes = re.sub(r'"[^"]*"', "", header)
    return max(",;\t|", key=outside_quotes.count)


def split(stream: InputStream, line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader((line.replace("\0", "\ufffd"),), delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        stream.fail(f"cannot read the row: {error}")


def refuse_cut_off(stream: InputStream, line: str, short: bool) -> None:
    if stream.is_unended and (short or line.count('"') % 2):
        stream.fail("the file is cut off in this line. Copy it again, or delete the line to use the rest")


class Table:
    """The rows under the first line that has the known column, padded to its width."""

    def __init__(self, stream: InputStream, known_column: str) -> None:
        self.stream, is_header = stream, re.compile(cell_pattern(known_column), re.IGNORECASE).search
        header = next((line for line in stream if is_header(line)), None)
        if header is None:
            stream.fail("no table header found", line=0)
        self._delimiter = delimiter_of(header)
        self.names = [name.strip() for name in split(stream, header, self._delimiter)]
        while self.names and not self.names[-1]:
            self.names.pop()
        self._columns = {key(name): place for place, name in reversed(list(enumerate(self.names)))}
        self._is_header = is_header
        refuse_cut_off(stream, header, short=True)

    def column(self, *names: str) -> int | None:
        """The place of the first of these columns that the table has."""
        return next((self._columns[key(name)] for name in names if key(name) in self._columns), None)

    def required(self, *names: str) -> int:
        place = self.column(*names)
        if place is None:
            self.stream.fail(f"the column '{names[0]}' is missing", line=0)
        return place

    def __iter__(self) -> Iterator[list[str]]:
        stream, width = self.stream, len(self.names)
        for line in stream:
            row = split(stream, line, self._delimiter)
            for _ in range(_MAX_LINES_IN_CELL):
                if len(row) >= width or not line.count('"') % 2 or (more := next(stream, None)) is None:
                    break
                row = split(stream, line := f"{line} {more}", self._delimiter)
            if not any(row) or not line.strip() or (row[0].strip() == self.names[0] and self._is_header(line)):
                continue
            refuse_cut_off(stream, line, short=len(row) < width and sum(map(bool, row)) > 1)
            yield row if len(row) >= width else row + [""] * (width - len(row))
