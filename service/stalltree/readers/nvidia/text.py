"""Reads what ncu prints on a terminal: a line for each launch, then tables between rulers."""

import re
from dataclasses import dataclass, field

from stalltree.readers.context import ReadContext
from stalltree.readers.nvidia.launches import Launches, counter_in
from stalltree.readers.nvidia.log import counters_in
from stalltree.readers.stream import InputStream
from stalltree.readers.table import refuse_cut_off
from stalltree.v1 import Subject

_LAUNCH = re.compile(
    r", (?:Context \d+, Stream \d+|(?:Device \d+, CC [\d.]+, )?Invocations (\d+)"
    r"|Block Size \d+, Grid Size \d+, (?:Device \d+, )?(\d+) invocations)"
)
_SHAPE = re.compile(r",? \(([\d, ]{5,40})\)x\(([\d, ]{5,40})\)$")
_DATE = re.compile(r", \d{4}-\w{3}-\d\d [\d:]{8}$")
_RULER = re.compile(r"\s*-{3,}( +-{3,}){2,4}\s*")
_ADVICE_MARKS = ("OPT ", "INF ", "WRN ", "ERR ")
_MOST_ADVICE_LINES = 2000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_CC = re.compile(r", CC ([\d.]+)")


@dataclass
class _Launch:
    name: str
    heading: dict[str, str]
    rows: list[list[str]] = field(default_factory=list)  # Name, unit and value.
    advice: list[str] = field(default_factory=list)


def read(stream: InputStream, context: ReadContext) -> list[Subject]:
    launches = Launches(stream, context)
    launch, count = None, 0
    columns: list[tuple[int, int]] = []
    is_advice = False  # A rule's own tables, from --print-rule-details, have other columns than the counters'.
    previous, is_cut = "", False  # Whether the text would be cut off if it stopped here.
    for line in launches.lines():
        line = _COLOUR.sub("", line).rstrip()
        if start := _LAUNCH.search(line):
            _add(launches, launch, count - 1)
            launch, count, columns, is_advice = _launch(line, start), count + 1, [], False
            is_cut = True
        elif line.lstrip().startswith(("Section:", *_ADVICE_MARKS)):
            columns, is_advice = [], not line.lstrip().startswith("Section:")
            is_cut = not is_advice
        elif _RULER.fullmatch(line) and not is_advice:
            is_cut = not columns or "Metric Name" in previous
            columns = [match.span() for match in re.finditer("-+", line)]
        elif launch and columns and line:
            refuse_cut_off(stream, "", short=len(line) < columns[-1][1] and "  " in line.strip())
            _take(launches, launch, line, columns)
        if launch and not columns and len(launch.advice) < _MOST_ADVICE_LINES:
            launch.advice.append(line.strip())
        # Pasted text can lack its last line end, after a ruler, a fence or a whole sentence.
        is_cut |= stream.is_unended and bool(line) and not line.endswith(("--", "```", "."))
        previous = line
    if is_cut:
        context.note_loss(
            "corrupt", f"{stream.name} is cut off in line {stream.line}, so later kernels may be missing."
        )
    _add(launches, launch, count - 1)
    return launches.subjects()


def _launch(line: str, start: re.Match[str]) -> _Launch:
    name, heading = _DATE.sub("", line[: start.start()]), {"invocations": start[1] or start[2] or ""}
    if shape := _SHAPE.search(name):
        name = name[: shape.start()]
        heading |= {"grid size": shape[1], "block size": shape[2]}
    if version := _CC.search(line, start.start()):
        heading["cc"] = version[1]
    return _Launch(name, heading)


def _take(launches: Launches, launch: _Launch, line: str, columns: list[tuple[int, int]]) -> None:
    name_end, unit_end = columns[0][1], columns[1][1]
    words = line.split()
    # Of minimum, maximum and average, the last is read. Those three can be aligned to the left.
    is_aligned = len(line) == columns[-1][1] or (len(columns) > 3 and len(line) > columns[-1][0])
    if is_aligned and line[name_end] == line[unit_end] == " ":
        row = [counter_in(line[:name_end].strip()), line[name_end:unit_end].strip(), line[columns[-2][1] :].strip()]
    elif len(words) == 1:
        # Older versions wrap a long name.
        if launch.rows and len(launch.rows[-1][0]) == name_end - columns[0][0]:
            launch.rows[-1][0] += words[0]
        return
    else:
        # The columns were lost in copying, so only the catalogue can tell where the name ends.
        ends = (n for n in range(min(len(words) - 1, 12), 0, -1) if launches.catalogue.knows(" ".join(words[:n])))
        end = next(ends, 0)
        has_unit = len(words) > end + 1 and not words[end][0].isdigit() and words[end] not in ("(!)", "no")
        unit, value = (words[end], words[end + 1 :]) if has_unit else ("", words[end:])
        row = [" ".join(words[:end]), unit, " ".join(value)]
        if not end or not re.match(r"[-\d]", row[2]):
            return
    launches.numbers.observe(row[2:])
    launch.rows.append(row)


def _add(launches: Launches, launch: _Launch | None, id: int) -> None:
    if launch:
        known = {(name, unit): value for name, unit, value in launch.rows if launches.catalogue.knows(name)}
        known |= {counter: value for counter, value in counters_in(" ".join(launch.advice)) if counter not in known}
        launches.add(str(id), launch.name, tuple(known), known.values(), launch.heading)
