"""Records the chip that is assumed for an op, so that the headline can say so."""

from collections.abc import Iterable
from functools import cache

from stalltree.readers.context import ReadContext
from stalltree.readers.workload import KIND
from stalltree.v1 import Subject


def mark_assumed_chip(subjects: Iterable[Subject], context: ReadContext) -> None:
    if context.hardware.ByteSize():
        return

    @cache
    def assumed_for(device: str) -> str:
        chip, assumption = context.choose_chip(KIND, {"device": device} if device else {}, context.hardware)
        return chip.title if chip and assumption else ""

    for subject in subjects:
        if title := assumed_for(subject.labels.get("device", "")):
            subject.labels["assumed.chip"] = title
