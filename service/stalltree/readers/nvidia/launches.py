"""Collects kernel launches from any form of report, and makes subjects of them."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from stalltree.figures import listed, plural, shorten
from stalltree.knowledge.counters.catalogue import DURATION
from stalltree.knowledge.counters.conversion import Plan
from stalltree.readers.context import ReadContext
from stalltree.readers.kernel_origins import ORIGIN, origin_of
from stalltree.readers.numbers import Numbers
from stalltree.readers.nvidia import KIND, LOG_PREFIXES, SOURCE_PAGE, log
from stalltree.readers.repeats import Repeat, apart_by_time, medians
from stalltree.readers.stream import InputStream
from stalltree.readers.table import note_open_end
from stalltree.v1 import Subject

NAME_COLUMNS = ("kernel name", "demangled name", "function name", "mangled name")

_SHAPE = ("launch.grid", "launch.block", "launch.grid_x", "launch.grid_y", "launch.block_x", "launch.block_y")
# An autotuner compiles one name several times, and one report can hold several GPUs.
_BUILD = ("launch.registers", "launch.shared_static", "launch.shared_dynamic", "cc.major", "cc.minor", "device.sms")
_MOST_LOG_LINES = 40
_WHOLE = re.compile(r"\s*([0-9]{1,9}|[0-9]{1,3}(?:[,. ][0-9]{3}){1,2})(?:[.,]0{1,2}|\.0{6})?\s*")
_AFTER_LABEL = re.compile(r" \(((?=[^ ]*_)[\w.:]+)\)$")
_SEPARATOR = "\x1f"

Counters = tuple[tuple[str, str], ...]


class _Launch(NamedTuple):
    id: str
    name: str
    line: int
    counter_names: list[str]
    plan: Plan
    # The values as printed, joined: a tenth of a list's memory. Only the median launch's values are all parsed.
    cells: str
    heading: dict[str, float]
    times: int


def whole_number(text: str) -> int | None:
    """Reads an id or a count, which a spreadsheet may have grouped or given zeros after a point."""
    return int(re.sub(r"\D", "", match[1])) if (match := _WHOLE.fullmatch(text)) else None


def counter_in(text: str) -> str:
    """Returns the counter's name. With `--print-metric-name label-name`, ncu writes `Label (counter)`."""
    return match[1] if text.endswith(")") and (match := _AFTER_LABEL.search(text[-200:])) else text


