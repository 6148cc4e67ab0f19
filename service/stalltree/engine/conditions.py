"""Evaluates a list of conditions in three-valued logic."""

from collections.abc import Iterable

from stalltree.knowledge.language.operations import truth
from stalltree.knowledge.language.scope import Scope
from stalltree.knowledge.packs.model import Condition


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
