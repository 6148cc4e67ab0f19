"""Sorts derived values, rules and branches so that each comes after its dependencies."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from stalltree.knowledge.faults import Faults
from stalltree.knowledge.packs.layers import Layers
from stalltree.knowledge.packs.model import Derived
from stalltree.knowledge.packs.rules import Branch, Rule

# Protobuf parsers refuse messages nested much deeper.
MAX_TREE_DEPTH = 24

Entry = TypeVar("Entry", bound=Derived | Rule)


def needs_first(entries: Mapping[str, Entry], needs: Mapping[str, Iterable[str]], faults: Faults) -> dict[str, Entry]:
    """Returns the entries in order. Each cycle is reported and then cut, so that further faults can be found."""
    graph = {name: [need for need in needs[name] if need in entries] for name in entries}
    while True:
        try:
            return {name: entries[name] for name in TopologicalSorter(graph).static_order()}
        except CycleError as error:
            cycle = error.args[1][::-1]
            faults.add(entries[cycle[0]].at, f"a cycle: {' -> '.join(cycle)}", cycle[0])
            graph |= {name: [] for name in cycle}


def level_by_level(branches: Mapping[str, Branch], layers: Layers, faults: Faults) -> tuple[Branch, ...]:
    """Returns the root first. Each level keeps the order in which it was written."""
    depths: dict[str, int] = {}
    for name, branch in needs_first(branches, {n: b.under for n, b in branches.items()}, faults).items():
        depths[name] = max((depths.get(parent, 0) + 1 for parent in branch.under), default=0)
        if depths[name] == MAX_TREE_DEPTH:
            faults.add(branch.at, f"the tree is deeper than the limit of {MAX_TREE_DEPTH} levels", name)
    roots = [name for name, fields in layers.section("branches").items() if not fields.get("under")]
    if not roots:
        at = layers.section("kind")[layers.kind].at
        faults.add(at, "there is no root: give one branch without `under`", layers.kind)
    for name in roots[1:]:
        faults.add(branches[name].at, f"the key 'under' is missing: '{roots[0]}' is the root", name)
    return tuple(sorted(branches.values(), key=lambda branch: depths[branch.id]))
