"""A chip's description, and the collection of all chips in force."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from stalltree.errors import InputError, did_you_mean
from stalltree.figures import shorten
from stalltree.knowledge.chips.bounds import why_impossible
from stalltree.knowledge.faults import Position
from stalltree.knowledge.language.expression import Expression, parse
from stalltree.v1 import Hardware


class Entry(NamedTuple):
    value: float | str
    source: str
    line: int = 1


@dataclass(frozen=True, eq=False)
class Chip:
    name: str
    at: Position
    # The [chip] section. `detect` identifies the chip; `guess` only makes it the likeliest.
    about: Mapping[str, str] = field(default_factory=dict)
    # The figures that it does not inherit. Copying the others into each chip would make a long chain quadratic.
    own: Mapping[str, Entry] = field(default_factory=dict)
    # Other tools' names for its keys.
    aliases: Mapping[str, str] = field(default_factory=dict)
    base: "Chip | None" = field(default=None, repr=False)
    depth: int = 0  # How many ancestors it has.

    @property
    def family(self) -> str:
        return self.about.get("family", "")

    @property
    def title(self) -> str:
        return self.about.get("title", self.name)

    @property
    def lineage(self) -> list["Chip"]:
        """Returns the chip itself, and then its ancestors from the nearest."""
        chips = [self]
        while base := chips[-1].base:
            chips.append(base)
        return chips

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Returns its figures with those that it inherits."""
        return {key: entry for chip in reversed(self.lineage) for key, entry in chip.own.items()}

    @cached_property
    def values(self) -> dict[str, float | str]:
        """Returns the figures under the names that rules use."""
        return {f"hw.{key}": entry.value for key, entry in self.entries.items()}

    def condition(self, key: str) -> Expression | None:
        return parse(self.about[key]) if key in self.about else None

    def is_kin(self, other: "Chip") -> bool:
        return self in other.lineage or other in self.lineage

    def extending(self, base: "Chip") -> "Chip":
        return replace(
            self,
            about={"family": base.family, **self.about},
            own={base.aliases.get(key, key): entry for key, entry in self.own.items()},
            aliases={**base.aliases, **self.aliases} if self.aliases else base.aliases,
            base=base,
            depth=base.depth + 1,
        )

    def overlaid(self, name: str, values: Mapping[str, float | str]) -> "Chip":
        given = {key.lower(): Entry(value, "given") for key, value in sorted(values.items())}
        title = f"{name}, based on {self.title}" if self.title else name
        return Chip(name, self.at, {**self.about, "title": title}, given).extending(self)


class Chips(dict[str, Chip]):
    @property
    def aliases(self) -> dict[str, str]:
        """Returns those of all chips, for figures whose chip is not known yet."""
        distinct = {id(chip.aliases): chip.aliases for chip in self.values()}
        return {name: key for aliases in distinct.values() for name, key in aliases.items()}

    def named(self, name: str) -> Chip:
        return self[chip_name(name, self)]

    def resolve(self, given: Hardware, detected: Chip | None) -> Chip | None:
        """Returns the chip that a request asks for, or else the detected one."""
        if not given.figures and not given.texts:
            return self.named(given.name or given.base) if given.name or given.base else detected
        base = self.named(given.base) if given.base else detected or Chip("", Position(""))
        values: dict[str, float | str] = {**given.figures, **given.texts}
        for key, value in sorted(values.items()):
            if reason := why_impossible(base.aliases.get(key.lower(), key.lower()), value):
                part = "texts" if isinstance(value, str) else "figures"
                raise InputError(f"hardware.{part}['{shorten(key, 80)}']: {reason}")
        return base.overlaid(given.name or "custom", values)


def chip_name(name: str, known: Collection[str]) -> str:
    """Returns the known name that a user means. Its last word will do, where no other name ends so."""
    wanted = re.sub("[- ]", "_", name.lower())
    same = [key for key in known if key == name.lower() or re.sub("[- ]", "_", key) == wanted]
    if len(found := same[:1] or [key for key in known if key.endswith(f"_{wanted}")]) != 1:
        raise InputError(
            f"unknown hardware '{name}'{did_you_mean(wanted, known)}; `stalltree hardware list` names them all"
        )
    return found[0]
