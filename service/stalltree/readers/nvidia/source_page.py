"""Reads ncu's source page: each launch's counters by instruction if the page has them, and otherwise by line."""

from collections import Counter, defaultdict
from pathlib import PureWindowsPath

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.context import ReadContext
from stalltree.readers.kernel_origins import ORIGIN, origin_of
from stalltree.readers.numbers import Numbers
from stalltree.readers.nvidia import KIND
from stalltree.readers.nvidia.sass.describe import describe
from stalltree.readers.nvidia.sass.listing import EXECUTED, Frame, Instruction, Listing
from stalltree.readers.nvidia.source_rows import Row, rows_by_launch
from stalltree.readers.nvidia.top_lines import Line, sites_of, summed
from stalltree.readers.stream import InputStream
from stalltree.v1 import Subject

_NO_SOURCE = "<Unable to open"


class Page:
    """The page of one launch."""

    def __init__(self, rows: list[Row], catalogue: Catalogue, numbers: Numbers) -> None:
        self._rows, self._catalogue, self._numbers = rows, catalogue, numbers
        self._instructions: dict[int, Row] = {}
        self._lines: dict[str, Row] = {}
        for row in rows:
            if row.address is not None and EXECUTED in row.header.plan.readings:
                self._instructions.setdefault(row.address, row)
            elif row.place:
                self._lines.setdefault(f"{PureWindowsPath(row.file).name}:{row.place}" if row.file else row.place, row)
        self.totals = summed(row.metrics(numbers) for row in (self._instructions or self._lines).values())

    def describe(self, subject: Subject) -> None:
        if self._instructions:
            describe(subject, self._listing(), self._catalogue)
            return
        lines = (Line(name, row.code, row.metrics(self._numbers)) for name, row in self._lines.items())
        subject.metrics["code.sampled"] = 1
        subject.sites.extend(sites_of(lines))

    def _listing(self) -> Listing:
        frames: dict[int, list[Frame]] = defaultdict(list)
        source: dict[str, dict[int, str]] = defaultdict(dict)
        frame = None
        for row in self._rows:
            if row.address is None and row.place.isdecimal():
                frame = Frame(row.file, int(row.place[:9]))
                source[frame.path][frame.line] = "" if row.code.startswith(_NO_SOURCE) else row.code
            elif row.address is not None and frame and not row.place:
                frames[row.address].append(frame)
        # An inlined instruction is listed under several lines, in no order. A caller lists more than its callee.
        sizes = Counter(frame for chain in frames.values() for frame in chain)
        instructions = []
        for address, row in sorted(self._instructions.items()):
            counters, chain = summed([row.metrics(self._numbers)]), sorted(frames[address], key=sizes.__getitem__)
            instructions.append(Instruction(address, row.instruction, counters, chain, row.access))
        return Listing(instructions, instructions[0].address, source)


def read(stream: InputStream, context: ReadContext) -> list[Subject]:
    """Reads a source page alone, which still tells the stall shares of each function's first launch."""
    subjects, catalogue = [], context.catalogue(KIND)
    for number, (function, (page, *_)) in enumerate(pages_by_function(stream, catalogue).items()):
        subject = Subject(kind=KIND, id=str(number), name=function or "kernel", count=1, metrics=page.totals)
        if origin := origin_of(function, catalogue, "CUDA"):
            subject.labels[ORIGIN] = origin
        page.describe(subject)
        subjects.append(subject)
    return subjects


def pages_by_function(stream: InputStream, catalogue: Catalogue) -> dict[str, list[Page]]:
    """Returns the pages that have any counter. Of launches that ran the same instructions, only the first is kept.

    A page that names no function has the key "".
    """
    numbers = Numbers(stream.name)
    launches: dict[tuple[str, tuple[str, ...]], list[Row]] = {}
    for function, rows in rows_by_launch(stream, catalogue):
        for row in rows:
            numbers.observe(row.counters)
        counts = (row.counters[each.position] for row in rows for each in row.header.plan.readings.get(EXECUTED, ()))
        launches.setdefault((function, tuple(counts)), rows)
    pages = defaultdict(list)
    for (function, _), rows in launches.items():
        if (page := Page(rows, catalogue, numbers)).totals:
            pages[function].append(page)
    return dict(pages)
