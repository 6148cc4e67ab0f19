"""What a reader is told besides its file, and where it leaves its remarks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.knowledge.library import Library
from stalltree.v1 import Hardware, Notice


@dataclass
class Job:
    library: Library
    hardware: Hardware = field(default_factory=Hardware)
    select: str = ""
    source: str = ""
    # The markers between which to read a trace.
    start: str = ""
    end: str = ""
    # Facts that the input lacks, as the user gives them.
    assume: Mapping[str, float | str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    taken: set[str] = field(default_factory=set)

    def take(self, option: str) -> Any:
        """An option that only some formats have a use for."""
        self.taken.add(option)
        return getattr(self, option)

    def catalogue(self, kind: str) -> Catalogue:
        return self.library.pack(kind).catalogue

    def note(self, code: str, message: str) -> None:
        if (notice := Notice(code=code, message=message)) not in self.notices:
            self.notices.append(notice)
