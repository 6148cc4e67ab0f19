"""A chip's description, and the collection of all chips in force."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from stalltree.errors import InputError, did_you_mean
from stalltree.knowledge.faults import Position
from stalltree.knowledge.language.expression import Expression, parse
from stalltree.v1 import Hardware


class Entry(NamedTuple):
    value: float | str
    source: str


@dataclass(frozen=True)
class Chip:
    name: str
    at: Position
    # The [chip] section. `detect` identifies the chip; `guess` only makes it the likeliest.
    about: Mapping[str, str] = field(default_factory=dict)
    entries: Mapping[str, Entry] = field(default_factory=dict)
    # Other tools' names for its keys.
    aliases: Mapping[str, str] = field(default_factory=dict)
    ancestors: tuple[str, ...] = ()

    @property
    def family(self) -> str:
        return self.about.get("family", "")

    @property
    def title(self) -> str:
        return self.about.get("title", self.name)

    @cached_property
    def values(self) -> dict[str, float | str]:
        """Returns the figures under the names that rules use."""
        return {f"hw.{key}": entry.value for key, entry in self.entries.items()}

    def condition(self, key: str) -> Expression | None:
        return parse(self.about[key]) if key in self.about else None

    def is_kin(self, other: "Chip") -> bool:
        return self.name in (other.name, *other.ancestors) or other.name in self.ancestors

    def overlaid(self, name: str, values: Mapping[str, float | str]) -> "Chip":
        given = {self.aliases.get(k.lower(), k.lower()): Entry(v, "given") for k, v in sorted(values.items())}
        return replace(self, name=name, entries={**self.entries, **given}, ancestors=(*self.ancestors, self.name))


class Chips(dict[str, Chip]):
    def named(self, name: str) -> Chip:
        return self[chip_name(name, self)]

    def resolve(self, given: Hardware, detected: Chip | None) -> Chip | None:
        """Returns the chip that a request asks for, or else the detected one."""
        if not given.figures and not given.texts:
            return self.named(given.name or given.base) if given.name or given.base else detected
        for key, value in given.figures.items():
            if not math.isfinite(value):
                raise InputError(f"hardware.figures['{key}'] is not a finite number")
        base = self.named(given.base) if given.base else detected or Chip("", Position(""))
        return base.overlaid(given.name or "custom", {**given.figures, **given.texts})


def chip_name(name: str, known: Collection[str]) -> str:
    """Returns the known name that a user means. Its last word will do, where no other name ends so."""
    wanted = re.sub("[- ]", "_", name.lower())
    same = [key for key in known if key == name.lower() or re.sub("[- ]", "_", key) == wanted]
    if len(found := same[:1] or [key for key in known if key.endswith(f"_{wanted}")]) != 1:
        raise InputError(
            f"unknown hardware '{name}'{did_you_mean(wanted, known)}; `stalltree hardware list` names them all"
        )
    return found[0]
