"""ncu's source page as CSV, from the GUI or the command line: counters for each line."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PureWindowsPath
from typing import NamedTuple

from stalltree.figures import shorten
from stalltree.knowledge.counters.catalogue import Catalogue, Plan
from stalltree.readers.job import Job
from stalltree.readers.numbers import Numbers
from stalltree.readers.nvidia import KIND
from stalltree.readers.source import InputStream
from stalltree.readers.table import delimiter_of, key, refuse_cut_off, split
from stalltree.v1 import Site, Subject

# The lines kept for each counter. The others are summed into one site, so that shares stay right.
_LINES_KEPT = 12
_HEADER = re.compile(r'\W*(#|Line No|Address)"?\s*[,;\t|]\s*"?(Address|Source)\b', re.IGNORECASE)
_PLACE = re.compile(r"\s*(0x[0-9a-f]+|[\d,. ]*)\s*", re.IGNORECASE)
_TITLE = re.compile(r'\W*(File Path|Function Name|Kernel Name)"?\s*[,;\t|]', re.IGNORECASE)


class Line(NamedTuple):
    name: str
    text: str
    metrics: Mapping[str, float]


def read(stream: InputStream, job: Job) -> list[Subject]:
    """A source page alone still tells the stall shares."""
    subjects = []
    for number, (function, sites) in enumerate(sites_by_function(stream, job.catalogue(KIND)).items()):
        subject = Subject(kind=KIND, id=str(number), name=function or "kernel", count=1, sites=sites)
        for site in sites:
            for name, value in site.metrics.items():
                subject.metrics[name] += value
        subjects.append(subject)
    return subjects


def sites_of(lines: Iterable[Line]) -> list[Site]:
    lines = [line for line in lines if any(line.metrics.values())]
    names = sorted({name for line in lines for name in line.metrics})
    kept = set()
    for name in names:
        largest = sorted(range(len(lines)), key=lambda place: -lines[place].metrics.get(name, 0.0))
        kept |= {place for place in largest[:_LINES_KEPT] if lines[place].metrics.get(name)}
    sites, rest = [], Site(name="other lines", kind="rest")
    for place, line in enumerate(lines):
        if place in kept:
            text = shorten(" ".join(line.text.split()), 200)
            sites.append(Site(name=line.name, kind="line", metrics=line.metrics, labels={"text": text}))
        else:
            for name, value in line.metrics.items():
                rest.metrics[name] += value
    return [*sites, rest] if rest.metrics else sites


def sites_by_function(stream: InputStream, catalogue: Catalogue) -> dict[str, list[Site]]:
    numbers = Numbers(stream.name)
    rows: dict[str, dict[str, tuple[str, int, list[tuple[str, str]]]]] = defaultdict(dict)
    header: list[str] = []
    plan, delimiter, file, function = Plan({}, {}, []), ",", "", ""
    for line in stream:
        if title := _TITLE.match(line):
            named = [*split(stream, line, delimiter_of(line)), ""][1].strip()
            file, function = (named, function) if key(title[1]) == "file path" else (file, named)
        elif _HEADER.match(line):
            delimiter = delimiter_of(line)
            header = [key(name) for name in split(stream, line, delimiter)]
            plan = catalogue.plan((name, "") for name in header)
        elif "source" in header and len(row := _row(stream, line, delimiter, header)) > 1:
            place, text = row[0].strip(), row[header.index("source")]
            if not place and not any(row[reading.position] for reading, *_ in plan.metrics.values()):
                file = text.strip() or file
            elif place:
                cells = [(name, row[readings[0].position]) for name, readings in plan.metrics.items()]
                numbers.observe(cell for _, cell in cells)
                name = f"{PureWindowsPath(file).name}:{place}" if file else place
                rows[function].setdefault(name, (text, stream.line, cells))
    if not header:
        stream.fail("not a source page. Export it with: ncu -i REPORT --page source --print-source cuda,sass --csv", 0)
    pages = {
        function: sites_of(
            Line(name, text, {fact: value for fact, cell in cells if (value := numbers.read(cell, fact, line))})
            for name, (text, line, cells) in lines.items()
        )
        for function, lines in rows.items()
    }
    return {function: sites for function, sites in pages.items() if sites}


def _row(stream: InputStream, line: str, delimiter: str, header: list[str]) -> list[str]:
    """The command line does not escape quotes in source text, so its rows are cut from both ends.

    Source text can end in a carriage return, which breaks its row in two.
    """
    between = f'"{delimiter}"'
    is_raw = header[0] == "line no" and line.startswith('"')
    if line.count(between) < len(header) - 1 if is_raw else line.count('"') % 2:
        line += next(stream, "")
    if is_raw and line.count(between) >= len(header) - 1:
        number, _, rest = line.strip()[1:-1].partition(between)
        return [number, *rest.rsplit(between, len(header) - 2)]
    row = split(stream, line, delimiter)
    refuse_cut_off(stream, "", short=2 < len(row) < len(header))
    if row and not _PLACE.fullmatch(row[0]):
        stream.fail(f"expected a line number or an address, not '{shorten(row[0], 30)}'")
    return row + [""] * (len(header) - len(row))
