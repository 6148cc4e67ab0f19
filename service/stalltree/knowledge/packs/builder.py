"""Turns the declarations of one kind into a checked pack."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from stalltree.knowledge.chips.chip import Chips
from stalltree.knowledge.counters.catalogue import Catalogue, Fact
from stalltree.knowledge.faults import Faults, Position
from stalltree.knowledge.language.clauses import clauses_of
from stalltree.knowledge.language.compiler import ExpressionError
from stalltree.knowledge.language.expression import Expression, parse
from stalltree.knowledge.packs.document import Record, Text
from stalltree.knowledge.packs.layers import Layers
from stalltree.knowledge.packs.model import (
    Branch,
    Cause,
    Condition,
    Derived,
    Kind,
    Pack,
    Part,
    Remark,
    Rule,
    Suggestion,
    Threshold,
)
from stalltree.knowledge.packs.names import Names
from stalltree.knowledge.packs.shapes import number

# Protobuf parsers refuse messages nested much deeper.
MAX_TREE_DEPTH = 24
_DEFAULT_REPEATS = 8


class PackBuilder:
    def __init__(self, kind: str, layers: Layers, chips: Chips, faults: Faults) -> None:
        self._kind, self._layers, self._chips, self._faults = kind, layers, chips, faults
        self._causes = {
            name: Cause(str(fields.get("title", "")), fields.get("healthy", False))
            for name, fields in layers.section("causes").items()
        }
        self._thresholds = {name: self._threshold(name, f) for name, f in layers.section("thresholds").items()}
        self._branch_ids = {*layers.section("branches"), *layers.disabled}
        self._catalogue = self._read_catalogue()
        self._names = self._collect_names()

    def build(self) -> Pack:
        section = self._layers.section
        derived = {name: self._derived(name, fields) for name, fields in section("derive").items()}
        branches = {name: self._branch(name, fields) for name, fields in section("branches").items()}
        suggestions = [self._suggestion(name, fields) for name, fields in section("suggestions").items()]
        notices = [Remark(**self._remark(name, f, f.get("code", ""))) for name, f in section("notices").items()]
        rules: dict[str, Rule] = {rule.id: rule for rule in (*branches.values(), *suggestions, *notices)}
        chained = {name: [r for c in rule.when for r in c.expression.rules] for name, rule in rules.items()}
        tallies = {n: self._names.expression(f["tally"], n) for n, f in section("facts").items() if "tally" in f}
        return Pack(
            kind=self._read_kind(section("kind")[self._kind]),
            catalogue=replace(self._catalogue, tallies=tallies),
            causes=self._causes,
            thresholds=self._thresholds,
            derived=self._ordered(derived, {name: entry.value.names for name, entry in derived.items()}),
            branches=self._tree(branches),
            suggestions=tuple(suggestions),
            notices=tuple(notices),
            rules=self._ordered(rules, chained),
        )

    def _threshold(self, name: str, fields: Record) -> Threshold:
        value, at = self._layers.settings.get(name, (fields.get("value", 0.0), fields.at))
        return Threshold(name, at, str(fields.get("doc", "")), str(fields.get("unit", "")), value)

    def _read_catalogue(self) -> Catalogue:
        section = self._layers.section
        sets = {name: fields.get("spellings", []) for name, fields in section("counter_sets").items()}
        facts = {name: self._fact(name, fields, sets) for name, fields in section("facts").items()}
        for name, fields in section("labels").items():
            doc, counters = str(fields.get("doc", "")), tuple(map(str, fields.get("counters", ())))
            facts[name] = Fact(name, fields.at, doc, doc.rstrip("."), "text", optional=True, spellings=(counters,))
        tables = {
            name: {key.lower(): _table_value(text) for key, text in fields.get("values", {}).items()}
            for name, fields in section("tables").items()
        }
        return Catalogue(facts, tables, {}, {name: entry.value for name, entry in self._thresholds.items()})

    def _fact(self, name: str, fields: Record, sets: Mapping[str, list[str]]) -> Fact:
        doc, unit = str(fields.get("doc", "")), str(fields.get("unit", ""))
        bounds = fields.get("range", [0.0, 1.0 if unit == "fraction" else math.inf])
        if len(bounds) != 2 or bounds[0] > bounds[1]:
            self._faults.add(fields.at, "a range is [lowest, highest]", name)
            bounds = [0.0, math.inf]
        counter_set = str(fields.get("set", ""))
        if counter_set and counter_set not in sets:
            self._faults.add(fields["set"].at, f"unknown counter set '{counter_set}'", name)
        counters = fields.get("counters", ())
        spellings = tuple(tuple(_spelt(s, c) for c in counters) for s in sets.get(counter_set) or ["{}"])
        basis, optional = str(fields.get("basis", "measured")), fields.get("optional", False)
        low, high = bounds
        return Fact(
            name, fields.at, doc, _label(name, fields), unit, basis, low, high, optional, counter_set, spellings
        )

    def _collect_names(self) -> Names:
        section = self._layers.section
        hardware = {key for chip in self._chips.values() for key in chip.values}
        units = dict.fromkeys(hardware, "")
        units |= {f"{name}.{key}": "" for name, table in self._catalogue.tables.items() for key in table}
        units |= {name: str(fields.get("unit", "")) for name, fields in section("derive").items()}
        units |= {name: e.unit for group in (self._catalogue.facts, self._thresholds) for name, e in group.items()}
        return Names(
            self._faults,
            units,
            {name: threshold.value for name, threshold in self._thresholds.items()},
            site_facts={*self._catalogue.facts, "kind"},
            tables={*self._catalogue.tables, *(key.rpartition(".")[0] for key in hardware)},
            rules={*self._branch_ids, *section("suggestions"), *section("notices")},
        )

    def _optional(self, fields: Record, key: str, rule: str, *, site: bool = False) -> Expression | None:
        return self._names.expression(fields[key], rule, site=site) if key in fields else None

    def _derived(self, name: str, fields: Record) -> Derived:
        value = self._names.expression(fields["value"], name, fired=False) if "value" in fields else parse("unknown")
        doc, unit, basis = (str(fields.get(key, "")) for key in ("doc", "unit", "basis"))
        return Derived(name, fields.at, doc, _label(name, fields), unit, basis or "measured", value)

    def _conditions(self, fields: Record, rule: str) -> tuple[Condition, ...]:
        return tuple(Condition(self._names.expression(text, rule), text.at) for text in fields.get("when", ()))

    def _parts(self, parts: Iterable[Record], rule: str) -> tuple[Part, ...]:
        return tuple(Part(self._names.template(p["say"], rule), self._conditions(p, rule)) for p in parts if "say" in p)

    def _rule(self, name: str, fields: Record) -> dict[str, Any]:
        when = self._conditions(fields, name)
        try:
            clauses = clauses_of(condition.expression for condition in when)
        except ExpressionError as error:
            self._faults.add(when[0].at, str(error), name)
            clauses = []
        under = self._names.among(fields.get("under", ()), self._branch_ids, "parent", name)
        sites = self._names.among([fields["sites"]] if "sites" in fields else [], self._catalogue.facts, "fact", name)
        return {"id": name, "at": fields.at, "when": when, "clauses": clauses, "under": under, "sites": "".join(sites)}

    def _branch(self, name: str, fields: Record) -> Branch:
        repeats = "each" in fields
        if repeats and not {"value", "under"} <= fields.keys():
            self._faults.add(fields.at, "a branch with `each` needs `value` and `under`", name)
        shown = self._catalogue.facts if repeats else self._names.units
        return Branch(
            **self._rule(name, fields),
            label=self._names.template(fields.get("label") or Text.of("", fields.at), name, site=repeats),
            value=self._optional(fields, "value", name, site=repeats),
            unit=str(fields.get("unit", "")),
            show=self._names.among(fields.get("show", ()), shown, "fact", name),
            each=self._optional(fields, "each", name, site=True),
            top=max(1, int(fields.get("top", _DEFAULT_REPEATS))),
            keep=fields.get("keep", False),
            map={key: self._names.expression(text, name, site=True) for key, text in fields.get("map", {}).items()},
        )

    def _remark(self, name: str, fields: Record, topic: str) -> dict[str, Any]:
        for case in fields.get("tests", ()):
            self._names.among(case.get("facts", ()), self._names.units, "fact", name)
            self._names.among([case["hardware"]] if "hardware" in case else [], self._chips, "hardware", name)
            for site in case.get("sites", ()):
                self._names.among(site, self._names.site_facts, "site fact", name)
        say = self._parts(fields.get("say", ()), name)
        return self._rule(name, fields) | {"topic": str(topic), "say": say, "tests": fields.get("tests", [])}

    def _suggestion(self, name: str, fields: Record) -> Suggestion:
        cause = "".join(self._names.among([fields["cause"]] if "cause" in fields else [], self._causes, "cause", name))
        return Suggestion(
            **self._remark(name, fields, cause),
            title=str(fields.get("title", self._causes[cause].title if cause else "")),
            speedup=self._optional(fields, "speedup", name),
            stake=self._optional(fields, "stake", name),
        )

    def _read_kind(self, fields: Record) -> Kind:
        name, names = self._kind, self._names
        families = {chip.family for chip in self._chips.values()}
        default = [fields["default_hardware"]] if "default_hardware" in fields else []
        return Kind(
            name=name,
            doc=str(fields.get("doc", "")),
            hardware=names.among(fields.get("hardware", ()), families, "hardware family", name),
            default_hardware="".join(names.among(default, self._chips, "hardware", name)),
            whole=fields.get("whole", False),
            time=self._optional(fields, "time", name) or parse("total_ns"),
            collect=" ".join(fields.get("collect", "").split()),
            verdict=self._parts(fields.get("verdict", ()), name),
            conditions=names.among(fields.get("conditions", ()), names.units, "fact", name),
            roofline={str(key): names.expression(text, name) for key, text in fields.get("roofline", {}).items()},
        )

    def _ordered(self, entries: Mapping[str, Any], needs: Mapping[str, Iterable[str]]) -> dict[str, Any]:
        graph = {name: [need for need in needs[name] if need in entries] for name in entries}
        while True:
            try:
                return {name: entries[name] for name in TopologicalSorter(graph).static_order()}
            except CycleError as error:
                cycle = error.args[1][::-1]
                self._faults.add(entries[cycle[0]].at, f"a cycle: {' -> '.join(cycle)}", cycle[0])
                graph |= {name: [] for name in cycle}

    def _tree(self, branches: Mapping[str, Branch]) -> tuple[Branch, ...]:
        """The branches level by level, each level in the order written."""
        depths: dict[str, int] = {}
        for name, branch in self._ordered(branches, {n: b.under for n, b in branches.items()}).items():
            depths[name] = max((depths.get(parent, 0) + 1 for parent in branch.under), default=0)
            if depths[name] == MAX_TREE_DEPTH:
                self._faults.add(branch.at, f"the tree is deeper than the limit of {MAX_TREE_DEPTH} levels", name)
        roots = [name for name, fields in self._layers.section("branches").items() if not fields.get("under")]
        if not roots:
            at: Position = self._layers.section("kind")[self._kind].at
            self._faults.add(at, "there is no root: give one branch without `under`", self._kind)
        for name in roots[1:]:
            self._faults.add(branches[name].at, f"the key 'under' is missing: '{roots[0]}' is the root", name)
        return tuple(sorted(branches.values(), key=lambda branch: depths[branch.id]))


def _spelt(spelling: str, part: str) -> str:
    return spelling.replace("{}", part.replace("_", " ") if " " in spelling else part)


def _label(name: str, fields: Record) -> str:
    return str(fields.get("label") or fields.get("doc", name).rstrip("."))


def _table_value(text: str) -> float | str:
    value = None if text[:1].isalpha() else number(text)
    return value if value is not None and math.isfinite(value) else str(text)
