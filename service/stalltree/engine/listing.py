"""Describes the facts, rules and hardware in force."""

from collections.abc import Iterator

from stalltree.engine.engine import Engine
from stalltree.knowledge.chips.chip import Chip
from stalltree.knowledge.packs.model import Branch, Pack, Remark, Suggestion
from stalltree.v1 import FactInfo, HardwareFigure, HardwareInfo, KindInfo, ListKnowledgeResponse, RuleInfo


def listing(engine: Engine) -> ListKnowledgeResponse:
    library = engine.library
    packs = [library.pack(kind) for kind in library.kinds]
    return ListKnowledgeResponse(
        rules_revision=library.revision,
        engine=engine.name,
        kinds=[KindInfo(name=p.kind.name, doc=p.kind.doc, facts=_facts(p), rules=_rules(p)) for p in packs],
        hardware=[hardware_info(chip) for chip in library.chips.values()],
        causes={name: cause.title for pack in packs for name, cause in pack.causes.items()},
    )


def hardware_info(chip: Chip) -> HardwareInfo:
    figures = [
        HardwareFigure(key=key, value=value if isinstance(value, str) else f"{value:.10g}", source=source)
        for key, (value, source) in sorted(chip.entries.items())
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


def _rules(pack: Pack) -> Iterator[RuleInfo]:
    for rule in (*pack.suggestions, *pack.notices, *pack.branches):
        when = [condition.expression.text for condition in rule.when]
        info = RuleInfo(id=rule.id, role="notice", when=when, origin=rule.at.place)
        if isinstance(rule, Remark):
            info.cause, info.say = rule.topic, " ".join(part.template.text for part in rule.say)
        if isinstance(rule, Suggestion):
            info.role, info.title, info.formula = (
                "suggestion",
                rule.title,
                rule.speedup.text if rule.speedup else "",
            )
        if isinstance(rule, Branch):
            info.role, info.title, info.formula = ("branch", rule.label.text, rule.value.text if rule.value else "")
        yield info
