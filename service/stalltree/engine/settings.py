"""Turns what a suggestion sets into values that a program can apply."""

from collections.abc import Iterable, Iterator

from stalltree.engine.conditions import holds
from stalltree.knowledge.language.expression import Expression
from stalltree.knowledge.language.scope import Scope
from stalltree.knowledge.packs.model import SettingChange
from stalltree.v1 import Setting


def settings_of(changes: Iterable[SettingChange], scope: Scope) -> Iterator[Setting]:
    """Yields the settings that apply, and whose new value is known and differs from the present value."""
    for change in changes:
        if holds(change.when, scope):
            now, to = _as_text(change.now, scope), _as_text(change.to, scope)
            if to and to != now:
                yield Setting(name=change.name, now=now, to=to)


def _as_text(expression: Expression | None, scope: Scope) -> str:
    value = expression.evaluate(scope) if expression else None
    return f"{value:.15g}" if isinstance(value, float) else value or ""
