"""What an expression can read."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from stalltree.knowledge.language.operations import Value

Values = Mapping[str, Value]


def number_in(values: Values, name: str) -> float | None:
    """Returns the named value if it is a number, and None if it is text or unknown."""
    value = values.get(name)
    return value if type(value) is float else None


class Scope(NamedTuple):
    values: Values
    sites: Sequence[Values] = ()
    fired: Collection[str] = ()
    # The site that `site.*` reads, inside a loop or a repeated branch.
    site: Values = MappingProxyType({})

    def at(self, site: Values) -> "Scope":
        """Returns this scope as seen from one of its sites."""
        return tuple.__new__(Scope, (self.values, self.sites, self.fired, site))  # Twice as fast as Scope().

    def number(self, name: str) -> float | None:
        value = self.values.get(name)
        return value if type(value) is float else None

    def with_values(self, values: Values) -> "Scope":
        return Scope(values, self.sites, self.fired)
