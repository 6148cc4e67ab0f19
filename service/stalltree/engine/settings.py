"""Turns what a suggestion sets into values that a program can apply."""

from collections.abc import Iterable, Iterator

from stalltree.engine.conditions import holds
from stalltree.knowledge.language.expression import Expression
from stalltree.knowledge.language.scope import Scope
from stalltree.knowledge.packs.model import Adjustment
from stalltree.v1 import Setting


def settings_of(adjustments: Iterable[Adjustment], scope: Scope) -> Iterator[Setting]:
    """Yields those that apply, and whose new value is known and is not the present one."""
    for adjustment in adjustments:
        if holds(adjustment.when, scope):
            now, to = _as_text(adjustment.now, scope), _as_text(adjustment.to, scope)
            if to and to != now:
                yield Setting(name=adjustment.name, now=now, to=to)


def _as_text(expression: Expression | None, scope: Scope) -> str:
    value = expression.evaluate(scope) if expression else None
    return f"{value:.15g}" if isinstance(value, float) else value or ""
