"""Weighs the growth of a time against the spread between the steps or launches behind that time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from stalltree.engine.analysis import Analysis
from stalltree.engine.diff.run_pair import TimedRun
from stalltree.engine.diff.tolerances import Tolerances


class Timing(NamedTuple):
    """A time, and what the time would be if every sample equalled the median sample, or the fastest sample."""

    time_ns: float
    median_ns: float
    fastest_ns: float
    deviation_ns: float = 0.0
    samples: float = 1  # With one sample, the spread is unknown.
    sample_noun: str = ""


def timing_of(analysis: Analysis, run: TimedRun) -> Timing:
    time, period = run.time_of(analysis), analysis.period(run.per)
    is_stepped = period is not None and (run.is_per_step or period.times > 1)
    if period and is_stepped:
        spread, samples, scale, noun = analysis.gate.between_steps, period.times, 1.0, f"{period.noun}s"
    else:
        spread, samples, noun = analysis.gate.between_launches, analysis.count, "launches"
        scale = time / analysis.mean_ns if analysis.is_timed else 0.0
    if spread and samples > 1:
        median, fastest = (time if each is None else each * scale for each in (spread.median_ns, spread.fastest_ns))
        return Timing(time, median, fastest, spread.deviation_ns * scale, samples, noun)
    parts = run.hierarchy.parts(analysis) if analysis.is_run and not is_stepped else ()
    return summed([timing_of(part, run) for part in parts], time)


def summed(parts: Sequence[Timing], time_ns: float) -> Timing:
    """Returns the timing of a whole that holds these parts. The time outside the parts counts as constant."""
    if not (varying := [part for part in parts if part.samples > 1]):
        return Timing(time_ns, time_ns, time_ns)
    errors = [part.deviation_ns / math.sqrt(part.samples) for part in varying]
    _, noisiest = max(zip(errors, varying, strict=True), key=lambda entry: entry[0])
    return Timing(
        time_ns,
        time_ns + math.fsum(part.median_ns - part.time_ns for part in varying),
        time_ns + math.fsum(part.fastest_ns - part.time_ns for part in varying),
        math.hypot(*errors) * math.sqrt(noisiest.samples),
        noisiest.samples,
        noisiest.sample_noun,
    )


class TimingChange(NamedTuple):
    """One time in both runs. docs/gate.md, "Noise", gives the tests."""

    was: Timing
    now: Timing
    tolerances: Tolerances

    def exceeds_gate(self) -> bool:
        return self.now.time_ns > self.was.time_ns * self.tolerances.allowed

    def is_barely_over(self) -> bool:
        return self.now.time_ns <= self.was.time_ns * (self.tolerances.allowed + self.tolerances["gate.stray_share"])

    def is_significant(self) -> bool:
        """Tells by Student's t-test whether the time grew. A run with one sample borrows the other run's spread."""
        was, now, tolerances = self
        samples = [min(each.samples, tolerances["gate.most_samples"]) for each in (was, now)]
        if (freedom := sum(samples) - 2) < 1:
            return now.time_ns > was.time_ns
        deviations = [
            own.deviation_ns if own.samples > 1 else tolerances["gate.lone_sample"] * other.deviation_ns
            for own, other in ((was, now), (now, was))
        ]
        error = math.hypot(*(each / math.sqrt(count) for each, count in zip(deviations, samples, strict=True)))
        return now.time_ns - was.time_ns > _t_quantile(tolerances["gate.sigmas"], freedom) * error

    def is_near(self) -> bool:
        """Tells whether the growth lies within the spread of the first run."""
        return self.now.time_ns - self.was.time_ns <= self.tolerances["gate.usual_deviations"] * self.was.deviation_ns

    def is_typical(self) -> bool:
        """Tells whether the median and the fastest sample both pass the gate, so that only outliers lift the mean."""
        return not any(self._median_and_fastest_exceed())

    def is_usual_noise(self) -> bool:
        return self.is_barely_over() and self.is_near() and self.is_typical()

    def is_masked_by_outliers(self) -> bool:
        """Tells whether the median and the fastest sample both fail the gate, and the mean has not clearly fallen."""
        was, now, tolerances = self
        has_grown = all(self._median_and_fastest_exceed()) and was.samples > 1 and now.samples > 1
        return has_grown and not TimingChange(now, was, tolerances).is_significant()

    def _median_and_fastest_exceed(self) -> tuple[bool, bool]:
        was, now, allowed = self.was, self.now, self.tolerances.allowed
        return now.median_ns > was.median_ns * allowed, now.fastest_ns > was.fastest_ns * allowed


def _t_quantile(sigmas: float, freedom: float) -> float:
    """Returns Student's t with the same tail probability as these sigmas, by Wallace's approximation (1959)."""
    exponent = (sigmas * (8 * freedom + 3) / (8 * freedom + 1)) ** 2 / freedom
    return math.sqrt(freedom * math.expm1(min(exponent, 700)))
