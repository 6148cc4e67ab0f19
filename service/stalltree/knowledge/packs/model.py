"""A checked rule pack: all that is known about one subject kind. schema.py describes most fields.

Threads share a pack, so nothing changes it once it is built. Its dataclasses are not `frozen`, as generating those
methods slows every start-up.
"""

from collections.abc import Iterable, Mapping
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


class Sentence(NamedTuple):
    """One sentence of a message, said only where its conditions hold."""

    template: Template
    when: tuple[Condition, ...]


class SettingChange(NamedTuple):
    """A setting that a suggestion changes, where its conditions hold."""

    name: str
    now: Expression | None
    to: Expression
    when: tuple[Condition, ...]


class Cause(NamedTuple):
    title: str
    healthy: bool


class Threshold(NamedTuple):
    name: str
    at: Position
    doc: str
    unit: str
    value: float


class Assumption(NamedTuple):
    """A value that no counter gives. Expressions read `likely`, and a gain's range also tries `low` and `high`."""

    name: str
    at: Position
    doc: str
    unit: str
    low: float
    likely: float
    high: float
    source: str


@dataclass(eq=False, repr=False)
class Fix:
    """What following a suggestion changes. A fix has either `after`, or a speedup that it states outright."""

    after: Mapping[str, Expression]
    speedup: Expression | None = None
    # The fix applies only in the regions that hold one of these facts.
    sites: tuple[str, ...] = ()

    @property
    def expressions(self) -> list[Expression]:
        return [self.speedup] if self.speedup else list(self.after.values())


class Derived(NamedTuple):
    name: str
    at: Position
    doc: str
    label: str
    unit: str
    basis: str
    value: Expression


@dataclass(kw_only=True, eq=False, repr=False)
class Rule:
    """Anything with conditions. `clauses` is `when` in the form that the matcher takes."""

    id: str
    at: Position
    when: tuple[Condition, ...]
    clauses: list[Clause]
    under: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()


@dataclass(kw_only=True, eq=False, repr=False)
class Branch(Rule):
    """A node of the tree."""

    label: Template
    value: Expression | None
    unit: str  # Empty for a share of the parent.
    show: tuple[str, ...]
    each: Expression | None
    top: int
    keep: bool
    map: Mapping[str, Expression]
    legend: Mapping[str, str]


@dataclass(kw_only=True, eq=False, repr=False)
class MessageRule(Rule):
    """A rule with a message and cases: a suggestion or a notice."""

    say: tuple[Sentence, ...]
    tests: list[Any]


@dataclass(kw_only=True, eq=False, repr=False)
class NoticeRule(MessageRule):
    """A remark on the input."""

    code: str
    unless: frozenset[str]


@dataclass(kw_only=True, eq=False, repr=False)
class Suggestion(MessageRule):
    """Advice. Where it is written in parts, `say` holds what was seen, and `do` is not empty."""

    do: tuple[Sentence, ...]
    edit: tuple[Sentence, ...]
    cause: str
    title: str
    fix: Fix | None
    settings: tuple[SettingChange, ...]
    explained_by: frozenset[str]
    tried_after: frozenset[str]
    raises: frozenset[str]
    lowers: frozenset[str]
    alone: bool
    caveat: bool
    stake: Expression | None

    def contradicts(self, other: "Suggestion") -> bool:
        return bool(self.raises & other.lowers or self.lowers & other.raises)


class Unit(NamedTuple):
    """A part of the chip that can limit a subject."""

    name: str
    load: str  # The name of the value that holds its share of peak.
    reach: Expression


class Limits(NamedTuple):
    """What the gain model needs to know of a kind."""

    units: tuple[Unit, ...]
    waits: tuple[str, ...]  # Includes the proportional waits.
    proportional_waits: tuple[str, ...]
    floor: Expression
    when: tuple[Condition, ...]
    elapsed: tuple[str, ...]
    rates: tuple[str, ...]
    time: Expression

    @property
    def loads_and_waits(self) -> list[str]:
        return [*(unit.load for unit in self.units), *self.waits]

    @property
    def names(self) -> list[str]:
        """Returns the names of all values that the formula reads."""
        expressions = [self.floor, *(unit.reach for unit in self.units), *(test.expression for test in self.when)]
        read = [name for expression in expressions for name in expression.names]
        return [*self.loads_and_waits, *read]


class Regions(NamedTuple):
    reach: str = ""
    say: tuple[Sentence, ...] = ()


class Compare(NamedTuple):
    """A period, such as a step, whose time a diff can compare."""

    per: str
    periods: Expression | None
    time: Expression | None
    alike: tuple[str, ...]
    parts: tuple[str, ...]


class Kind(NamedTuple):
    name: str
    doc: str
    hardware: tuple[str, ...]
    default_hardware: str
    is_run: bool
    under: Expression | None
    time: Expression
    time_is: tuple[Sentence, ...]
    rest: str
    collect: str
    verdict: tuple[Sentence, ...]
    summary: tuple[Sentence, ...]
    lanes: tuple[Sentence, ...]
    compare: tuple[Compare, ...]
    size: Expression | None
    blind_spots: tuple[str, ...]
    must_match: tuple[str, ...]
    roofline: Mapping[str, Expression]
    limits: Limits
    sites: tuple[str, ...]
    regions: Regions


@dataclass(eq=False, repr=False)
class Pack:
    """Derived values, branches and rules are each in an order that puts dependencies first."""

    kind: Kind
    catalogue: Catalogue
    # By fact: its value where the input lacks it.
    estimates: Mapping[str, Expression]
    causes: Mapping[str, Cause]
    thresholds: Mapping[str, Threshold]
    assumptions: Mapping[str, Assumption]
    derived: Mapping[str, Derived]
    branches: tuple[Branch, ...]
    suggestions: tuple[Suggestion, ...]
    notices: tuple[NoticeRule, ...]
    rules: Mapping[str, Rule]
    # The values that the kind and the rules name. Only these and their inputs are derived.
    names_in_use: frozenset[str]

    @cached_property
    def constants(self) -> dict[str, float | str]:
        tables = self.catalogue.tables
        constants = {f"{name}.{key}": value for name, table in tables.items() for key, value in table.items()}
        constants |= {name: threshold.value for name, threshold in self.thresholds.items()}
        return constants | {name: assumption.likely for name, assumption in self.assumptions.items()}

    @cached_property
    def units(self) -> dict[str, str]:
        groups = (self.catalogue.facts, self.thresholds, self.assumptions, self.derived)
        return {name: entry.unit for group in groups for name, entry in group.items()}

    @cached_property
    def labels(self) -> dict[str, str]:
        return {name: entry.label for group in (self.catalogue.facts, self.derived) for name, entry in group.items()}

    @cached_property
    def derived_inputs(self) -> dict[str, frozenset[str]]:
        """Returns every name that each derived value depends on, directly or not."""
        inputs: dict[str, frozenset[str]] = {}
        for name, derived in self.derived.items():
            inputs[name] = _with_inputs(
                [*derived.value.names, *derived.value.site_names, *derived.value.tables], inputs
            )
        return inputs

    def with_inputs(self, names: Iterable[str]) -> frozenset[str]:
        """Returns these names, and every name that they are derived from."""
        return _with_inputs(names, self.derived_inputs)


def _with_inputs(names: Iterable[str], derived_inputs: Mapping[str, frozenset[str]]) -> frozenset[str]:
    own = frozenset(names)
    return own.union(*(derived_inputs.get(name, ()) for name in own))
