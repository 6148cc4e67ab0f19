"""Finds the attention and matmul ops of an MLIR file, with the counts and timings in its comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from stalltree.readers.job import Job
from stalltree.readers.repeats import MOST_REPEATS, Repeat, groups_of
from stalltree.readers.stream import InputStream
from stalltree.readers.workload import KIND
from stalltree.readers.workload.spellings import OP, IncompleteError, is_whole, subject_of
from stalltree.v1 import Subject

_COMMENT = re.compile(r"\s*(?://+\s*)+")
_DIRECTIVE = re.compile(r"[A-Z][A-Z0-9_-]*(-[A-Z]+)?:")  # Such as CHECK: or RUN:
_COUNT = re.compile(r"\boccur+[ae]nces?\W{1,3}([0-9]{1,9})\b", re.IGNORECASE)
# In prose, "0s" and "1s" are plurals.
_TIME = re.compile(
    r"(?<![\w.,])(?![0-9]{1,12}s)([0-9]{1,12}(?:[.,][0-9]{1,12})?) ?(ns|us|\u00b5s|ms|s)\b(?: +(?:on +)?([\w-]+))?"
)
_ALIAS = re.compile(r"\s*([!#][\w.]+) = (.*\S)")
_BOOL = re.compile(r"\s*(%[\w.]+) = torch\.constant\.(bool true|bool false|none)")
_NANOSECONDS = {"ns": 1.0, "us": 1e3, "\u00b5s": 1e3, "ms": 1e6, "s": 1e9}
_MOST_LINES, _MOST_CHARACTERS = 60, 50_000


class _Line(NamedTuple):
    number: int
    code: str
    comment: str
    is_commented: bool


@dataclass
class _Context:
    aliases: dict[str, str] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    # What the comments have said since the last op.
    count: int | None = None
    time: float | None = None
    device: str = ""

    def read(self, line: _Line) -> None:
        if alias := _ALIAS.match(line.code):
            self.aliases[alias[1]] = self.expanded(alias[2])
        elif constant := _BOOL.match(line.code):
            self.constants[constant[1]] = constant[2].removeprefix("bool ")
        elif ".func " in line.code:
            self.constants.clear()
        if count := _COUNT.search(line.comment):
            self.count = int(count[1])
        if "%" not in line.comment and (time := _TIME.search(line.comment)):
            self.time, self.device = float(time[1].replace(",", ".")) * _NANOSECONDS[time[2]], time[3] or ""

    def expanded(self, text: str) -> str:
        """Replaces aliases by their text, within bounds, since aliases of aliases can grow without end."""
        return re.sub(r"[!#][\w.]+", lambda name: self.aliases.get(name[0], name[0])[:1000], text, count=200)


def read(stream: InputStream, job: Job) -> list[Subject]:
    """Returns a subject for each distinct op, in the file's order, with the mean of the times given for it."""
    groups = groups_of(map(_repeat, _ops(stream, job)))
    if not groups:
        known = "attention in torch, IREE or tm_tensor, and matmuls in torch, linalg, TOSA or StableHLO"
        stream.fail(f"MLIR with no op that Stalltree knows, up to this last line. It reads {known}")
    subjects = []
    for number, group in enumerate(groups, 1):
        subject = group[0].detail
        subject.id, subject.count = str(number), min(MOST_REPEATS, group.times)
        if subject.duration_ns:
            subject.duration_ns = group.total_ns / group.times
        subjects.append(subject)
    return subjects


def _repeat(op: Subject) -> Repeat[Subject]:
    """Returns the op as a repeat of those with the same facts. Ops with a time stay apart from those without."""
    key = op.name, frozenset(op.metrics.items()), frozenset(op.labels.items()), bool(op.duration_ns)
    return Repeat("", key, op.duration_ns, op, op.count)


def _lines(stream: InputStream) -> Iterator[_Line]:
    for text in stream:
        # A weight can be megabytes on one line, and no op is.
        text = text[:_MOST_CHARACTERS]
        if not (marks := _COMMENT.match(text)):
            code, _, comment = text.partition("//")
            yield _Line(stream.line, code, comment, False)
        elif not _DIRECTIVE.match(rest := text[marks.end() :]) or _TIME.search(rest[:80]):
            yield _Line(stream.line, rest, rest, True)


def _ops(stream: InputStream, job: Job) -> Iterator[Subject]:
    catalogue, context = job.catalogue(KIND), _Context()
    statement: list[_Line] = []
    for line in _lines(stream):
        starts = OP.match(line.code)
        if statement and (starts or len(statement) > _MOST_LINES):
            _give_up(stream, statement[0], "its types are not all there")
            statement = []
        context.read(line)
        if starts or (statement and line.is_commented == statement[0].is_commented):
            statement.append(line)
            if is_whole(text := context.expanded(" ".join(part.code for part in statement))):
                try:
                    yield _annotated(subject_of(text, context.constants, catalogue), context)
                except IncompleteError as error:
                    _give_up(stream, statement[0], str(error))
                statement = []
    if statement:
        _give_up(stream, statement[0], "it is cut off")


def _give_up(stream: InputStream, line: _Line, why: str) -> None:
    """Fails, unless the op is in a comment: comments often name an op without being one."""
    if not line.is_commented:
        stream.fail(f"cannot read this op: {why}", line.number)


def _annotated(subject: Subject, context: _Context) -> Subject:
    subject.count = context.count or 1
    if context.time is not None:
        subject.duration_ns = context.time
    if context.device:
        subject.labels["device"] = context.device
    context.count, context.time, context.device = None, None, ""
    return subject
