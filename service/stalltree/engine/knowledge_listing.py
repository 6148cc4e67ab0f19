"""Describes the facts, rules and hardware in force."""

from collections.abc import Iterator

from stalltree.engine.engine import Engine
from stalltree.engine.findings import described
from stalltree.knowledge.chips.chip import Chip, Chips, Entry
from stalltree.knowledge.packs.model import Fix, Sentence
from stalltree.knowledge.packs.pack import Pack
from stalltree.knowledge.packs.rules import Rule
from stalltree.v1 import FactInfo, HardwareFigure, HardwareInfo, KindInfo, ListKnowledgeResponse, RuleInfo, UnitInfo


def listing(engine: Engine) -> ListKnowledgeResponse:
    library = engine.library
    packs = [library.pack(kind) for kind in library.kinds]
    return ListKnowledgeResponse(
        rules_revision=library.revision,
        engine=engine.name,
        kinds=map(_kind, packs),
        hardware=_hardware(library.chips),
        causes={name: cause.title for pack in packs for name, cause in pack.causes.items()},
    )


def _kind(pack: Pack) -> KindInfo:
    kind = pack.kind
    units = [UnitInfo(name=unit.name, load=unit.load) for unit in kind.limits.units]
    return KindInfo(
        name=kind.name, doc=kind.doc, facts=_facts(pack), rules=_rules(pack), units=units, waits=kind.limits.waits
    )


def _hardware(chips: Chips) -> list[HardwareInfo]:
    # Ancestors first, so that a chip starts from its base's figures and no chain is walked twice.
    entries: dict[Chip | None, dict[str, Entry]] = {None: {}}
    for chip in sorted(chips.values(), key=lambda chip: chip.depth):
        entries[chip] = {**entries[chip.base], **chip.own}
    return [_chip(chip, entries[chip]) for chip in chips.values()]


def _chip(chip: Chip, entries: dict[str, Entry]) -> HardwareInfo:
    figures = [
        HardwareFigure(key=key, value=value if isinstance(value, str) else f"{value:.10g}", source=source)
        for key, (value, source, _) in sorted(entries.items())
    ]
    return HardwareInfo(name=chip.name, family=chip.family, title=chip.title, figures=figures)


def _facts(pack: Pack) -> Iterator[FactInfo]:
    for fact in pack.catalogue.facts.values():
        role = "label" if fact.unit == "text" else "metric"
        yield FactInfo(name=fact.name, role=role, doc=fact.doc, unit=fact.unit, counters=fact.counters)
    for name, derived in sorted(pack.derived.items()):
        yield FactInfo(name=name, role="derived", doc=derived.doc, unit=derived.unit, formula=derived.value.text)
    for name, limit in pack.thresholds.items():
        yield FactInfo(name=name, role="threshold", doc=limit.doc, unit=limit.unit, formula=f"{limit.value:g}")
    for name, guess in pack.assumptions.items():
        likely, whole = f"{guess.likely:g}", described(guess)
        yield FactInfo(name=name, role="assumption", doc=guess.doc, unit=guess.unit, formula=likely, assumption=whole)


def _rules(pack: Pack) -> Iterator[RuleInfo]:
    for rule in pack.suggestions:
        info = _rule(rule, "suggestion")
        parts = {"seen: ": rule.say, "do: ": rule.do, "edit: ": rule.edit} if rule.do else {"": rule.say}
        info.cause, info.say = rule.cause, "\n".join(part + _text(each) for part in parts for each in parts[part])
        info.title, info.formula = rule.title, _formula(rule.fix) if rule.fix else ""
        info.explained_by.extend(sorted(rule.explained_by))
        info.tried_after.extend(sorted(rule.tried_after))
        for setting in rule.settings:
            info.settings.add(name=setting.name, now=setting.now.text if setting.now else "", to=setting.to.text)
        yield info
    for notice in pack.notices:
        info = _rule(notice, "notice")
        info.cause, info.say = notice.code, " ".join(map(_text, notice.say))
        yield info
    for branch in pack.branches:
        info = _rule(branch, "branch")
        info.title, info.formula = branch.label.text, branch.value.text if branch.value else ""
        yield info


def _rule(rule: Rule, role: str) -> RuleInfo:
    return RuleInfo(id=rule.id, role=role, when=[test.expression.text for test in rule.when], origin=rule.at.place)


def _text(sentence: Sentence) -> str:
    when = " and ".join(condition.expression.text for condition in sentence.when)
    return f"[when {when}] {sentence.template.text}" if when else sentence.template.text


def _formula(fix: Fix) -> str:
    if fix.speedup:
        return fix.speedup.text
    return "; ".join(f"{name} becomes {expression.text}" for name, expression in fix.after.items())
