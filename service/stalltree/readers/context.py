"""Holds what a reader is told besides its file, and the notices that the reader adds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from stalltree.figures import valid_text
from stalltree.knowledge.chips.chip import Chip
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.knowledge.language.scope import Values
from stalltree.readers.input_names import InputNames
from stalltree.readers.signatures import Option
from stalltree.v1 import Hardware, Notice


class Origin(NamedTuple):
    place: int  # The position of the path among those that the user gave, from 1.
    path: Path  # The profile's first file, or its folder.


@dataclass
class ReadContext:
    # Returns the catalogue of a kind.
    catalogue: Callable[[str], Catalogue]
    # Returns the chip for a kind, its facts and the hardware asked for, with a sentence on what was assumed.
    choose_chip: Callable[[str, Values, Hardware], tuple[Chip | None, str]]
    hardware: Hardware = field(default_factory=Hardware)
    select: str = ""
    exclude: Sequence[str] = ()
    # The ids and names of the subjects and ranks that --exclude has left out. Some may match no subject.
    excluded: set[str] = field(default_factory=set)
    # By keyword: the values of the options that only some formats have a use for.
    options: Mapping[str, Any] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    notices: list[Notice] = field(default_factory=list)
    names: InputNames = field(default_factory=InputNames)
    origins: list[Origin] = field(default_factory=list)  # One for each profile, in the order of their numbers.

    def add_profile(self, place: int, path: Path) -> int:
        """Registers a further profile in the folder that the user gave at this position, and returns its number."""
        self.origins.append(Origin(place, path))
        return len(self.origins)

    def take(self, option: Option) -> Any:
        """Returns the option's value, or None. An option that is given and that no reader takes is an error."""
        self.taken.add(option.keyword)
        return self.options.get(option.keyword)

    def note(self, code: str, message: str) -> None:
        self._add(Notice(code=code, message=valid_text(message)))

    def note_loss(self, code: str, message: str) -> None:
        """Notes that work which ran is missing from the times, although nobody asked to leave it out."""
        self._add(Notice(code=code, message=valid_text(message), loses_time=True))

    def _add(self, notice: Notice) -> None:
        if notice not in self.notices:
            self.notices.append(notice)
