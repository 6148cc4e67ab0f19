"""Picks the subjects that `--select` asks for."""

from stalltree.errors import InputError, did_you_mean
from stalltree.figures import listed, shorten
from stalltree.v1 import Subject


def selected(subjects: list[Subject], select: str) -> list[Subject]:
    """Returns the subject with that id, or else those with that name, or else those whose name holds it.

    A subject whose parent is left out no longer names it.
    """
    if not select:
        return subjects
    found = (
        [subject for subject in subjects if subject.id == select]
        or [subject for subject in subjects if subject.name == select]
        or [subject for subject in subjects if select.lower() in subject.name.lower() and not select.isdigit()]
    )
    if not found:
        hint = did_you_mean(select, {subject.name for subject in subjects})
        known = listed([f"{subject.id} ({shorten(subject.name, 40)})" for subject in subjects], 4)
        raise InputError(f"nothing has the id or name '{select}'{hint}; the input has {known}")
    kept = {subject.id for subject in found}
    for subject in found:
        if subject.parent not in kept:
            subject.ClearField("parent")
    return found
