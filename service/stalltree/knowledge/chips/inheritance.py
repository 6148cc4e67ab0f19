"""Lays hardware files over one another, and gives each chip the figures of those that it extends."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from stalltree.errors import did_you_mean
from stalltree.knowledge.chips.chip import Chip, Chips
from stalltree.knowledge.chips.ini import parse_chip
from stalltree.knowledge.faults import Faults, RulesError
from stalltree.knowledge.snapshot import KnowledgeFile


def load_chips(files: Iterable[KnowledgeFile], faults: Faults) -> Chips:
    """Returns all chips by name. A file named like one from an earlier folder adds to that chip."""
    written: dict[str, tuple[Chip, int]] = {}
    for file in files:
        try:
            chip = parse_chip(file)
        except RulesError as error:
            faults += error.faults
            continue
        if chip.name in written:
            earlier, layer = written[chip.name]
            if layer == file.layer:
                faults.add(chip.at, f"duplicate hardware '{chip.name}', first given in {earlier.at.file}")
            own = {key: text for key, text in chip.about.items() if (key, text) != ("extends", chip.name)}
            chip = _merged(earlier, chip, {**earlier.about, **own})
        written[chip.name] = chip, file.layer
    raw = {name: chip for name, (chip, _) in written.items()}
    return Chips({name: _inherit(raw[name], raw, faults) for name in sorted(raw)})


def _merged(base: Chip, chip: Chip, about: Mapping[str, str]) -> Chip:
    entries = {base.aliases.get(key, key): entry for key, entry in chip.entries.items()}
    return replace(chip, about=about, entries={**base.entries, **entries}, aliases={**base.aliases, **chip.aliases})


def _inherit(chip: Chip, raw: Mapping[str, Chip], faults: Faults) -> Chip:
    line = [chip]
    while parent := line[-1].about.get("extends", "").lower():
        if parent not in raw:
            faults.add(line[-1].at, f"extends unknown hardware '{parent}'{did_you_mean(parent, raw)}")
            break
        if any(parent == ancestor.name for ancestor in line):
            faults.add(chip.at, f"a cycle: '{parent}' extends itself")
            break
        line.append(raw[parent])
    result = line.pop()
    for child in reversed(line):
        merged = _merged(result, child, {"family": result.family, **child.about})
        result = replace(merged, ancestors=(*result.ancestors, result.name))
    return result
