"""Splits ncu's source page into rows, as the GUI or the command line saves it in CSV."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from stalltree.figures import shorten
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.numbers import Numbers
from stalltree.readers.stream import InputStream
from stalltree.readers.table import Columns, delimiter_of, key, refuse_cut_off, split

_ADDRESS = re.compile(r"\s*0x[0-9a-f]{1,16}\s*", re.IGNORECASE)
_HEADER = re.compile(r'\W*(#|Line No|Address)"?\s*[,;\t|]\s*"?(Address|Source)\b', re.IGNORECASE)
_PLACE = re.compile(r"\s*(0x[0-9a-f]+|[\d,. ]*)\s*", re.IGNORECASE)
_TITLE = re.compile(r'\W*(File Path|Function Name|Kernel Name)"?\s*[,;\t|]', re.IGNORECASE)


class Header:
    """Splits the rows under one header of the page."""

    def __init__(self, stream: InputStream, line: str, catalogue: Catalogue) -> None:
        self._stream, self._delimiter = stream, delimiter_of(line)
        cells = split(stream, line, self._delimiter)
        self._width = len(cells)
        self._is_from_command_line = key(cells[0]) == "line no"
        self._columns = Columns(stream, cells, stream.line)
        self._code_place, self._address_place = self._columns.find("Source"), self._columns.find("Address")
        self._access_places = [self._columns.find(name) for name in ("Address Space", "Access Operation")]
        self.has_code = self._code_place is not None
        known = {place: name for place, name in enumerate(self._columns.names) if catalogue.knows(name)}
        self.counter_places, self.counter_names = list(known), list(known.values())
        self.plan = catalogue.plan((name, "") for name in self.counter_names)

    def row(self, line: str, file: str) -> "Row":
        cells = self._cells(line)
        # Where the page has both lines and instructions, two columns are named Source.
        address, instruction = ("", "") if self._address_place is None else [*cells[self._address_place :], ""][:2]
        access = (cells[place].strip(" -").lower() for place in self._access_places if place is not None)
        return Row(
            file,
            place=cells[0].strip(),
            code=cells[self._code_place or 0],
            address=int(address, 16) if _ADDRESS.fullmatch(address) else None,
            instruction=instruction,
            access=" ".join(access).strip(),
            counters=[cells[counter] for counter in self.counter_places],
            header=self,
            line=self._stream.line,
        )

    def _cells(self, line: str) -> list[str]:
        """Returns the cells of the row that starts in this line.

        The command line does not escape quotes in the code, so its rows are cut from both ends.
        A line of code can end in a carriage return, which breaks its row in two.
        """
        stream, between = self._stream, f'"{self._delimiter}"'
        is_unescaped = self._is_from_command_line and line.startswith('"')
        is_broken = line.count(between) < self._width - 1 if is_unescaped else line.count('"') % 2
        if is_broken:
            line += next(stream, "")
        if is_unescaped and line.count(between) >= self._width - 1:
            number, _, rest = line.strip()[1:-1].partition(between)
            return self._columns.padded([number, *rest.rsplit(between, self._width - 2)])
        row = split(stream, line, self._delimiter)
        refuse_cut_off(stream, "", short=2 < len(row) < self._width)
        if len(row) == 1 and not _PLACE.fullmatch(row[0]):
            return self._columns.padded([])  # A line of other output.
        if row and not _PLACE.fullmatch(row[0]):
            stream.fail(f"expected a line number or an address, not '{shorten(row[0], 30)}'")
        return self._columns.padded(row)


class Row(NamedTuple):
    """Keeps a row's counters as text, until the whole page has shown its decimal mark."""

    file: str
    # The first column: a line number or an address. It is empty for an instruction that is listed under a line.
    place: str
    code: str
    address: int | None
    instruction: str
    access: str
    counters: list[str]
    header: Header
    line: int

    def metrics(self, numbers: Numbers) -> dict[str, float]:
        return self.header.plan.metrics(numbers.in_row(self.counters, self.header.counter_names, self.line))


def rows_by_launch(stream: InputStream, catalogue: Catalogue) -> Iterator[tuple[str, list[Row]]]:
    """Yields the function and the rows of each launch. A file that comes again starts the function's next launch."""
    header: Header | None = None
    file = function = ""
    rows: dict[str, list[Row]] = defaultdict(list)
    files_seen: dict[str, set[str]] = defaultdict(set)
    for line in stream:
        if title := _TITLE.match(line):
            named = [*split(stream, line, delimiter_of(line)), ""][1].strip()
            if key(title[1]) == "file path":
                file = named
            else:
                function = named
        elif _HEADER.match(line):
            header = Header(stream, line, catalogue)
            if function and file in files_seen[function]:
                yield function, rows.pop(function, [])
                files_seen[function].clear()
            files_seen[function].add(file)
        elif header and header.has_code:
            row = header.row(line, file)
            if row.place or any(row.counters):
                rows[function].append(row)
            else:
                # The GUI names each file in a row of its own.
                file = row.code.strip() or file
    if header is None:
        stream.fail("not a source page. Export it with: ncu -i REPORT --page source --print-source cuda,sass --csv", 0)
    yield from rows.items()
