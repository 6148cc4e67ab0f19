"""Picks the subjects that `--select` asks for, and leaves out those that `--exclude` names."""

from stalltree.errors import InputError, did_you_mean
from stalltree.figures import figure, listed, shorten
from stalltree.readers.context import ReadContext
from stalltree.v1 import Subject


def selected(subjects: list[Subject], select: str) -> list[Subject]:
    """Returns the subjects that `select` names. A subject whose parent is not selected loses its `parent`."""
    if not select:
        return subjects
    found = _named(subjects, select)
    if not found:
        raise InputError(_nothing_is(select, subjects))
    kept = {subject.id for subject in found}
    for subject in found:
        if subject.parent not in kept:
            subject.ClearField("parent")
    return found


def without_excluded(subjects: list[Subject], context: ReadContext) -> list[Subject]:
    """Drops the subjects that --exclude names, with their children, and notes the time that is left out.

    A name that matches nothing is no error, since it may be meant for the other side of a diff.
    """
    gone: set[str] = set()
    for name in context.exclude:
        found = _named(subjects, name) if name else []
        gone.update(subject.id for subject in found)
        if not found and name not in context.excluded:
            context.note("skipped", f"Not excluded: {_nothing_is(name, subjects)}.")
    if not gone:
        return subjects
    context.excluded.update(text for subject in subjects if subject.id in gone for text in (subject.id, subject.name))
    while parts := {subject.id for subject in subjects if subject.parent in gone} - gone:
        gone |= parts
    if len(gone) == len(subjects):
        raise InputError("--exclude leaves nothing to diagnose")
    outermost = [subject for subject in subjects if subject.id in gone and subject.parent not in gone]
    time = sum(subject.total_ns or subject.duration_ns * (subject.count or 1) for subject in outermost)
    names = listed(list(dict.fromkeys(subject.name or subject.id for subject in outermost)), 4)
    taking = f", taking {figure(time, 'ns')}" if time else ""
    still = " The time of the run that holds them is as measured." if any(each.parent for each in outermost) else ""
    context.note("skipped", f"Left out, as asked: {names}{taking}.{still}")
    return [subject for subject in subjects if subject.id not in gone]


def _named(subjects: list[Subject], text: str) -> list[Subject]:
    """Returns the subject whose id is the text, or else whose name is the text, or else whose name contains it."""
    return (
        [subject for subject in subjects if subject.id == text]
        or [subject for subject in subjects if subject.name == text]
        or [subject for subject in subjects if text.lower() in subject.name.lower() and not text.isdigit()]
    )


def _nothing_is(text: str, subjects: list[Subject]) -> str:
    hint = did_you_mean(text, {subject.name for subject in subjects})
    known = listed([f"{subject.id} ({shorten(subject.name, 40)})" for subject in subjects], 4)
    return f"nothing has the id or name '{text}'{hint}; the input has {known}"
