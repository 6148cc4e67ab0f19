"""Chooses what matches the rules: durable-rules, or a plain evaluator where durable-rules does not build."""

from collections.abc import Collection, Iterable

from stalltree.engine.conditions import holds
from stalltree.knowledge.language.scope import Scope
from stalltree.knowledge.packs.rules import Rule


class PlainMatcher:
    """Evaluates each rule's conditions directly. The tests also hold durable-rules to its results."""

    name = "plain"

    def __init__(self, rules: Iterable[Rule]) -> None:
        """Each rule must come after those that it chains on."""
        self._rules = list(rules)

    def match(self, scope: Scope, withheld: Collection[str] = ()) -> set[str]:
        fired: set[str] = set()
        scope = scope.with_fired(fired)
        for rule in self._rules:
            if rule.id not in withheld and holds(rule.when, scope):
                fired.add(rule.id)
        return fired


try:
    from stalltree.engine.durable import DurableMatcher as Matcher
except ImportError:
    Matcher = PlainMatcher  # type: ignore[assignment,misc]

__all__ = ["Matcher", "PlainMatcher"]
