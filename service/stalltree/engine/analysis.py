"""A subject's diagnosis, with the further values that a summary or a diff needs."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from stalltree.figures import MEASURED
from stalltree.v1 import Diagnosis

if TYPE_CHECKING:  # A client sorts by `cost_order`, and must not load the evaluator for that.
    from stalltree.engine.gate_facts import GateFacts

STEP = "step"  # The `per` under which a kind compares its steps.


class Period(NamedTuple):
    """A repeating stretch of time by which a kind is compared, such as a step."""

    noun: str
    times: float  # How many periods the subject holds.
    time_ns: float  # The mean period.
    parts: dict[tuple[str, str], float]  # By name and label.
    parts_basis: str
    alike: tuple[float | None, ...] = ()  # The values in which two comparable periods must about agree.

    def is_like(self, other: "Period", tolerance: float) -> bool:
        pairs = zip(self.alike, other.alike, strict=False)
        return self.noun == other.noun and all(a and b and math.isclose(a, b, rel_tol=tolerance) for a, b in pairs)


@dataclass(eq=False, slots=True)
class Analysis:
    diagnosis: Diagnosis
    gain_time_ns: float  # The time of all repeats that a gain is a share of, or 0 if unknown.
    under: str  # The branch of the parent's tree that holds this subject's time.
    file: str  # The input that the subject came from, where there were several inputs.
    rules_removing_work: frozenset[str]
    thresholds: Mapping[str, float | str]
    gate: "GateFacts"
    summary: str  # The summary's sentence on this subject, used if the subject holds all others.
    rest: str  # A diff's label for the time outside the root of the tree.
    periods: tuple[Period, ...]
    size: float | None  # The work of one launch, such as its threads.
    blind_spots: Mapping[str, float]  # By label: the amount of each thing that a diff cannot compare.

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

    def threshold(self, name: str) -> float:
        return float(self.thresholds[name])

    def period(self, noun: str) -> Period | None:
        return next((period for period in self.periods if period.noun == noun), None)

    def forget_tree(self) -> None:
        """Frees all that a summary does not read of a subject whose tree is not drawn."""
        kept = ("subject", "findings", "plan", "time_ns", "time_basis", "time_is", "run", "notices", "hardware_title")
        self.diagnosis = Diagnosis(**{name: getattr(self.diagnosis, name) for name in kept})


def cost_order(diagnosis: Diagnosis) -> tuple[bool, float]:
    """Returns a sort key that puts runs first, and then the costliest subjects."""
    return not diagnosis.run, -diagnosis.time_ns


def lacks_facts(analyses: Iterable[Analysis]) -> bool:
    """Tells whether some rule could not be judged for one of these subjects."""
    return any(notice.code == "missing_facts" for each in analyses for notice in each.diagnosis.notices)
