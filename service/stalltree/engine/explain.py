"""Shows why a rule fired or did not, from its conditions down to the counters."""

from collections.abc import Callable

from stalltree.engine.conditions import holds
from stalltree.engine.engine import Engine, reference
from stalltree.engine.evaluation import Evaluation
from stalltree.engine.gain_reasons import absent_facts, caps_on_gain, why_no_gain
from stalltree.engine.gains import Gain
from stalltree.errors import InputError, names_that_fit
from stalltree.figures import MODELLED, figure, listed
from stalltree.ids import UniqueIds
from stalltree.knowledge.language.expression import Expression
from stalltree.knowledge.packs.model import Fix
from stalltree.knowledge.packs.rules import Branch, Rule, Suggestion
from stalltree.v1 import ExplainRequest, ExplainResponse, Explanation, Step

# Protobuf parsers refuse messages nested much deeper.
_MAX_DEPTH = 40
_STATES = {True: "true", False: "false", None: "unknown"}


def explain(engine: Engine, request: ExplainRequest, check: Callable[[], None] = lambda: None) -> ExplainResponse:
    timed, ids = [], UniqueIds()
    for subject in request.facts.subjects:
        check()
        runner, id = engine.runner(subject.kind), ids.claim(subject.id)
        if rule := runner.pack.rules.get(request.rule):
            evaluation = runner.evaluate(subject, request.facts.hardware)
            explanation = Explanation(subject=reference(subject, evaluation))
            explanation.subject.id = id
            _Explainer(evaluation).rule(rule, explanation.rule, 0)
            timed.append((evaluation.number(runner.pack.kind.time) or 0.0, explanation))
    if not timed:
        kinds = sorted({subject.kind for subject in request.facts.subjects})
        known = [name for kind in kinds for name in engine.library.pack(kind).rules]
        hint = names_that_fit(request.rule, known, "`stalltree rules list`")
        raise InputError(f"no rule '{request.rule}' for {listed(kinds)}{hint}")
    explanations = [explanation for _, explanation in sorted(timed, key=lambda entry: -entry[0])]
    return ExplainResponse(rules_revision=engine.library.revision, engine=engine.name, explanations=explanations)


class _Explainer:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._pack, self._scope = evaluation, evaluation.pack, evaluation.scope
        # A value or rule is shown with its inputs where it first appears, and by name alone after that.
        self._unfolded: set[object] = set()

    def rule(self, rule: Rule, step: Step, depth: int) -> None:
        causes = self._explaining_causes(rule)
        winner = self._evaluation.match.overruled.get(rule.id)
        state = False if causes or winner else holds(rule.when, self._scope)
        step.text, step.origin, step.result = rule.id, rule.at.place, _STATES[state]
        if not self._is_new(rule, depth):
            return
        for condition in rule.when:
            result = _STATES[holds([condition], self._scope)]
            child = step.steps.add(text=condition.expression.text, result=result, origin=condition.at.place)
            self._inputs(condition.expression, child, depth + 2)
        if causes:
            step.steps.add(text=f"not explained by a worthwhile fix for {listed(causes)}", result="false")
        if winner:
            step.steps.add(text=f"not contradicted by {winner}", result="false")
        if depth == 0 and isinstance(rule, Suggestion) and rule.fix:
            self._fix(rule, rule.fix, step)
        if depth == 0 and isinstance(rule, Branch) and rule.value and not rule.each:
            self._figure("value", rule.value, rule.unit or "fraction", step)

    def _explaining_causes(self, rule: Rule) -> list[str]:
        causes = rule.explained_by if isinstance(rule, Suggestion) else frozenset()
        return sorted(causes & self._evaluation.match.worthwhile_causes)

    def _fix(self, rule: Suggestion, fix: Fix, step: Step) -> None:
        if fix.speedup:
            self._figure("speedup", fix.speedup, "factor", step)
            return
        gain = self._evaluation.model.gain(fix, self._scope)
        speedup = gain.speedup if isinstance(gain, Gain) else None
        step = step.steps.add(text="speedup", result=figure(speedup, "factor"))
        step.origin = why_no_gain(self._evaluation, rule)
        if isinstance(gain, Gain):
            terms = gain.outcome.terms
            for text, share in (
                ("of the time is the work or waiting that the fix removes", terms.saved),
                (f"of the time is still needed by {terms.limiting_unit or 'the units'}", terms.largest_need),
                ("is the efficiency with which the units overlap", terms.efficiency),
                ("of the time is beyond the reach of the fix", terms.floor),
            ):
                step.steps.add(text=text, result=figure(share, "fraction"))
            for most, reason in caps_on_gain(self._evaluation, gain):
                step.steps.add(text=f"at most, because {reason}", result=figure(most, "factor"))
        elif absent := absent_facts(self._evaluation, (), fix):
            step.steps.add(text=f"the input lacks {', '.join(absent)}", result="unknown")
        for name, expression in fix.after.items():
            unit = self._pack.units.get(name, "")
            result = figure(expression.evaluate(self._scope), unit)
            self._inputs(expression, step.steps.add(text=f"{name} after the fix: {expression.text}", result=result), 3)

    def _figure(self, key: str, expression: Expression, unit: str, step: Step) -> None:
        result = figure(self._evaluation.number(expression), unit)
        self._inputs(expression, step.steps.add(text=f"{key}: {expression.text}", result=result), 2)

    def _is_new(self, entry: object, depth: int) -> bool:
        new = entry not in self._unfolded and depth < _MAX_DEPTH
        self._unfolded.add(entry)
        return new

    def _inputs(self, expression: Expression, step: Step, depth: int) -> None:
        for name in expression.names:
            self._name(name, step.steps.add(text=name), depth)
        for name in expression.rules:
            if name in self._pack.rules:
                self.rule(self._pack.rules[name], step.steps.add(), depth)
            else:
                step.steps.add(text=name, result="false", origin="disabled")

    def _name(self, name: str, step: Step, depth: int) -> None:
        pack, chip = self._pack, self._evaluation.chip
        step.result = figure(self._scope.values.get(name), pack.units.get(name, ""))
        if derived := pack.derived.get(name):
            step.origin = derived.at.place
            if self._is_new(name, depth):
                step.text = f"{name} = {derived.value.text}"
                self._inputs(derived.value, step, depth + 1)
        elif self._evaluation.unread.get(name) == MODELLED:
            step.origin = f"estimated: {pack.catalogue.facts[name].at.place}"
            if self._is_new(name, depth):
                step.text = f"{name} = {pack.estimates[name].text}"
                self._inputs(pack.estimates[name], step, depth + 1)
        elif fact := pack.catalogue.facts.get(name):
            step.origin = listed(fact.counters, 2) or "input"
        elif threshold := pack.thresholds.get(name):
            step.origin = threshold.at.place
        elif assumption := pack.assumptions.get(name):
            low, high = (figure(end, assumption.unit) for end in (assumption.low, assumption.high))
            step.origin = f"assumed, from {low} to {high}: {assumption.at.place}"
        elif chip and (entry := chip.entries.get(name.removeprefix("hw."))):
            step.origin = f"{chip.name}: {entry.source}".removesuffix(": ")
