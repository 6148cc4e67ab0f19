"""Reads the GUI's CSV that has a row for each counter and a column for each launch."""

import re
from itertools import zip_longest

from stalltree.readers.context import ReadContext
from stalltree.readers.nvidia.launches import NAME_COLUMNS, Launches
from stalltree.readers.nvidia.tables import HEADING, name_and_unit
from stalltree.readers.stream import InputStream
from stalltree.readers.table import delimiter_of, key, refuse_cut_off, split
from stalltree.v1 import Subject

_IDS = re.compile(r'\W*ID"?\s*[,;\t|]\s*"?\d', re.IGNORECASE)


def read(stream: InputStream, context: ReadContext) -> list[Subject]:
    launches = Launches(stream, context)
    about: dict[str, list[str]] = {}
    counters: dict[tuple[str, str], list[str]] = {}
    delimiter = ""
    for line in launches.lines():
        if _IDS.match(line):
            _add(launches, about, counters)
            delimiter, about, counters = delimiter_of(line), {}, {}
        if not delimiter or not (row := split(stream, line, delimiter)):
            continue
        refuse_cut_off(stream, line, short=len(row) < 2)
        name, unit = name_and_unit(row[0])
        if key(name) in ("id", *NAME_COLUMNS, *HEADING):
            about[key(name)] = row[1:]
        elif launches.catalogue.knows(name):
            counters[name, unit] = row[1:]
            launches.numbers.observe(row[1:])
            launches.note_open_end(name, row[-1])
    _add(launches, about, counters)
    return launches.subjects()


def _add(launches: Launches, about: dict[str, list[str]], counters: dict[tuple[str, str], list[str]]) -> None:
    for column in zip_longest(*about.values(), *counters.values(), fillvalue=""):
        heading = dict(zip(about, column, strict=False))
        if id := heading.get("id", "").strip():
            name = next((heading[title] for title in NAME_COLUMNS if heading.get(title)), "")
            launches.add(id, name, tuple(counters), column[len(about) :], heading)
