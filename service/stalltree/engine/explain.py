"""Shows why a rule fired or did not, from its conditions down to the counters."""

from collections.abc import Callable

from stalltree.engine.engine import Engine, reference
from stalltree.engine.evaluation import Evaluation
from stalltree.engine.plain import holds
from stalltree.errors import InputError, did_you_mean
from stalltree.figures import figure, listed
from stalltree.knowledge.language.expression import Expression
from stalltree.knowledge.packs.model import Branch, Rule, Suggestion
from stalltree.v1 import ExplainRequest, ExplainResponse, Explanation, Step

# Protobuf parsers refuse messages nested much deeper.
_MAX_DEPTH = 40
_STATES = {True: "true", False: "false", None: "unknown"}


def explain(engine: Engine, request: ExplainRequest, check: Callable[[], None] = lambda: None) -> ExplainResponse:
    timed = []
    for subject in request.facts.subjects:
        check()
        evaluator = engine.evaluator(subject.kind)
        if rule := evaluator.pack.rules.get(request.rule):
            evaluation = evaluator.evaluate(subject, request.facts.hardware)
            explanation = Explanation(subject=reference(subject, evaluation))
            _Explainer(evaluation).rule(rule, explanation.rule, 0)
            timed.append((evaluation.number(evaluator.pack.kind.time) or 0.0, explanation))
    if not timed:
        kinds = sorted({subject.kind for subject in request.facts.subjects})
        known = [name for kind in kinds for name in engine.library.pack(kind).rules]
        raise InputError(f"no rule '{request.rule}' for {listed(kinds)}{did_you_mean(request.rule, known)}")
    explanations = [explanation for _, explanation in sorted(timed, key=lambda entry: -entry[0])]
    return ExplainResponse(rules_revision=engine.library.revision, engine=engine.name, explanations=explanations)


class _Explainer:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._pack, self._scope = evaluation, evaluation.pack, evaluation.scope
        # A value or rule is unfolded where it first appears, and only named after that.
        self._unfolded: set[object] = set()

    def rule(self, rule: Rule, step: Step, depth: int) -> None:
        step.text, step.origin, step.result = rule.id, rule.at.place, _STATES[holds(rule.when, self._scope)]
        if not self._is_new(rule, depth):
            return
        for condition in rule.when:
            result = _STATES[holds([condition], self._scope)]
            child = step.steps.add(text=condition.expression.text, result=result, origin=condition.at.place)
            self._inputs(condition.expression, child, depth + 2)
        if depth == 0 and isinstance(rule, Suggestion) and rule.speedup:
            self._figure("speedup", rule.speedup, "factor", step)
        if depth == 0 and isinstance(rule, Branch) and rule.value and not rule.each:
            self._figure("value", rule.value, rule.unit or "fraction", step)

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
        elif fact := pack.catalogue.facts.get(name):
            step.origin = listed(fact.counters, 2) or "input"
        elif threshold := pack.thresholds.get(name):
            step.origin = threshold.at.place
        elif chip and (entry := chip.entries.get(name.removeprefix("hw."))):
            step.origin = f"{chip.name}: {entry.source}".removesuffix(": ")
