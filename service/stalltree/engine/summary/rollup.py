"""Rolls the subjects' findings up into one finding per rule, ranked by the share of the whole input at stake."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from stalltree.engine.analysis import Analysis
from stalltree.engine.findings import ranked
from stalltree.engine.summary.hierarchy import Hierarchy
from stalltree.figures import weakest
from stalltree.v1 import Finding

SPEEDUPS = ("speedup", "speedup_low", "speedup_high")


class _Occurrence(NamedTuple):
    analysis: Analysis
    finding: Finding
    share: float  # The subject's share of the whole.

    @property
    def stake(self) -> float:
        return self.finding.stake * self.share


def rolled_up(hierarchy: Hierarchy) -> list[Finding]:
    by_rule: dict[str, list[_Occurrence]] = defaultdict(list)
    for analysis in hierarchy.by_cost:
        share = hierarchy.weights[analysis] / hierarchy.total_weight
        for finding in analysis.diagnosis.findings:
            by_rule[finding.rule].append(_Occurrence(analysis, finding, share))
    findings = ranked(_merged(occurrences, hierarchy) for occurrences in by_rule.values())
    # A finding that is minor in every subject can add up to the largest stake, but must not come first.
    return sorted(findings, key=lambda finding: finding.minor)


def _merged(occurrences: list[_Occurrence], hierarchy: Hierarchy) -> Finding:
    """Returns the finding in the words of the subject where the most is at stake."""
    occurrences = [each for each in occurrences if not each.finding.minor] or occurrences
    occurrences = sorted(_counted_once(occurrences, hierarchy), key=lambda each: -each.stake)
    first = occurrences[0]
    rolled = Finding(subject_ids=[each.analysis.id for each in occurrences])
    rolled.MergeFrom(first.finding)
    rolled.subject_name = hierarchy.name_in_whole(first.analysis)
    rolled.stake = sum(each.stake for each in occurrences)
    # A caveat on a subject without a time, such as a failed launch, is not known to be small.
    is_untimed_caveat = first.finding.stake == 1 and not first.share
    rolled.minor = (rolled.stake < hierarchy.minor_stake and not is_untimed_caveat) or first.finding.minor
    if hierarchy.is_timed and all(each.finding.HasField("speedup") for each in occurrences):
        _sum_gains(occurrences, rolled)
        _write_saving(rolled, hierarchy)
    else:
        for field in (*SPEEDUPS, "then", "then_busy", "basis", "assumptions"):
            rolled.ClearField(field)
    return rolled


def _counted_once(occurrences: Sequence[_Occurrence], hierarchy: Hierarchy) -> list[_Occurrence]:
    """Where a rule fired for a subject and for its parts, keeps whichever of the two has more at stake."""
    found = {each.analysis: each for each in occurrences}

    def best_of(analysis: Analysis) -> list[_Occurrence]:
        in_parts = [each for part in hierarchy.parts(analysis) for each in best_of(part)]
        own = found.get(analysis)
        return [own] if own and own.stake >= sum(each.stake for each in in_parts) else in_parts

    outermost = [analysis for analysis in found if found.keys().isdisjoint(hierarchy.ancestors(analysis))]
    return [each for analysis in outermost for each in best_of(analysis)]


def _sum_gains(occurrences: Sequence[_Occurrence], rolled: Finding) -> None:
    for field in SPEEDUPS:
        saved = sum(each.share * (1 - 1 / getattr(each.finding, field)) for each in occurrences)
        setattr(rolled, field, 1 / (1 - saved))
    rolled.basis = weakest(each.finding.basis for each in occurrences)


def _write_saving(rolled: Finding, hierarchy: Hierarchy) -> None:
    saved = 1 - 1 / rolled.speedup
    rolled.saving_ns = saved * hierarchy.total_weight
    period = next((each for each in hierarchy.tops[0].periods if each.time_ns), None)
    if period and len(hierarchy.tops) == 1:
        rolled.per, rolled.saving_per_ns = period.noun, saved * period.time_ns