class Launches:
    def __init__(self, stream: InputStream, context: ReadContext) -> None:
        self._stream, self._context = stream, context
        self.catalogue = context.catalogue(KIND)
        self.numbers = Numbers(stream.name)
        self.note_open_end = partial(note_open_end, stream, context)
        self._launches: list[_Launch] = []
        self._layouts: dict[Counters, tuple[list[str], Plan]] = {}  # Shared by the launches with these counters.
        self._errors: list[str] = []
        self._warnings: list[str] = []
        self._damaged: list[tuple[int, str]] = []

    def lines(self) -> Iterator[str]:
        """Yields the lines of the input that are not ncu's own log."""
        for line in self._stream:
            if not line.startswith(LOG_PREFIXES):
                yield line
            elif log.is_complaint(line) and len(self._errors) < _MOST_LOG_LINES:
                self._errors.append(line)
            elif log.is_caveat(line) and len(self._warnings) < _MOST_LOG_LINES:
                self._warnings.append(line)

    def add(
        self,
        id: str,
        name: str,
        counters: Counters,
        cells: Collection[str],
        heading: Mapping[str, str],
        line: int = 0,
    ) -> None:
        """Adds a launch. `heading` holds what ncu prints beside its name: grid size, block size, cc and invocations.

        `line` is the line number for messages, or 0 if the launch spans several lines.
        """
        names, plan = self._layouts.get(counters) or self._new_layout(counters)
        if (joined := _SEPARATOR.join(cells)).count(_SEPARATOR) >= len(cells):
            joined = _SEPARATOR.join(cell.replace(_SEPARATOR, " ") for cell in cells)
        if (times := whole_number(invocations := heading.get("invocations") or "1")) is None:
            self._stream.fail(f"the count of invocations '{shorten(invocations, 30)}' is not a whole number", line)
        self._launches.append(_Launch(id, name.strip(), line, names, plan, joined, _heading(heading), times or 1))

    def leave_out(self, reason: str) -> None:
        """Notes that the values of the launch in the current line cannot be matched to their counters."""
        self._damaged.append((self._stream.line, reason))

    def subjects(self) -> list[Subject]:
        repeats = [repeat for launch in self._launches if (repeat := self._repeat(launch))]
        failed = [repeat.id for repeat in repeats if repeat.duration_ns is None and self._has_failed(repeat.detail)]
        self._report(len(repeats), failed)
        subjects = [self._fill(*median) for median in medians(apart_by_time(repeats), self._context.select)]
        if page := self._context.take(SOURCE_PAGE):
            from stalltree.readers.nvidia.source_matching import attach_source_page

            attach_source_page(subjects, page, self._context)
        return subjects

    def _report(self, measured: int, failed: list[str]) -> None:
        errors = log.complaint(self._errors)
        if measured == len(failed) and errors:
            self._stream.fail(log.why_nothing_was_measured(self._errors + self._warnings), line=0)
        if self._damaged:
            line, reason = self._damaged[0]
            if not measured:
                self._stream.fail(reason, line)
            count = plural(len(self._damaged), "damaged launch", "damaged launches")
            self._context.note_loss("corrupt", f"Left out: {count}. In line {line}, {reason}.")
        if not measured:
            what = "no counter that Stalltree knows has a value" if self._launches else "holds no launch"
            self._stream.fail(f"{what}. {log.caveats(self._warnings) or log.COLLECT}", line=0)
        if errors:
            self._context.note_loss("profiler_error", f"{errors} Launches may be missing.")
        if caveats := log.caveats(self._warnings):
            self._context.note("profiler_warning", caveats)
        if failed and measured > 1:
            self._context.note_loss("failed_launch", f"Failed, so that ncu measured nothing: ID {listed(failed)}.")
        if empty := len(self._launches) - measured:
            count = plural(empty, "launch", "launches")
            self._context.note_loss("untimed", f"Left out, for want of any value: {count}.")

    def _new_layout(self, counters: Counters) -> tuple[list[str], Plan]:
        plan = self.catalogue.plan(counters)
        duration_units = [counters[reading.position][1] for reading in plan.readings.get(DURATION, ())]
        if not all(duration_units):
            self._stream.fail("the duration has no unit, so the row or column of units is missing")
        self._layouts[counters] = [name for name, _ in counters], plan
        return self._layouts[counters]

    def _metrics(self, launch: _Launch, only: Iterable[str] | None = None) -> dict[str, float]:
        cells = launch.cells.split(_SEPARATOR)
        return launch.plan.metrics(self.numbers.in_row(cells, launch.counter_names, launch.line), only)

    def _repeat(self, launch: _Launch) -> Repeat[_Launch] | None:
        """Returns the launch keyed by its kernel's name, sizes and resources, or None if it has no value."""
        values = launch.heading | self._metrics(launch, (DURATION, *_SHAPE, *_BUILD))
        if DURATION not in values and not self._has_value(launch) and not self._has_failed(launch):
            return None
        shape = tuple(map(values.get, _SHAPE + _BUILD))
        return Repeat(launch.id, (launch.name, shape), values.get(DURATION), launch, launch.times)

    def _has_value(self, launch: _Launch) -> bool:
        return any(self._metrics(launch, [name]) for name in launch.plan.readings)

    def _has_failed(self, launch: _Launch) -> bool:
        """Returns whether the launch's time and percentages are all NaN, which is how ncu records a failure."""
        times = launch.plan.readings.get(DURATION, ())
        cells = launch.cells.split(_SEPARATOR)
        if not times or not all("nan" in cells[reading.position].lower() for reading in times):
            return False
        return not any(self.catalogue.facts[name].unit == "fraction" for name in self._metrics(launch))

    def _fill(self, subject: Subject, launch: _Launch) -> Subject:
        plan = launch.plan
        subject.kind, subject.name = KIND, launch.name
        subject.metrics.update(launch.heading | {"code.sampled": 0})
        subject.metrics.update(self._metrics(launch, [name for name in plan.readings if name != DURATION]))
        subject.labels.update(plan.labels(launch.cells.split(_SEPARATOR)))
        origin = origin_of(launch.name, self.catalogue, "CUDA")
        # A cuTile kernel's name and source file look like CUDA's or Triton's.
        if origin in ("", "CUDA") and subject.labels.get("launch.model", "").lower() == "tile":
            origin = "cuTile"
        if origin:
            subject.labels[ORIGIN] = origin
        if not subject.duration_ns and self._has_failed(launch):
            subject.metrics["launch.failed"] = 1
        if plan.unknown_units:
            subject.notices.add(code="unknown_unit", message=f"Not read, for its unit: {listed(plan.unknown_units)}.")
        return subject


def _heading(heading: Mapping[str, str]) -> dict[str, float]:
    facts: dict[str, float] = {}
    for part in ("grid", "block"):
        sides = [float(side) for side in re.findall(r"[0-9]{1,12}", heading.get(f"{part} size", ""))]
        if len(sides) == 3 and all(sides):
            name = f"launch.{part}"
            facts |= {name: math.prod(sides), f"{name}_x": sides[0], f"{name}_y": sides[1]}
    if version := re.fullmatch(r"\s*([0-9]{1,2})(?:[.,]([0-9])0*)?(?:[eE]\+?0+)?\s*", heading.get("cc", "")):
        facts |= {"cc.major": float(version[1]), "cc.minor": float(version[2] or 0)}
    return facts
