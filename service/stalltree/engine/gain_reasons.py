"""Tells a rule's author why a fix has no gain, or no larger one. Only `explain` and failing cases ask."""

from collections.abc import Iterable, Iterator

from stalltree.engine.absent_inputs import AbsentInputs
from stalltree.engine.evaluation import Evaluation
from stalltree.engine.gains import ACHIEVED, OVERLAP, Gain, NoEstimate
from stalltree.figures import figure, listed
from stalltree.knowledge.language.expression import parse
from stalltree.knowledge.packs.model import Condition, Fix
from stalltree.knowledge.packs.pack import Pack
from stalltree.knowledge.packs.rules import Suggestion

_ROUNDING = 1e-9


def why_no_gain(evaluation: Evaluation, rule: Suggestion) -> str:
    """Returns why a suggestion promises no gain, or an empty string if it would promise one."""
    if rule.fix is None:
        return "the rule has no `after`"
    if isinstance(estimate := evaluation.model.gain(rule.fix, evaluation.scope), NoEstimate):
        return estimate.reason
    first = sorted(rule.tried_after & evaluation.match.worthwhile_causes)
    return f"not promised until {listed(first)} is fixed" if first else ""


def absent_facts(evaluation: Evaluation, conditions: Iterable[Condition], fix: Fix | None) -> list[str]:
    """Returns the facts to add so that the conditions are known, and so that the fix has an estimate."""
    pack, limits, absent = evaluation.pack, evaluation.pack.kind.limits, AbsentInputs(evaluation)
    facts = absent.of(*(condition.expression for condition in conditions))
    if fix is None or fix.speedup:
        return sorted(facts | absent.of(*fix.expressions) if fix else facts)
    facts |= absent.of(limits.floor, *(condition.expression for condition in limits.when))
    # One relieved load or wait must be known, and each that is known before the fix must be known after it.
    lacks = {name: absent.of(parse(name)) for name in _relieved(pack, fix)}
    further = {name: lacks[name] - facts for name in lacks if lacks[name] or evaluation.scope.number(name) is not None}
    facts |= min(further.values(), key=len, default=set())
    inputs = pack.with_inputs([*limits.floor.names, *(name for name in further if further[name] <= facts)])
    return sorted(facts | absent.of(*(expression for name, expression in fix.after.items() if name in inputs)))


def caps_on_gain(evaluation: Evaluation, gain: Gain, wanted: float = 1.0) -> Iterator[tuple[float, str]]:
    """Yields each term that holds a gain where it is, or below `wanted`: the most that it allows, and the reason."""
    terms, limits = gain.outcome.terms, evaluation.pack.kind.limits
    overlap = evaluation.scope.number(OVERLAP) or 0.0
    efficiency = terms.efficiency_after(overlap)
    times = [(1 - terms.saved, _saving_reason(evaluation, gain)), (terms.floor, _floor_reason(evaluation, gain))]
    needs = evaluation.model.loads(gain.outcome.after).needs
    for unit in (unit for unit in limits.units if unit.name in needs):
        reason = f"{unit.name} is still busy ({_change(evaluation, gain, unit.load)})"
        if efficiency < 1:
            reason += f", and the units overlap no better than now ({figure(efficiency, 'fraction')}) as no wait falls"
        times.append((needs[unit.name] / efficiency, f"{reason}. For more, `after` must lower {unit.load}"))
    least = min(terms.time(overlap), 1 / max(1.0, wanted)) - _ROUNDING
    yield from ((1 / min(1.0, time), reason) for time, reason in times if time >= least and time > 0)
    if (achieved := evaluation.scope.number(ACHIEVED) or 0.0) < 1:
        yield gain.speedup, f"{ACHIEVED} counts only {figure(achieved, 'fraction')} of the saving"


def _saving_reason(evaluation: Evaluation, gain: Gain) -> str:
    relieved, saved = _relieved(evaluation.pack, gain.fix), gain.outcome.terms.saved
    known = [name for name in relieved if evaluation.scope.number(name) is not None]
    changes = "; ".join(_change(evaluation, gain, name) for name in (known if saved > 0 else relieved))
    if saved > 0:
        return f"the fix removes {figure(saved, 'fraction')} of the time ({changes})"
    others = [name for name in evaluation.pack.kind.limits.loads_and_waits if evaluation.scope.number(name)]
    remedy = f"`after` must lower one of {', '.join(others)}" if others else "All loads and waits are 0 or unknown"
    return f"no load or wait falls ({changes}). {remedy}"


def _floor_reason(evaluation: Evaluation, gain: Gain) -> str:
    pack, limits, floor = evaluation.pack, evaluation.pack.kind.limits, gain.outcome.terms.floor
    share = figure(floor, "fraction")
    if floor > (limits.floor.number(gain.outcome.after) or 0.0):
        return f"{share} of the time lies outside the regions that hold the rule's `sites`"
    lowerable = [name for name in limits.floor.names if name in pack.labels and name not in limits.elapsed]
    remedy = f". If the fix shortens that time too, `after` must also lower {' or '.join(lowerable)}"
    return f"the floor `{limits.floor.text}` is {share} of the time{remedy if lowerable else ''}"


def _relieved(pack: Pack, fix: Fix) -> list[str]:
    """Returns the loads and waits that `after` sets, or that are derived from a value which it sets."""
    return [name for name in pack.kind.limits.loads_and_waits if not pack.with_inputs([name]).isdisjoint(fix.after)]


def _change(evaluation: Evaluation, gain: Gain, name: str) -> str:
    before, after = (scope.number(name) for scope in (evaluation.scope, gain.outcome.after))
    if before is None:
        return f"{name} is unknown"
    if before == after:
        return f"{name} stays at {figure(before, 'fraction')}"
    return f"{name} goes from {figure(before, 'fraction')} to {figure(after, 'fraction')}"
