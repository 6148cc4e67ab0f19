"""Gathers a dump's files by the program that they describe, from a folder or from one text that joins them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from stalltree.errors import InputError
from stalltree.readers.context import ReadContext
from stalltree.readers.stream import InputStream, opened
from stalltree.readers.tpu.hlo import Hlo, parse_hlo
from stalltree.readers.tpu.listing import TOP_LEVEL, Listing, listings
from stalltree.readers.tpu.utilisation import UtilisationTable, parse_table
from stalltree.readers.web_paste import without_borders

_LISTING = "final_bundles"
_CYCLES = "pre-delay_hlo-static-per-bundle-utilization"
_FINAL = "final_hlo-static-per-bundle-utilization"
_ANALYSIS = "schedule-analysis_final_bundles"
_ALIASES = "deduplication-map"
_HLO = "hlo"
_NUMBERED = "|".join((_LISTING, _CYCLES, _FINAL, _ANALYSIS, _ALIASES))
_FILE_NAME = re.compile(rf"(\d{{1,30}})-(.+?)-(?:\d+-({_NUMBERED})|(?<={TOP_LEVEL}-){_HLO})\.txt")
_OTHER_PASS = re.compile(r"\d+-.+-\d+-")
_JOINED = re.compile(r"\s*==> (.*) <==")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")


class _FileName(NamedTuple):
    timestamp: int
    program: str
    content: str


@dataclass
class Program:
    """Holds what a dump has on one kernel, or on one top-level program."""

    name: str
    timestamp: int | None = None  # Only a file's name gives it.
    listing: Listing | None = None
    cycles: UtilisationTable | None = None
    final: UtilisationTable | None = None
    analysis: Hlo = field(default_factory=Hlo)
    # Only a top-level program has these: its module's HLO, and for each deduplicated kernel the kernel that runs.
    hlo: Hlo = field(default_factory=Hlo)
    aliases: dict[str, str] = field(default_factory=dict)


class Dump:
    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._named: dict[tuple[int, str], Program] = {}
        self._nameless: list[Program] = []

    def programs(self) -> list[Program]:
        """Returns the programs in the order in which they were compiled or, without file names, given."""
        return [self._named[key] for key in sorted(self._named)] + self._nameless

    def read_text(self, stream: InputStream) -> None:
        """Reads one listing and the files beside it, or several files that are joined."""
        own = _name_of(stream.path.name) if stream.path else None
        for header, lines in _sections(stream):
            file = re.split(r"[/\\]", header)[-1]
            name = _name_of(file) if header else own
            if name and (header or name.content == _LISTING):
                self._read(name, stream, lines)
            elif not _OTHER_PASS.match(file):
                self._nameless += [Program(each.name, listing=each) for each in listings(stream, lines)]
        if own and stream.path:
            self.read_files(_files_beside(own, stream.path.parent))

    def read_files(self, files: Iterable[tuple[_FileName, Path]]) -> None:
        for name, path in files:
            try:
                with opened(path) as stream:
                    self._read(name, stream, map(_without_decoration, stream))
            except InputError as error:
                if name.content == _LISTING:
                    raise
                self._context.note("skipped", f"Not used: {str(error).replace(str(path), path.name)}.")

    def _read(self, name: _FileName, stream: InputStream, lines: Iterator[str]) -> None:
        if name.program.startswith("<"):  # Such as <late-initialization>, which is the same in every module.
            return
        program = self._named.setdefault((name.timestamp, name.program), Program(name.program, name.timestamp))
        if name.content == _LISTING:
            self._read_listings(program, stream, lines)
        elif name.content == _CYCLES:
            program.cycles = parse_table(lines)
        elif name.content == _FINAL:
            program.final = parse_table(lines)
        elif name.content == _ANALYSIS:
            program.analysis = parse_hlo(lines)
        elif name.content == _ALIASES:
            program.aliases = _aliases(lines)
        else:
            program.hlo = parse_hlo(lines)

    def _read_listings(self, program: Program, stream: InputStream, lines: Iterator[str]) -> None:
        found = list(listings(stream, lines))
        if not found:
            stream.fail(f"holds no bundle of {program.name}", line=0)
        if program.listing and program.listing != found[0]:
            stream.fail(f"{program.name} has two listings that differ, under one timestamp", line=0)
        if program.listing:
            self._context.note("skipped", f"The listing of {program.name} is given more than once, and counts once.")
        program.listing = found[0]
        self._nameless += [Program(each.name, listing=each) for each in found[1:]]


def _without_decoration(line: str) -> str:
    """Returns the line without a terminal's colour codes or a web page's borders."""
    return without_borders(_COLOUR.sub("", line))


def _name_of(file: str) -> _FileName | None:
    match = _FILE_NAME.match(file)
    return _FileName(int(match[1]), match[2], match[3] or _HLO) if match else None


def files_in(folder: Path) -> list[tuple[_FileName, Path]]:
    return [(name, path) for path in sorted(folder.iterdir()) if (name := _name_of(path.name)) and path.is_file()]


def _files_beside(listing: _FileName, folder: Path) -> Iterator[tuple[_FileName, Path]]:
    """Yields the other files of a listing's program, and the text of its module."""
    files = files_in(folder)
    starts = (name.timestamp for name, _ in files if name.program == TOP_LEVEL and name.timestamp <= listing.timestamp)
    module = _FileName(max(starts, default=0), TOP_LEVEL, _HLO)
    for name, path in files:
        is_users = (name.timestamp, name.program) == (listing.timestamp, listing.program)
        if name == module or (is_users and name.content != _LISTING):
            yield name, path


def _sections(stream: InputStream) -> Iterator[tuple[str, Iterator[str]]]:
    """Yields the name and the lines of each `==> name <==` section. Lines above the first section have no name."""
    section = 0, ""

    def section_of(line: str) -> tuple[int, str]:
        nonlocal section
        if joined := _JOINED.match(line):
            section = stream.line, joined[1]
        return section

    return ((name, lines) for (_, name), lines in groupby(map(_without_decoration, stream), section_of))


def _aliases(lines: Iterable[str]) -> dict[str, str]:
    """Reads a deduplication map, in which the names under `key:NAME` are all run by the listing of that name."""
    aliases, kernel = {}, ""
    for line in map(str.strip, lines):
        if line.startswith("key:"):
            kernel = line.removeprefix("key:").strip()
        elif kernel and re.fullmatch(r"[\w.\-]+", line):
            aliases[line] = kernel
    return aliases
