"""Tells how a figure is known: measured, modelled or assumed, and by which formula."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from stalltree.figures import ASSUMED, MEASURED, listed, weakest
from stalltree.knowledge.counters.catalogue import DURATION
from stalltree.knowledge.language.expression import Choice, Expression, choice_of
from stalltree.knowledge.language.scope import Scope
from stalltree.knowledge.packs.pack import Pack


class _Origin(NamedTuple):
    basis: str
    inputs: frozenset[str]
    formula: str
    choice: Choice | None


class Provenance:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._origins: dict[str, _Origin] = {}

    def basis(self, expression: Expression, scope: Scope, unread: Mapping[str, str]) -> str:
        """Returns the weakest basis among the inputs. For `a if test else b`, only the branch taken counts."""
        origin = self._origin(expression)
        while choice := origin.choice:
            origin = self._origin(choice.if_true if choice.test.evaluate(scope) else choice.if_false)
        if origin.inputs.isdisjoint(unread):
            return origin.basis
        return weakest([origin.basis, *(basis for name, basis in unread.items() if name in origin.inputs)])

    def formula(self, expression: Expression) -> str:
        """Returns how the value is computed, and from which counters."""
        return self._origin(expression).formula

    def _origin(self, expression: Expression) -> _Origin:
        if expression.text not in self._origins:
            pack = self._pack
            inputs = pack.with_inputs([*expression.names, *expression.site_names])
            shown = pack.derived[expression.text].value if expression.text in pack.derived else expression
            counters = [counter for name in shown.names if (counter := self._counter(name))]
            formula = f"{shown.text}\nfrom {listed(counters, 3)}" if counters else shown.text
            self._origins[expression.text] = _Origin(self._weakest(inputs), inputs, formula, choice_of(expression))
        return self._origins[expression.text]

    def _counter(self, name: str) -> str:
        """Returns the counter that a fact is read from, or nothing. Few kinds have a counter for the duration."""
        catalogue = self._pack.catalogue
        if name == DURATION:
            return str(catalogue.tables["duration.counter"].get(self._pack.kind.name, ""))
        return next(iter(catalogue.facts[name].counters), "") if name in catalogue.facts else ""

    def _weakest(self, names: Iterable[str]) -> str:
        pack, bases = self._pack, [MEASURED]
        for name in names:
            if name in pack.assumptions:
                bases.append(ASSUMED)
            elif entry := pack.derived.get(name) or pack.catalogue.facts.get(name):
                bases.append(entry.basis)
        return weakest(bases)
