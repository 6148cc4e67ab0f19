"""Tells the user which ops work on tensors and are not in the answer."""

from collections import defaultdict
from typing import NamedTuple, NoReturn

from stalltree.figures import figure, shorten
from stalltree.readers.context import ReadContext
from stalltree.readers.stream import InputStream
from stalltree.v1 import Subject

_MOST_NAMED = 20


class Omission(NamedTuple):
    title: str
    reason: str  # Why an op of a known kind cannot be read. It is empty for other ops.
    line: int
    total: int
    is_assumed: bool
    is_costly: bool  # False if the op is only unknown, or passes over its data about once.
    largest_bytes: float  # Of its tensors. It is 0 if no size is known.


def note_omissions(omissions: list[Omission], subjects: list[Subject], context: ReadContext) -> None:
    """Names the ops in a notice, and tells each subject that it is only part of the program."""
    if not omissions:
        return
    scope = "Times, shares and gains are of the ops understood, and not of the whole program."
    context.note_loss("skipped", f"Not costed: {_named(omissions)}. {scope}")
    facts = {"uncosted.ops": float(_total(omissions))}
    if largest := _largest(omissions):
        facts["uncosted.largest"] = largest
        facts["uncosted.bytes"] = sum(omission.total * omission.largest_bytes for omission in omissions)
    for subject in subjects:
        subject.metrics.update(facts)


def refuse(stream: InputStream, omissions: list[Omission]) -> NoReturn:
    """Fails on a file in which no op could be measured."""
    if unreadable := next((omission for omission in omissions if omission.reason), None):
        stream.fail(f"cannot read this op: {unreadable.reason}", unreadable.line)
    known = "attention in torch, IREE or tm_tensor, and matmuls in torch, ONNX, linalg, TOSA, TTIR or StableHLO"
    held = f". Not understood: {_named(omissions)}" if omissions else ""
    stream.fail(f"MLIR with no op that Stalltree knows, up to this last line. It reads {known}{held}")


def refuse_bytecode(stream: InputStream, context: ReadContext) -> NoReturn:
    stream.fail("MLIR bytecode is not read. Print it as text with its compiler's tool, such as `iree-opt FILE`", line=0)


def _named(omissions: list[Omission]) -> str:
    """Returns each kind of op with its count: first those known to be costly, and then those on the largest tensors."""
    kinds = defaultdict(list)
    for omission in omissions:
        kinds[omission.title, omission.reason].append(omission)
    ranked = sorted(
        kinds.values(), key=lambda same: (not same[0].is_costly, -_largest(same), -_total(same), same[0].title)
    )
    names = ", ".join(map(_described, ranked[:_MOST_NAMED]))
    others = [omission for same in ranked[_MOST_NAMED:] for omission in same]
    return f"{names} and {_total(others):,} more" if others else names


def _described(same: list[Omission]) -> str:
    first = same[0]
    details = [f"line {first.line}: {first.reason}"] if first.reason else []
    if any(omission.is_assumed for omission in same):
        details.append("count assumed")
    if not first.reason and (largest := _largest(same)):
        details.append(f"tensors of up to {figure(largest, 'bytes')}")
    text = f"{_total(same):,} x {shorten(first.title, 80)}"
    return f"{text} ({'; '.join(details)})" if details else text


def _largest(omissions: list[Omission]) -> float:
    return max(omission.largest_bytes for omission in omissions)


def _total(omissions: list[Omission]) -> int:
    return sum(omission.total for omission in omissions)
