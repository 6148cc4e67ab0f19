"""Analyses the subjects of one request as they come, and gives each subject a unique id."""

from stalltree.engine.analysis import Analysis
from stalltree.engine.engine import Engine
from stalltree.engine.summary.trees import worth_expanding
from stalltree.ids import UniqueIds
from stalltree.v1 import Hardware, Subject


class Batch:
    def __init__(self, engine: Engine, hardware: Hardware, *, for_diff: bool = False) -> None:
        self._engine, self._hardware, self._for_diff = engine, hardware, for_diff
        self._ids = UniqueIds()
        self._with_trees: list[Analysis] = []
        self.analyses: list[Analysis] = []

    def add(self, subject: Subject) -> Analysis:
        analysis = self._engine.analyze(subject, self._hardware, for_diff=self._for_diff)
        reference = analysis.diagnosis.subject
        reference.parent = self._ids.latest(subject.parent)
        reference.id = self._ids.claim(subject.id)
        self.analyses.append(analysis)
        self._with_trees.append(analysis)
        return analysis

    def expanded(self, top: int) -> set[Analysis]:
        return worth_expanding(self._with_trees, top)

    def forget_cheap_trees(self, top: int) -> None:
        """Frees the trees that a summary will not draw. A stream has sent them already."""
        kept = self.expanded(top)
        for analysis in self._with_trees:
            if analysis not in kept:
                analysis.forget_tree()
        self._with_trees = [analysis for analysis in self._with_trees if analysis in kept]
