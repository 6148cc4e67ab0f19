"""Works out what a fix gains, how far that could be off, and the state that it leaves."""

from typing import NamedTuple

from stalltree.engine.conditions import holds
from stalltree.engine.derivation import Derivation, Derivations, State
from stalltree.engine.sites import regions_holding
from stalltree.engine.time_formula import Terms, loads_of, share_of, terms_of
from stalltree.figures import listed
from stalltree.knowledge.language.operations import Value
from stalltree.knowledge.language.scope import Scope, number_in
from stalltree.knowledge.packs.model import Assumption, Fix, Pack

# Every gain rests on these two assumptions, which the common rules declare.
ACHIEVED, OVERLAP = "fix.achieved", "fix.overlap"

# Less time than this is a rounding error, or a fix that claims to remove everything.
LEAST_TIME = 1e-6


class Outcome(NamedTuple):
    """A fix with one value for each assumption."""

    terms: Terms
    changes: dict[str, Value]
    after: Scope  # Its loads are still shares of the time before the fix.


class Gain(NamedTuple):
    """A fix with the likely value of each assumption."""

    fix: Fix
    outcome: Outcome
    speedup: float

    @property
    def saving(self) -> float:
        return 1 - 1 / self.speedup


class NoEstimate(NamedTuple):
    reason: str


class Range(NamedTuple):
    low: float
    high: float
    # Of a gain: the assumptions that it rests on, besides the two that every gain does.
    assumptions: tuple[Assumption, ...] = ()


class _Wiring(NamedTuple):
    """How one fix is connected to the other values of its pack."""

    assumptions: tuple[Assumption, ...]
    from_assumptions: Derivation
    to_loads: Derivation
    stale: frozenset[str]
    relieved: tuple[str, ...]  # The loads and waits that it can change.


