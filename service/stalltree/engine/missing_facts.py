"""Writes the notice that lists the causes that could not be checked, and the facts that they need."""

from collections import Counter
from collections.abc import Iterable

from stalltree.engine.conditions import holds
from stalltree.engine.evaluation import Evaluation
from stalltree.figures import listed
from stalltree.knowledge.language.expression import Expression
from stalltree.knowledge.packs.rules import Branch, Rule, Suggestion
from stalltree.v1 import Notice


def missing_facts(evaluation: Evaluation) -> Notice | None:
    pack = evaluation.pack
    absent = pack.catalogue.required - evaluation.scope.values.keys()
    if not absent or any(rule.alone for rule in pack.suggestions if rule.id in evaluation.fired):
        return None
    blocked = {
        rule: names for rule in (*pack.branches, *pack.suggestions) if (names := _wanted(evaluation, rule) & absent)
    }
    if not blocked:
        return None
    wanted = Counter(name for names in blocked.values() for name in names)
    facts = sorted(wanted, key=lambda name: (-wanted[name], name))
    causes = _unchecked_causes(evaluation, blocked)
    # Where the pack does not say how to collect them, only the facts' own names can help.
    lacking = "the figures" if pack.kind.collect else listed(facts, 4)
    purpose = f"to check for these causes: {listed(causes, 4)}" if causes else "for some parts of the answer"
    message = f"The input lacks {lacking} {purpose}. {pack.kind.collect}"
    return Notice(code="missing_facts", message=message.strip(), facts=facts)


def _unchecked_causes(evaluation: Evaluation, blocked: Iterable[Rule]) -> list[str]:
    """Returns the titles of the causes that were neither found nor ruled out, those with most rules first."""
    pack = evaluation.pack
    found = {rule.cause for rule in pack.suggestions if rule.id in evaluation.fired}
    rules = Counter(rule.cause for rule in blocked if isinstance(rule, Suggestion) and rule.cause not in found)
    causes = (pack.causes[name] for name, _ in rules.most_common())
    return [cause.title[:1].lower() + cause.title[1:] for cause in causes if not cause.healthy]


def _wanted(evaluation: Evaluation, rule: Rule) -> set[str]:
    if rule.id in evaluation.fired:
        expressions = [rule.value] if isinstance(rule, Branch) and rule.value and not rule.each else []
    elif holds(rule.when, evaluation.scope) is None:
        expressions = [condition.expression for condition in rule.when]
    else:
        return set()
    return _unknown_inputs(evaluation, [e for e in expressions if e.evaluate(evaluation.scope) is None])


def _unknown_inputs(evaluation: Evaluation, pending: list[Expression]) -> set[str]:
    """Returns the names without a value that the expressions rest on, followed through derived values."""
    derived, unknown = evaluation.pack.derived, set()
    while pending:
        for name in pending.pop().names:
            if name not in unknown and evaluation.scope.values.get(name) is None:
                unknown.add(name)
                if name in derived:
                    pending.append(derived[name].value)
    return unknown
