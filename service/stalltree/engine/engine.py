"""Turns facts into a diagnosis, with one revision of the knowledge."""

from stalltree.engine.analysis import Analysis
from stalltree.engine.attachments import add_attachments
from stalltree.engine.evaluation import Evaluation
from stalltree.engine.evidence import figures_of
from stalltree.engine.findings import findings_of, headline, nothing_found
from stalltree.engine.gate_facts import GateFacts, gate_facts
from stalltree.engine.matcher import Matcher
from stalltree.engine.messages import known_words, message
from stalltree.engine.missing_facts import missing_facts
from stalltree.engine.plan import plan_of
from stalltree.engine.rule_runner import RuleRunner
from stalltree.engine.tree import Tree
from stalltree.knowledge.counters.catalogue import DURATION
from stalltree.knowledge.library import Library
from stalltree.v1 import Diagnosis, Hardware, Notice, Roofline, Subject, SubjectRef


class Engine:
    name = Matcher.name

    def __init__(self, library: Library) -> None:
        self.library = library
        self._runners: dict[str, RuleRunner] = {}

    def runner(self, kind: str) -> RuleRunner:
        if kind not in self._runners:
            self._runners[kind] = RuleRunner(self.library, kind)
        return self._runners[kind]

    def analyze(self, subject: Subject, hardware: Hardware, *, for_diff: bool = False) -> Analysis:
        runner = self.runner(subject.kind)
        evaluation = runner.evaluate(subject, hardware)
        diagnosis, plan = _diagnosis(subject, evaluation), plan_of(runner, evaluation)
        diagnosis.plan.extend(plan.steps)
        gate = gate_facts(evaluation) if for_diff else GateFacts()
        return Analysis(diagnosis, evaluation, subject.labels.get("file", ""), plan.removing_work, gate)


def _diagnosis(subject: Subject, evaluation: Evaluation) -> Diagnosis:
    kind, tree = evaluation.pack.kind, Tree(evaluation)
    diagnosis = Diagnosis(
        subject=reference(subject, evaluation),
        hardware=evaluation.chip.name if evaluation.chip else "",
        hardware_title=evaluation.chip.title if evaluation.chip else "",
        findings=findings_of(evaluation, tree),
        notices=evaluation.notices,
        run=kind.is_run,
        time_is=known_words(evaluation, kind.time_is) or None,
        roofline=_roofline(evaluation),
        must_match=figures_of(evaluation, kind.must_match),
    )
    tree.write(diagnosis.tree)
    if (time := evaluation.number(kind.time)) is not None and time > 0:
        diagnosis.time_ns, diagnosis.time_basis = time, evaluation.basis(kind.time)
    fired = [rule for rule in evaluation.pack.notices if rule.id in evaluation.fired]
    for rule in (rule for rule in fired if not rule.unless):
        diagnosis.notices.add(code=rule.code, message=message(evaluation, rule.say))
    # A pack's own `implausible` notice gives the reason, so it replaces the general notice.
    if not _has_notice(diagnosis, "implausible") and (impossible := _over_peak(evaluation)):
        diagnosis.notices.append(impossible)
    if missing := missing_facts(evaluation):
        diagnosis.notices.append(missing)
    for rule in (rule for rule in fired if rule.unless):
        if not any(_has_notice(diagnosis, code) for code in rule.unless):
            diagnosis.notices.add(code=rule.code, message=message(evaluation, rule.say))
    add_attachments(subject, evaluation, diagnosis)
    nothing = nothing_found(
        diagnosis.findings,
        lacks_facts=_has_notice(diagnosis, "missing_facts"),
        is_doubtful=_has_notice(diagnosis, "implausible"),
    )
    diagnosis.verdict = f"{headline(diagnosis.findings) or nothing} {known_words(evaluation, kind.verdict)}".strip()
    return diagnosis


def _has_notice(diagnosis: Diagnosis, code: str) -> bool:
    return any(notice.code == code for notice in diagnosis.notices)


def _over_peak(evaluation: Evaluation) -> Notice | None:
    for unit in evaluation.pack.kind.limits.units:
        if (load := evaluation.scope.number(unit.load) or 0.0) > evaluation.setting("peak.slack"):
            said = (
                f"The load on {unit.name} reads as {load:.0%} of its peak, so a count, the time or the chip is wrong."
            )
            return Notice(code="implausible", message=said)
    return None


def reference(subject: Subject, evaluation: Evaluation) -> SubjectRef:
    return SubjectRef(
        kind=subject.kind,
        id=subject.id,
        parent=subject.parent,
        name=subject.name,
        count=subject.count or 1,
        duration_ns=evaluation.scope.number(DURATION),
    )


def _roofline(evaluation: Evaluation) -> Roofline | None:
    values = {key: evaluation.number(value) for key, value in evaluation.pack.kind.roofline.items()}
    usable = {key: value for key, value in values.items() if value is not None and value > 0}
    return Roofline(**usable) if usable.keys() >= {"intensity", "peak", "bandwidth"} else None
