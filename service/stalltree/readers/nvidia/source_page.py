"""Reads the counters of each line from ncu's source page, as the GUI or the command line saves it in CSV."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PureWindowsPath
from typing import NamedTuple

from stalltree.figures import shorten
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.job import Job
from stalltree.readers.numbers import Numbers
from stalltree.readers.nvidia import KIND
from stalltree.readers.stream import InputStream
from stalltree.readers.table import Columns, delimiter_of, key, refuse_cut_off, split
from stalltree.v1 import Site, Subject

# The lines kept for each counter. The others are summed into one site, so that shares stay right.
_LINES_KEPT = 12
_HEADER = re.compile(r'\W*(#|Line No|Address)"?\s*[,;\t|]\s*"?(Address|Source)\b', re.IGNORECASE)
_PLACE = re.compile(r"\s*(0x[0-9a-f]+|[\d,. ]*)\s*", re.IGNORECASE)
_TITLE = re.compile(r'\W*(File Path|Function Name|Kernel Name)"?\s*[,;\t|]', re.IGNORECASE)


class Line(NamedTuple):
    name: str
    code: str
    metrics: Mapping[str, float]


class _Header:
    """Splits the rows under one header of the page."""

    def __init__(self, stream: InputStream, line: str, catalogue: Catalogue) -> None:
        self._stream, self._delimiter = stream, delimiter_of(line)
        cells = split(stream, line, self._delimiter)
        self._width = len(cells)
        self._is_from_command_line = key(cells[0]) == "line no"
        self._columns = Columns(stream, cells, stream.line)
        self.code_place = self._columns.find("Source")
        known = {place: name for place, name in enumerate(self._columns.names) if catalogue.knows(name)}
        self.counter_places, self.counter_names = list(known), list(known.values())
        self.plan = catalogue.plan((name, "") for name in self.counter_names)

    def row(self, line: str) -> list[str]:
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
        if row and not _PLACE.fullmatch(row[0]):
            stream.fail(f"expected a line number or an address, not '{shorten(row[0], 30)}'")
        return self._columns.padded(row)


class _Row(NamedTuple):
    """Keeps a row's counters as text, until the whole page has shown how it writes numbers."""

    code: str
    cells: list[str]
    header: _Header
    line: int

    def metrics(self, numbers: Numbers) -> dict[str, float]:
        return self.header.plan.metrics(numbers.in_row(self.cells, self.header.counter_names, self.line))


def read(stream: InputStream, job: Job) -> list[Subject]:
    """Reads a source page alone, which still tells the stall shares."""
    subjects = []
    for number, (function, sites) in enumerate(sites_by_function(stream, job.catalogue(KIND)).items()):
        subject = Subject(kind=KIND, id=str(number), name=function or "kernel", count=1, sites=sites)
        for site in sites:
            for name, value in site.metrics.items():
                subject.metrics[name] += value
        subjects.append(subject)
    return subjects


def sites_of(lines: Iterable[Line]) -> list[Site]:
    """Returns a site for each line that is among the largest by some counter, and one for all the others."""
    lines = [line for line in lines if any(line.metrics.values())]
    names = sorted({name for line in lines for name in line.metrics})
    kept = set()
    for name in names:
        largest = sorted(range(len(lines)), key=lambda place: -lines[place].metrics.get(name, 0.0))
        kept |= {place for place in largest[:_LINES_KEPT] if lines[place].metrics.get(name)}
    sites, rest = [], Site(name="other lines", kind="rest")
    for place, line in enumerate(lines):
        metrics = {name: value for name, value in line.metrics.items() if value}
        if place in kept:
            text = shorten(" ".join(line.code.split()), 200)
            sites.append(Site(name=line.name, kind="line", metrics=metrics, labels={"text": text}))
        else:
            for name, value in metrics.items():
                rest.metrics[name] += value
    return [*sites, rest] if rest.metrics else sites


def sites_by_function(stream: InputStream, catalogue: Catalogue) -> dict[str, list[Site]]:
    """Returns the sites of each function that has any. A page that names no function has them under ""."""
    numbers = Numbers(stream.name)
    pages = {
        function: sites_of(Line(name, row.code, row.metrics(numbers)) for name, row in rows.items())
        for function, rows in _rows_by_function(stream, catalogue, numbers).items()
    }
    return {function: sites for function, sites in pages.items() if sites}


def _rows_by_function(stream: InputStream, catalogue: Catalogue, numbers: Numbers) -> dict[str, dict[str, _Row]]:
    """Returns each function's rows by the name of their site, and shows their cells to `numbers`."""
    rows: dict[str, dict[str, _Row]] = defaultdict(dict)
    header: _Header | None = None
    file = function = ""
    for line in stream:
        if title := _TITLE.match(line):
            named = [*split(stream, line, delimiter_of(line)), ""][1].strip()
            if key(title[1]) == "file path":
                file = named
            else:
                function = named
        elif _HEADER.match(line):
            header = _Header(stream, line, catalogue)
        elif header and header.code_place is not None:
            row = header.row(line)
            place, code = row[0].strip(), row[header.code_place]
            cells = [row[counter] for counter in header.counter_places]
            if place:
                numbers.observe(cells)
                name = f"{PureWindowsPath(file).name}:{place}" if file else place
                rows[function].setdefault(name, _Row(code, cells, header, stream.line))
            elif not any(cells):
                # The GUI names each file in a row of its own.
                file = code.strip() or file
    if header is None:
        stream.fail("not a source page. Export it with: ncu -i REPORT --page source --print-source cuda,sass --csv", 0)
    return rows
