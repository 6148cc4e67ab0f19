"""A subject's diagnosis, with what a summary needs to know besides."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from stalltree.engine.gate_facts import GateFacts
from stalltree.figures import MEASURED
from stalltree.v1 import Diagnosis

_ALIKE = 0.2


class Period(NamedTuple):
    """The time that a kind wants compared, such as that of one step."""

    noun: str
    times: float  # How many of them the subject holds.
    time_ns: float  # The mean of them.
    parts: dict[tuple[str, str], float]  # By name and label.
    parts_basis: str
    alike: tuple[float | None, ...] = ()  # The values in which two periods must about agree.

    def is_like(self, other: "Period") -> bool:
        pairs = zip(self.alike, other.alike, strict=False)
        return self.noun == other.noun and all(a and b and math.isclose(a, b, rel_tol=_ALIKE) for a, b in pairs)


@dataclass(eq=False, slots=True)
class Analysis:
    diagnosis: Diagnosis
    # The time that its gains are shares of, over all repeats. It is 0 if unknown.
    gain_time_ns: float
    # The branch of its parent's tree that its time is part of.
    under: str
    # The input that it was read from, where there were several.
    file: str
    rules_removing_work: frozenset[str]
    gate: GateFacts
    # What a summary says of it, if it holds all other subjects.
    summary: str = ""
    # What a diff calls the time that the root of its tree leaves.
    rest: str = ""
    periods: tuple[Period, ...] = ()
    # The work that one launch is given.
    size: float | None = None
    # By label: the amounts of what a diff leaves out.
    blind_spots: Mapping[str, float] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.diagnosis.subject.id

    @property
    def is_run(self) -> bool:
        return self.diagnosis.run

    @property
    def kind(self) -> str:
        return self.diagnosis.subject.kind

    @property
    def name(self) -> str:
        return self.diagnosis.subject.name

    @property
    def is_timed(self) -> bool:
        return self.diagnosis.time_ns > 0

    @property
    def is_measured(self) -> bool:
        return self.diagnosis.time_basis == MEASURED

    @property
    def count(self) -> int:
        return self.diagnosis.subject.count

    @property
    def mean_ns(self) -> float:
        return self.diagnosis.time_ns / self.count

    def period(self, noun: str) -> Period | None:
        return next((period for period in self.periods if period.noun == noun), None)

    def forget_tree(self) -> None:
        """Keeps only what a summary reads of a subject that it does not draw."""
        kept = ("subject", "findings", "plan", "time_ns", "time_basis", "time_is", "run", "notices", "hardware_title")
        self.diagnosis = Diagnosis(**{name: getattr(self.diagnosis, name) for name in kept})


def cost_order(diagnosis: Diagnosis) -> tuple[bool, float]:
    """Returns a sort key that puts runs first, and then the costliest subjects."""
    return not diagnosis.run, -diagnosis.time_ns


def lacks_facts(analyses: Iterable[Analysis]) -> bool:
    """Tells whether some rule could not be judged for one of these subjects."""
    return any(notice.code == "missing_facts" for each in analyses for notice in each.diagnosis.notices)
