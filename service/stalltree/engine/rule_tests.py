"""Runs the cases that are written beside each rule."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from stalltree.engine.conditions import holds
from stalltree.engine.engine import Engine
from stalltree.engine.evaluation import Evaluation
from stalltree.engine.findings import finding_of, why_no_gain
from stalltree.engine.messages import message
from stalltree.knowledge.faults import Fault
from stalltree.knowledge.language.operations import Value
from stalltree.knowledge.packs.document import Record
from stalltree.knowledge.packs.model import Pack, Remark, Suggestion
from stalltree.knowledge.packs.schema_types import number
from stalltree.v1 import Finding, Hardware, Site, Subject

_SPEEDUP_TOLERANCE = 0.01


class CaseResults(NamedTuple):
    cases: int
    failures: list[Fault]
    never_fired: list[str]


def run_cases(engine: Engine) -> CaseResults:
    count, failures, rules = 0, [], set()
    fired: set[str] = set()
    for kind in engine.library.kinds:
        pack = engine.library.pack(kind)
        for rule in (*pack.suggestions, *pack.notices):
            rules.add(rule.id)
            for case in rule.tests:
                count += 1
                subject, stated = case_subject(pack, case)
                evaluation = engine.runner(kind).evaluate(subject, Hardware(name=case.get("hardware")), stated)
                fired.update(evaluation.fired)
                failures += [Fault(case.at, rule.id, text) for text in _differences(rule, case, evaluation)]
    return CaseResults(count, sorted(set(failures)), sorted(rules - fired))


def case_subject(pack: Pack, case: Record) -> tuple[Subject, dict[str, Value]]:
    """Returns a case's facts as a subject, and apart from it the other values that the case states outright."""
    subject, given = Subject(kind=pack.kind.name), case.get("facts", {})
    _fill(pack, subject, {name: text for name, text in given.items() if name in pack.catalogue.facts})
    for facts in case.get("sites", ()):
        site = subject.sites.add(name=facts.get("name"), kind=facts.get("kind"))
        _fill(pack, site, {name: text for name, text in facts.items() if name not in ("name", "kind")})
    stated: dict[str, Value] = {
        str(name): str(text) if pack.units.get(name) == "text" or number(text) is None else number(text)
        for name, text in given.items()
        if name not in pack.catalogue.facts or name in ("name", "count")
    }
    return subject, stated


def _fill(pack: Pack, target: Subject | Site, facts: Mapping[str, str]) -> None:
    for name, text in facts.items():
        if pack.units[name] != "text" and (value := number(text)) is not None:
            target.metrics[name] = value
        else:
            target.labels[name] = text


def _differences(rule: Remark, case: Record, evaluation: Evaluation) -> Iterator[str]:
    for notice in evaluation.notices:
        if notice.code in ("unknown_fact", "implausible"):
            yield f"the case's facts are at fault. {notice.message}"
    fires = rule.id in evaluation.fired
    if fires and not case["fires"]:
        yield "expected not to fire, but it fired"
    elif case["fires"] and not fires:
        states = ((c.expression.text, holds([c], evaluation.scope)) for c in rule.when)
        reasons = [f"`{text}` is {'unknown' if state is None else 'false'}" for text, state in states if not state]
        reasons = reasons or ["another finding explains or contradicts it"]
        yield f"expected to fire, but {' and '.join(reasons)}"
    elif fires:
        said = finding_of(evaluation, rule).message if isinstance(rule, Suggestion) else message(evaluation, rule.say)
        yield from (f"expected the message to hold '{t}', got '{said}'" for t in case.get("says", ()) if t not in said)
        if isinstance(rule, Suggestion):
            yield from _fix_differences(case, finding_of(evaluation, rule), why_no_gain(evaluation, rule))
        else:
            yield from _fix_differences(case, Finding(), "a notice has no gain")


def _fix_differences(case: Record, finding: Finding, why_none: str) -> Iterator[str]:
    for key in ("speedup", "speedup_low", "speedup_high"):
        speedup = getattr(finding, key)
        if key in case and not math.isclose(speedup, case[key], rel_tol=_SPEEDUP_TOLERANCE):
            got = f"{speedup:.4g}" if speedup else f"none: {why_none}"
            yield f"expected a {key} of {case[key]:g}, got {got}"
    settings = {setting.name: setting.to for setting in finding.settings}
    for name, to in case.get("sets", {}).items():
        if settings.get(name) != to:
            yield f"expected it to set {name} to {to}, got {settings.get(name, 'no such setting')}"
    if "then" in case and finding.then != case["then"]:
        yield f"expected '{case['then']}' to limit next, got '{finding.then}'"
