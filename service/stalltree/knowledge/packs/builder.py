"""Turns the declarations of one kind into a checked pack."""

from collections.abc import Mapping
from contextlib import suppress

from stalltree.knowledge.chips.chip import TITLE, Chips
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.knowledge.faults import Faults
from stalltree.knowledge.language.compiler import ExpressionError
from stalltree.knowledge.language.expression import parse
from stalltree.knowledge.packs.constants import build_assumptions, build_thresholds, check_thresholds
from stalltree.knowledge.packs.facts import build_derived, build_facts, build_tables
from stalltree.knowledge.packs.fixes import FixBuilder, check_fixes
from stalltree.knowledge.packs.kinds import build_kind
from stalltree.knowledge.packs.layers import Layers
from stalltree.knowledge.packs.model import Cause, Pack, Rule, Threshold
from stalltree.knowledge.packs.names import Names
from stalltree.knowledge.packs.ordering import level_by_level, needs_first
from stalltree.knowledge.packs.rules import RuleBuilder


def build_catalogue(layers: Layers, faults: Faults) -> Catalogue:
    """Builds the part of a pack that readers need. `build_pack` reports the faults in its expressions."""
    tallies = {}
    for name, fields in layers.section("facts").items():
        if "tally" in fields:
            with suppress(ExpressionError):
                tallies[name] = parse(str(fields["tally"]))
    thresholds = {name: threshold.value for name, threshold in build_thresholds(layers).items()}
    return Catalogue(build_facts(layers, faults), build_tables(layers), tallies, thresholds)


def build_pack(layers: Layers, catalogue: Catalogue, chips: Chips, faults: Faults) -> Pack:
    section, thresholds = layers.section, build_thresholds(layers)
    names = _names(layers, chips, catalogue, thresholds, faults)
    for name, fields in section("facts").items():
        if "tally" in fields:
            names.derivation(fields["tally"], name)
    estimates = {name: names.estimate(f["estimate"], name) for name, f in section("facts").items() if "estimate" in f}
    causes = {name: Cause(f.text("title"), f.get("healthy", False)) for name, f in section("causes").items()}
    kind = build_kind(layers.kind, section("kind")[layers.kind], names, chips)

    fixes, builder = FixBuilder(layers, names), RuleBuilder(layers, names, chips, causes)
    derived = build_derived(layers, names)
    branches = {id: builder.branch(id, fields) for id, fields in section("branches").items()}
    suggestions = [builder.suggestion(id, f, fixes.fix_of(id, f)) for id, f in section("suggestions").items()]
    notices = [builder.notice(id, fields) for id, fields in section("notices").items()]
    rules: dict[str, Rule] = {rule.id: rule for rule in (*branches.values(), *suggestions, *notices)}
    chained = {id: [other for test in rule.when for other in test.expression.rules] for id, rule in rules.items()}

    pack = Pack(
        kind=kind,
        catalogue=catalogue,
        estimates=estimates,
        causes=causes,
        thresholds=thresholds,
        assumptions=build_assumptions(layers, faults),
        derived=needs_first(derived, {name: entry.value.names for name, entry in derived.items()}, faults),
        branches=level_by_level(branches, layers, faults),
        suggestions=tuple(suggestions),
        notices=tuple(notices),
        rules=needs_first(rules, chained, faults),
        names_in_use=frozenset([*names.in_use, *kind.limits.names]),
    )
    check_fixes(pack, faults)
    check_thresholds(thresholds.values(), faults)
    return pack


def _names(
    layers: Layers, chips: Chips, catalogue: Catalogue, thresholds: Mapping[str, Threshold], faults: Faults
) -> Names:
    section, facts, tables = layers.section, catalogue.facts, catalogue.tables
    hardware = {TITLE, *(f"hw.{key}" for chip in chips.values() for key in chip.own)}
    units = dict.fromkeys(hardware, "")
    units |= {f"{name}.{key}": "" for name, table in tables.items() for key in table}
    for declared in ("derive", "thresholds", "assumptions"):
        units |= {name: fields.text("unit") for name, fields in section(declared).items()}
    units |= {name: fact.unit for name, fact in facts.items()}
    return Names(
        faults,
        units,
        thresholds,
        facts=facts.keys(),
        site_facts={*facts, "kind"},
        tables={*tables, *(key.rpartition(".")[0] for key in hardware)},
        rules={*section("branches"), *section("suggestions"), *section("notices"), *layers.disabled},
    )
