"""Facts in, diagnosis out, for one revision of the knowledge."""

from stalltree.engine.evaluation import Evaluation, Evaluator
from stalltree.engine.findings import findings_of, headline
from stalltree.engine.matcher import Matcher
from stalltree.engine.missing import missing_facts
from stalltree.engine.tree import Tree
from stalltree.knowledge.counters.catalogue import DURATION
from stalltree.knowledge.library import Library
from stalltree.v1 import Diagnosis, Hardware, Roofline, Subject, SubjectRef


class Engine:
    name = Matcher.name

    def __init__(self, library: Library) -> None:
        self.library = library
        self._evaluators: dict[str, Evaluator] = {}

    def evaluator(self, kind: str) -> Evaluator:
        if kind not in self._evaluators:
            self._evaluators[kind] = Evaluator(self.library.pack(kind), self.library.chips)
        return self._evaluators[kind]

    def diagnose(self, subject: Subject, hardware: Hardware) -> Diagnosis:
        evaluation = self.evaluator(subject.kind).evaluate(subject, hardware)
        kind, tree = evaluation.pack.kind, Tree(evaluation)
        diagnosis = Diagnosis(
            subject=reference(subject, evaluation),
            hardware=evaluation.chip.name if evaluation.chip else "",
            findings=findings_of(evaluation, tree),
            notices=evaluation.notices,
            whole=kind.whole,
            roofline=_roofline(evaluation),
            conditions=evaluation.figures(kind.conditions),
        )
        tree.write(diagnosis.tree)
        if (time := evaluation.number(kind.time)) is not None and time > 0:
            diagnosis.time_ns, diagnosis.time_basis = time, evaluation.basis(kind.time)
        for rule in evaluation.pack.notices:
            if rule.id in evaluation.fired:
                diagnosis.notices.add(code=rule.topic, message=evaluation.say(evaluation.spoken(rule.say)))
        if missing := missing_facts(evaluation):
            diagnosis.notices.append(missing)
        nothing = "Nothing stands out in the facts given." if missing else "Nothing stands out."
        parts = [part for part in evaluation.spoken(kind.verdict) if part.template.is_known(evaluation.scope)]
        diagnosis.verdict = f"{headline(diagnosis.findings) or nothing} {evaluation.say(parts)}".strip()
        return diagnosis


def reference(subject: Subject, evaluation: Evaluation) -> SubjectRef:
    return SubjectRef(
        kind=subject.kind,
        id=subject.id,
        name=subject.name,
        count=subject.count or 1,
        duration_ns=evaluation.scope.number(DURATION),
    )


def _roofline(evaluation: Evaluation) -> Roofline | None:
    values = {key: evaluation.number(value) for key, value in evaluation.pack.kind.roofline.items()}
    usable = {key: value for key, value in values.items() if value is not None and value > 0}
    return Roofline(**usable) if usable.keys() >= {"intensity", "peak", "bandwidth"} else None
