"""The plain evaluator: serves `explain`, checks durable-rules in tests, and stands in without it."""

from collections.abc import Collection, Iterable

from stalltree.knowledge.language.operations import truth
from stalltree.knowledge.language.scope import Scope
from stalltree.knowledge.packs.model import Condition, Rule


def holds(conditions: Iterable[Condition], scope: Scope) -> bool | None:
    """Returns whether all the conditions are true, or None if that is unknown."""
    result: bool | None = True
    for condition in conditions:
        state = truth(condition.expression.evaluate(scope))
        if state is False:
            return False
        if state is None:
            result = None
    return result


class PlainMatcher:
    name = "plain"

    def __init__(self, rules: Iterable[Rule]) -> None:
        """Each rule must come after those that it chains on."""
        self._rules = list(rules)

    def match(self, scope: Scope, withheld: Collection[str] = ()) -> set[str]:
        fired: set[str] = set()
        scope = scope._replace(fired=fired)
        for rule in self._rules:
            if rule.id not in withheld and holds(rule.when, scope):
                fired.add(rule.id)
        return fired
