"""Finds the times that grew by more than a gate allows, and sorts them by whether chance explains the growth."""

import math
from collections.abc import Iterator, Sequence

from stalltree.engine.analysis import Analysis
from stalltree.engine.diff.change_text import launches_became, name_of, time_span, total_change
from stalltree.engine.diff.pairing import Pair
from stalltree.engine.diff.run_pair import RunPair
from stalltree.engine.diff.spread import Timing, TimingChange, summed, timing_of
from stalltree.engine.diff.what_changed import largest_changes
from stalltree.engine.diff.work_changes import work_of
from stalltree.v1 import DiffResponse


class Growth:
    """Each public list holds sentences. All but `slower_launches` are fields of `GateReasons`."""

    def __init__(self, response: DiffResponse, runs: RunPair) -> None:
        self._response, self._runs, self._tolerances, after = response, runs, runs.tolerances, runs.after
        self._least_ns = runs.tolerances["gate.least_share"] * max(map(after.time_of, after.hierarchy.by_cost))
        self.slowdowns: list[str] = []
        self.inconclusive: list[str] = []
        self.within_spread: list[str] = []
        self._judge_total()
        self._judge_subjects()
        timed = [pair for pair in runs.pairs if pair.is_timed and not pair.after.is_run]
        # A time per step does not depend on the length of the profile.
        unstepped = [pair for pair in timed if not after.is_in_period(pair.after)]
        fewer = [pair for pair in unstepped if pair.after.count < pair.before.count and not self._is_rebatched(pair)]
        if len(fewer) > len(unstepped) * runs.tolerances["gate.majority"]:
            # The second profile may only be shorter, which must not hide slower launches.
            self.slowdowns += self._slower_launches(fewer)
        # Lost records and a longer profile change totals and gaps, but not how long each launch takes.
        self.slower_launches = list(self._slower_launches([pair for pair in timed if not self._is_rebatched(pair)]))

    def _judge_total(self) -> None:
        runs, basis, per = self._runs, self._response.time_basis, self._response.per
        causes = largest_changes(self._response, runs)
        was, now = (summed([timing_of(each, run) for each in run.outermost], run.total_ns) for run in runs.both)
        total = TimingChange(was, now, runs.tolerances)
        if total.exceeds_gate():
            text = f"The whole, {time_span(was.time_ns, now.time_ns, basis, per)}"
            self._record(text, total, is_harmless=total.is_usual_noise(), causes=causes)
        elif total.is_masked_by_outliers():
            medians = time_span(was.median_ns, now.median_ns, basis, per)
            self.inconclusive.append(
                f"By the median of its {was.sample_noun}, the whole grew from {medians}. A few slow {was.sample_noun} "
                f"of the first run hide that from the mean. Record more {was.sample_noun}, or steadier ones."
            )
        # The gaps between the ops can dwarf the ops, and would hide a new op.
        was, now = (summed([timing_of(op, run) for op in run.hierarchy.members], run.members_ns) for run in runs.both)
        if was.time_ns and runs.after.has_run_subject and not self.slowdowns and not self.inconclusive:
            text = f"The parts of the run together, {time_span(was.time_ns, now.time_ns, basis, per)}"
            self._judge_part(text, TimingChange(was, now, runs.tolerances), causes)

    def _judge_subjects(self) -> None:
        response, (before, after) = self._response, self._runs.both
        by_id, already_said = {pair.after.id: pair for pair in self._runs.pairs}, " ".join(self.slowdowns)
        for comparison in response.comparisons:
            pair = by_id[comparison.after.id]
            was, now = timing_of(pair.before, before), timing_of(pair.after, after)
            is_the_total = (was.time_ns, now.time_ns) == (response.before_ns, response.after_ns)
            if not comparison.HasField("speedup") or now.time_ns <= self._least_ns:
                continue
            if is_the_total and comparison.before.count == comparison.after.count:
                continue
            # A kernel below an op has no time per step. An op that ran only in the baseline's warm-up counts as new.
            if (after.is_in_period(pair.after) and not pair.after.period(response.per)) or not was.time_ns:
                continue
            text = total_change(comparison, response.per)
            if now.time_ns > was.time_ns * self._tolerances.allowed and text not in already_said:
                now = now._replace(time_ns=now.time_ns - self._fused_into(pair))
                self._judge_part(text, TimingChange(was, now, self._tolerances), pair=pair)

    def _judge_part(self, text: str, change: TimingChange, causes: str = "", pair: Pair | None = None) -> None:
        """Judges one subject, or without `pair` the sum of a run's ops."""
        tolerances, (before, after) = self._tolerances, self._runs.both
        added_ns = change.now.time_ns - change.was.time_ns
        is_small = added_ns <= (tolerances.allowed - 1) * after.total_ns
        is_tiny = added_ns < tolerances["gate.least_share"] * after.total_ns
        # A fix that speeds up the run can cost one op a little, as more loader workers slow the copies.
        has_run_gained = after.has_run_subject and after.total_ns * tolerances.allowed < before.total_ns
        if not change.exceeds_gate() or (has_run_gained and is_small):
            return
        if pair and pair.after.count > pair.before.count * tolerances.allowed and not after.is_in_period(pair.after):
            self.slowdowns.append(f"{text}.")  # Extra launches are no matter of chance.
        elif pair and after.is_per_step and is_tiny and change.is_barely_over():
            self.within_spread.append(f"{text}: an op drifts by that much within one trace.")
        else:
            is_usual = change.is_usual_noise() or (is_small and (change.is_near() or change.is_typical()))
            self._record(text, change, is_harmless=has_run_gained or is_tiny or is_usual, causes=causes)

    def _record(self, text: str, change: TimingChange, *, is_harmless: bool, causes: str) -> None:
        if change.is_significant():
            self.slowdowns.append(f"{text}. {causes}".strip())
            return
        wider = max(change.was, change.now, key=lambda timing: timing.deviation_ns)
        spread = f"the spread between {wider.sample_noun} (standard deviation {wider.deviation_ns / wider.time_ns:.0%})"
        if is_harmless:
            self.within_spread.append(f"{text}: the change lies within {spread}.")
        else:
            self.inconclusive.append(
                f"{text}: the change is more than the gate allows, but lies within {spread}. "
                f"Record more {wider.sample_noun}, or steadier ones."
            )

    def _fused_into(self, pair: Pair) -> float:
        """Returns the time that a fusion moved into an op: that of its new kernels, up to that of the vanished ops."""
        if not pair.after.gate.kernels:
            return 0.0
        had = {work.kernel for work in work_of(pair.before, self._runs.before)}
        new_ns = sum(work.time_ns for work in work_of(pair.after, self._runs.after) if work.kernel not in had)
        return min(new_ns, math.fsum(subject.time_ns for subject in self._response.only_before))

    def _slower_launches(self, pairs: Sequence[Pair]) -> Iterator[str]:
        for old, new in pairs:
            change = TimingChange(_mean_launch(old), _mean_launch(new), self._tolerances)
            if change.exceeds_gate() and change.is_significant() and new.diagnosis.time_ns >= self._least_ns:
                times = time_span(old.mean_ns, new.mean_ns, new.diagnosis.time_basis)
                launches = f", as {launches_became(old.count, new.count)}" if old.count != new.count else ""
                yield f"The mean launch of {name_of(new.diagnosis.subject)}, {times}{launches}."

    def _is_rebatched(self, pair: Pair) -> bool:
        """Tells whether the same work was cut into another number of launches."""
        old, new = pair
        was, now = ((each.size or each.gate.computed or 0) * each.count for each in pair)
        is_recut = (old.size, old.gate.computed) != (new.size, new.gate.computed) and old.count != new.count
        return is_recut and was > 0 and math.isclose(was, now, rel_tol=self._tolerances["gate.same_work"])


def _mean_launch(analysis: Analysis) -> Timing:
    mean, spread = analysis.mean_ns, analysis.gate.between_launches
    return Timing(mean, mean, mean, spread.deviation_ns, analysis.count) if spread else Timing(mean, mean, mean)
