"""One subject after matching: its values, its chip and the rules that fired."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from stalltree.engine.facts import read_facts
from stalltree.engine.matcher import Matcher
from stalltree.engine.plain import holds
from stalltree.figures import listed
from stalltree.knowledge.chips.chip import Chip, Chips
from stalltree.knowledge.chips.detection import ChipChooser
from stalltree.knowledge.language.expression import Expression, choice_of, parse
from stalltree.knowledge.language.operations import Value
from stalltree.knowledge.language.scope import Scope, number_in
from stalltree.knowledge.packs.model import Pack, Part
from stalltree.knowledge.packs.schema import BASES
from stalltree.v1 import Figure, Hardware, Notice, SiteShare, Subject

_SITES_LISTED = 5
_SMALLEST_SITE = 0.01
_REST = "rest"  # The kind of a site that only sums up those not sent.


class Origin(NamedTuple):
    basis: str  # The weakest among the inputs.
    inputs: frozenset[str]
    formula: str


class Evaluator:
    """A pack made ready for matching."""

    def __init__(self, pack: Pack, chips: Chips) -> None:
        self.pack = pack
        self._chooser = ChipChooser(pack.kind, chips)
        self._matcher = Matcher(pack.rules.values())
        self._derived = [(name, derived.value.evaluate) for name, derived in pack.derived.items()]
        self._origins: dict[str, Origin] = {}

    def evaluate(self, subject: Subject, hardware: Hardware, fixed: Mapping[str, Value] = {}) -> "Evaluation":
        """`fixed` lets a rule's test state a derived value outright."""
        notices = list(subject.notices)
        scope = read_facts(self.pack, subject, notices)
        chip, assumption = self._chooser.choose(scope, hardware, subject.hardware)
        if assumption:
            notices.append(Notice(code="assumed", message=assumption))
        values = {**scope.values, **self.pack.constants, **(chip.values if chip else {}), **fixed}
        scope = scope.with_values(values)
        for name, evaluate in self._derived:
            if name not in fixed:
                values[name] = evaluate(scope)
        fired = self._matcher.match(scope)
        return Evaluation(
            self, self.pack, scope._replace(fired=fired), fired, chip, frozenset(subject.assumed), notices
        )

    def origin(self, expression: Expression) -> Origin:
        if expression.text not in self._origins:
            self._origins[expression.text] = _origin(self.pack, expression)
        return self._origins[expression.text]


def _origin(pack: Pack, expression: Expression) -> Origin:
    facts, inputs = pack.catalogue.facts, pack.inputs(expression)
    entries = (pack.derived.get(name) or facts.get(name) for name in inputs)
    basis = max((entry.basis for entry in entries if entry), key=BASES.index, default=BASES[0])
    shown = pack.derived[expression.text].value if expression.text in pack.derived else expression
    counters = [facts[name].counters[0] for name in shown.names if name in facts and facts[name].counters]
    return Origin(basis, inputs, shown.text + (f"\nfrom {listed(counters, 3)}" if counters else ""))


@dataclass
class Evaluation:
    evaluator: Evaluator
    pack: Pack
    scope: Scope
    fired: set[str]
    chip: Chip | None
    assumed: frozenset[str]
    notices: list[Notice]

    def number(self, expression: Expression | None) -> float | None:
        value = expression.evaluate(self.scope) if expression else None
        return value if type(value) is float else None

    def basis(self, expression: Expression, scope: Scope | None = None) -> str:
        """Of a choice, that of the value chosen."""
        while choice := choice_of(expression):
            expression = choice[1] if choice[0].evaluate(scope or self.scope) else choice[2]
        basis, inputs, _ = self.evaluator.origin(expression)
        return basis if self.assumed.isdisjoint(inputs) else BASES[-1]

    def spoken(self, parts: tuple[Part, ...]) -> list[Part]:
        """The parts of a message that apply. A lone first part is said even with a figure unknown."""
        chosen = [part for part in parts if holds(part.when, self.scope)]
        return [part for part in chosen if part.template.is_known(self.scope)] or chosen[:1]

    def say(self, parts: Iterable[Part]) -> str:
        return " ".join(part.template.render(self.scope, self.pack.units) for part in parts)

    def figures(self, names: Iterable[str], values: Mapping[str, Value] | None = None) -> list[Figure]:
        """Those of the names that have a value, in the subject or in the given site."""
        figures = []
        labels, units, values = self.pack.labels, self.pack.units, values or self.scope.values
        for name in names:
            if (value := values.get(name)) is None:
                continue
            label, unit, basis = labels.get(name, name), units.get(name), self.basis(parse(name))
            if isinstance(value, str):
                figures.append(Figure(fact=name, label=label, text=value, unit=unit, basis=basis))
            else:
                figures.append(Figure(fact=name, label=label, value=value, unit=unit, basis=basis))
        return figures

    def largest_sites(self, fact: str) -> list[SiteShare]:
        amounts = [(amount, site) for site in self.scope.sites if (amount := number_in(site, fact) or 0.0) > 0]
        total = sum(amount for amount, _ in amounts)
        return [
            SiteShare(name=str(site["name"]), share=amount / total, text=str(site.get("text", "")))
            for amount, site in sorted(amounts, key=lambda entry: -entry[0])[:_SITES_LISTED]
            if amount >= _SMALLEST_SITE * total and site["kind"] != _REST
        ]