class GainModel:
    def __init__(self, pack: Pack) -> None:
        self._pack, self._limits = pack, pack.kind.limits
        self.derivations = Derivations(pack)
        self._wirings: dict[Fix, _Wiring] = {}

    def gain(self, fix: Fix, scope: Scope) -> Gain | NoEstimate:
        outcome = self._outcome(fix, scope)
        if isinstance(outcome, NoEstimate):
            return outcome
        return Gain(fix, outcome, _speedup(outcome.terms, scope.number(ACHIEVED), scope.number(OVERLAP)))

    def range(self, gain: Gain, state: State) -> Range:
        extremes, moving = self._extremes(gain, state)
        cases = [gain.outcome.terms, *extremes]
        achieved, overlap = (self._range_of(name, state.scope) for name in (ACHIEVED, OVERLAP))
        return Range(
            min(gain.speedup, *(_speedup(terms, achieved.low, overlap.low) for terms in cases)),
            max(gain.speedup, *(_speedup(terms, achieved.high, overlap.high) for terms in cases)),
            tuple(moving),
        )

    def busy_after(self, gain: Gain) -> float | None:
        """Returns the share of peak at which the limiting unit runs, once the subject takes less time."""
        for unit in self._limits.units:
            if unit.name == gain.outcome.terms.limiting_unit:
                return (share_of(unit.load, gain.outcome.after) or 0.0) * gain.speedup
        return None

    def state_after(self, gain: Gain, state: State) -> State:
        """Returns the subject as a profile would show it after the fix: shorter, and so with higher shares."""
        limits, after, changes = self._limits, gain.outcome.after, dict(gain.outcome.changes)
        waits = [wait for wait in limits.waits if wait in changes or wait not in limits.proportional_waits]
        for name in (*(unit.load for unit in limits.units), *waits, *limits.rates):
            if (share := share_of(name, after)) is not None:
                changes[name] = share * gain.speedup
        for name in limits.elapsed:
            if name not in changes and (elapsed := after.number(name)) is not None:
                changes[name] = elapsed / gain.speedup
        stated = (state.stated - self._wiring(gain.fix).stale).union(changes)
        return State(self.derivations.everything.run(state.scope, changes, stated), stated)

    def _outcome(self, fix: Fix, scope: Scope) -> Outcome | NoEstimate:
        if fix.speedup:
            if (stated := fix.speedup.number(scope)) is None:
                return NoEstimate(f"`{fix.speedup.text}` is unknown")
            return Outcome(Terms(1 - 1 / max(1.0, stated), removes_work=True), {}, scope)
        limits, wiring = self._limits, self._wiring(fix)
        for condition in limits.when:
            if not holds([condition], scope):
                return NoEstimate(f"the kind estimates gains only where `{condition.expression.text}`")
        if all(scope.number(name) is None for name in wiring.relieved):
            return NoEstimate(f"nothing that the fix relieves is known: {listed(wiring.relieved)}")
        changes = {name: expression.evaluate(scope) for name, expression in fix.after.items()}
        after = wiring.to_loads.run(scope, changes, kept=limits.elapsed)
        loads_before, loads_after = loads_of(limits, scope), loads_of(limits, after)
        # A unit whose load is lost could be the next limit, and a wait that is lost could be the gain.
        lost = [unit for unit in loads_before.needs if unit not in loads_after.needs]
        lost += [name for name, value in changes.items() if value is None and loads_before.waits.get(name)]
        if lost:
            return NoEstimate(f"known now, but not after the fix: {listed(lost)}")
        if (floor := limits.floor.number(after)) is None:
            return NoEstimate(f"the floor `{limits.floor.text}` is unknown")
        terms = terms_of(loads_before, loads_after, max(floor, 1 - self._reach(fix, scope)))
        return Outcome(terms, changes, after)

    def _reach(self, fix: Fix, scope: Scope) -> float:
        """Returns the share of the time that lies in the regions in which the fix is made."""
        shares = [number_in(region, self._pack.kind.regions.reach) for region in regions_holding(scope, fix.sites)]
        return sum(1.0 if share is None else share for share in shares) if shares else 1.0

    def _extremes(self, gain: Gain, state: State) -> tuple[list[Terms], list[Assumption]]:
        """Returns the fix with each assumption at each of its ends, then with all at their better and worse ends.

        Beside those, it returns the assumptions that change anything. One in a branch that is not taken does not.
        """
        fix, wiring = gain.fix, self._wiring(gain.fix)
        cases: list[Terms] = []
        moving: list[Assumption] = []
        best: dict[str, float] = {}
        worst: dict[str, float] = {}

        def attempt(values: dict[str, float]) -> float:
            outcome = self._outcome(fix, wiring.from_assumptions.run(state.scope, values, state.stated))
            if isinstance(outcome, NoEstimate):
                return 0.0
            cases.append(outcome.terms)
            # Unlike the time, this moves with an assumption even while another term is the limit.
            return outcome.terms.saved - outcome.terms.largest_need - outcome.terms.floor

        for assumption in wiring.assumptions:
            name, low, high, tried = assumption.name, assumption.low, assumption.high, len(cases)
            best[name], worst[name] = (low, high) if attempt({name: low}) > attempt({name: high}) else (high, low)
            if low == high or cases[tried:] != [gain.outcome.terms] * 2:
                moving.append(assumption)
        if len(wiring.assumptions) > 1:
            attempt(best)
            attempt(worst)
        return cases, moving

    def _range_of(self, name: str, scope: Scope) -> Range:
        if assumption := self._pack.assumptions.get(name):
            return Range(assumption.low, assumption.high)
        value = scope.number(name) or 0.0  # A pack has replaced it with one number.
        return Range(value, value)

    def _wiring(self, fix: Fix) -> _Wiring:
        if fix not in self._wirings:
            limits, derivations = self._limits, self.derivations
            read = [name for expression in fix.expressions for name in expression.names]
            names = (self._pack.with_inputs(read) & self._pack.assumptions.keys()) - {ACHIEVED, OVERLAP}
            stale = derivations.resting_on(fix.after)
            relievable = {unit.load: {unit.load, *unit.reach.names} for unit in limits.units}
            relievable |= {wait: {wait} for wait in limits.waits}
            self._wirings[fix] = _Wiring(
                assumptions=tuple(self._pack.assumptions[name] for name in sorted(names)),
                from_assumptions=derivations.between(names, read),
                to_loads=derivations.between(fix.after, limits.names),
                stale=stale,
                relieved=tuple(load for load, inputs in relievable.items() if inputs & stale.union(fix.after)),
            )
        return self._wirings[fix]


def _speedup(terms: Terms, achieved: float | None, overlap_gained: float | None) -> float:
    saving = (1 - terms.time(overlap_gained or 0.0)) * (achieved or 0.0)
    return 1 / max(1 - saving, LEAST_TIME)
