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
