"""A checked rule pack: all that is known about one subject kind."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.knowledge.faults import Position
from stalltree.knowledge.language.clauses import Clause
from stalltree.knowledge.language.expression import Expression
from stalltree.knowledge.language.template import Template


class Condition(NamedTuple):
    expression: Expression
    at: Position


class Part(NamedTuple):
    """A sentence of a message, said only where its conditions hold."""

    template: Template
    when: tuple[Condition, ...]


class Cause(NamedTuple):
    title: str
    healthy: bool


@dataclass(frozen=True, slots=True)
class Threshold:
    name: str
    at: Position
    doc: str
    unit: str
    value: float


@dataclass(frozen=True, slots=True)
class Derived:
    name: str
    at: Position
    doc: str
    label: str
    unit: str
    basis: str
    value: Expression


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Rule:
    id: str
    at: Position
    when: tuple[Condition, ...]
    clauses: list[Clause]
    under: tuple[str, ...] = ()
    sites: str = ""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Branch(Rule):
    label: Template
    value: Expression | None
    unit: str  # Empty for a share of the parent.
    show: tuple[str, ...]
    each: Expression | None
    top: int
    keep: bool
    map: Mapping[str, Expression]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Remark(Rule):
    """A rule that says something. `topic` is a notice's code or a suggestion's cause."""

    topic: str
    say: tuple[Part, ...]
    tests: list[Any]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Suggestion(Remark):
    title: str
    speedup: Expression | None
    stake: Expression | None


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    doc: str
    hardware: tuple[str, ...]
    default_hardware: str
    whole: bool
    time: Expression
    collect: str
    verdict: tuple[Part, ...]
    conditions: tuple[str, ...]
    roofline: Mapping[str, Expression]


@dataclass(frozen=True, eq=False)
class Pack:
    """Derived values, branches and rules are each in an order that puts dependencies first."""

    kind: Kind
    catalogue: Catalogue
    causes: Mapping[str, Cause]
    thresholds: Mapping[str, Threshold]
    derived: Mapping[str, Derived]
    branches: tuple[Branch, ...]
    suggestions: tuple[Suggestion, ...]
    notices: tuple[Remark, ...]
    rules: Mapping[str, Rule]

    @cached_property
    def constants(self) -> dict[str, float | str]:
        tables = self.catalogue.tables
        entries = {f"{name}.{key}": value for name, table in tables.items() for key, value in table.items()}
        return entries | {name: threshold.value for name, threshold in self.thresholds.items()}

    @cached_property
    def units(self) -> dict[str, str]:
        groups = (self.catalogue.facts, self.thresholds, self.derived)
        return {name: entry.unit for group in groups for name, entry in group.items()}

    @cached_property
    def labels(self) -> dict[str, str]:
        return {name: entry.label for group in (self.catalogue.facts, self.derived) for name, entry in group.items()}

    @cached_property
    def _derived_inputs(self) -> dict[str, frozenset[str]]:
        """Whole before any other thread can see it."""
        inputs: dict[str, frozenset[str]] = {}
        for name, derived in self.derived.items():
            inputs[name] = _closure(derived.value, inputs)
        return inputs

    def inputs(self, expression: Expression) -> frozenset[str]:
        """Every name that an expression reads, itself or through derived values."""
        return _closure(expression, self._derived_inputs)


def _closure(expression: Expression, derived_inputs: Mapping[str, frozenset[str]]) -> frozenset[str]:
    own = frozenset(expression.names).union(expression.site_names)
    return own.union(*(derived_inputs.get(name, ()) for name in expression.names))
