"""Chooses the chip for a subject: the one asked for, else the one that its facts point to."""

from collections.abc import Collection

from stalltree.errors import InputError
from stalltree.figures import listed
from stalltree.knowledge.chips.chip import Chip, Chips
from stalltree.knowledge.language.operations import truth
from stalltree.knowledge.language.scope import Scope
from stalltree.v1 import Hardware

_MOST_NAMED = 40


class ChipChooser:
    def __init__(self, chips: Chips, kind: str, families: Collection[str], default: str) -> None:
        self._chips, self._kind, self._families, self._default = chips, kind, families, default
        fitting = [chip for chip in chips.values() if chip.family in families]
        specific_first = sorted(fitting, key=lambda chip: -chip.depth)
        self._tests = {
            key: [(condition, chip) for chip in specific_first if (condition := chip.condition(key))]
            for key in ("detect", "guess")
        }

    def knows(self, name: str) -> bool:
        return name in self._chips

    def choose(self, facts: Scope, given: Hardware, chosen_by_reader: str = "") -> tuple[Chip | None, str]:
        """Returns the chip, and what was assumed or left unread to get there.

        A reader that needed the chip has chosen it already, and has said what it assumed.
        """
        if chosen_by_reader in self._chips:
            return self._resolved(given, self._chips[chosen_by_reader]), ""
        chip, assumed = self._detected(facts, given)
        return chip, f"{assumed} {self._unread_keys(given)}".strip()

    def _detected(self, facts: Scope, given: Hardware) -> tuple[Chip | None, str]:
        certain = self._first("detect", facts)
        guessed = None if certain else self._first("guess", facts)
        found = certain or guessed or self._chips.get(self._default)
        chip = self._resolved(given, found)
        if chip is None:
            return None, ""
        if given.base or (given.name and not given.figures and not given.texts):
            if certain and not certain.is_kin(chip):
                return (chip, f"Judged as {chip.title}, as asked, although the input points to {certain.title}.")
        elif found and not certain:
            why = found.about.get("note", "") if guessed else "The input names no known chip."
            return chip, " ".join(filter(None, (f"Assumed {found.title}.", why, "Choose with --hardware.")))
        return chip, ""

    def _unread_keys(self, given: Hardware) -> str:
        """Names a hardware file's keys that no rule can read, such as another tool's thresholds."""
        keys = {key.lower() for key in (*given.figures, *given.texts)}
        if not keys or not (unknown := keys - self._chips.keys_in_use):
            return ""
        # A rule can look up any key of a section that some chip has, as in `hw.peak[type]`.
        sections = {key.rpartition(".")[0] for key in self._chips.keys_in_use} - {""}
        doubtful = {key for key in unknown if key.rpartition(".")[0] in sections}
        lists = {
            "No rule reads these keys of the hardware file": unknown - doubtful,
            "No known chip has these keys of the hardware file, so they may go unread": doubtful,
        }
        named = " ".join(f"{what}: {listed(sorted(keys), _MOST_NAMED)}." for what, keys in lists.items() if keys)
        return f"{named} `stalltree hardware show NAME` lists a chip's keys. Thresholds belong in a rule pack."

    def _resolved(self, given: Hardware, found: Chip | None) -> Chip | None:
        chip = self._chips.resolve(given, found)
        if chip and chip.family and self._families and chip.family not in self._families:
            raise InputError(f"hardware '{chip.name}' is of the family {chip.family}: not for {self._kind}")
        return chip

    def _first(self, key: str, facts: Scope) -> Chip | None:
        return next((chip for condition, chip in self._tests[key] if truth(condition.evaluate(facts))), None)
