"""The parts of a pack that are plain data. schema.py describes most fields."""

from collections.abc import Mapping
from typing import NamedTuple

from stalltree.knowledge.faults import Position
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


class Fix:
    """What following a suggestion changes. A fix has either `after`, or a speedup that it states outright."""

    def __init__(self, after: Mapping[str, Expression], speedup: Expression | None, sites: tuple[str, ...]) -> None:
        self.after, self.speedup = after, speedup
        self.sites = sites  # The fix applies only in the regions that hold one of these facts.
        self.expressions = [speedup] if speedup else list(after.values())


class Derived(NamedTuple):
    name: str
    at: Position
    doc: str
    label: str
    unit: str
    basis: str
    value: Expression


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
