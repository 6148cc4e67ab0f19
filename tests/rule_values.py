"""Evaluates the built-in rules on stated values, for tests whose expected figures are worked out by hand."""

from pytest import approx

from helpers import HERE, nodes
from stalltree.v1 import DiagnoseRequest, Hardware, Site, Subject


class Kind:
    """One kind of subject on one chip."""

    def __init__(self, name, chip):
        self._name, self._chip = name, chip

    def evaluate(self, values, sites=()):
        stated = {name: value if isinstance(value, str) else float(value) for name, value in values.items()}
        subject = Subject(kind=self._name, sites=sites)
        return HERE._engine.runner(self._name).evaluate(subject, Hardware(name=self._chip), stated)

    def check(self, values, expected, sites=()):
        """Checks the derived values. None stands for a value that is unknown."""
        derived = self.evaluate(values, sites).scope.values
        assert {name: derived[name] for name in expected} == approx(expected)

    def check_limit(self, rule, values, name, fires, does_not):
        """Checks that the rule fires on one side of a limit on one value, and not on the other."""
        found = [rule in self.evaluate(values | {name: value}).fired for value in (fires, does_not)]
        assert found == [True, False]

    def check_fix(self, rule, values, expected):
        """Checks every value that the rule's fix changes, with the likely value of each assumption."""
        evaluation = self.evaluate(values)
        (fix,) = (each.fix for each in evaluation.pack.suggestions if each.id == rule)
        assert {name: change.evaluate(evaluation.scope) for name, change in fix.after.items()} == approx(expected)

    def diagnose(self, facts, sites=()):
        labels = {name: value for name, value in facts.items() if isinstance(value, str)}
        metrics = {name: value for name, value in facts.items() if name not in labels}
        fields = {name: metrics.pop(name) for name in ("duration_ns", "count") if name in metrics}
        subject = Subject(kind=self._name, metrics=metrics, labels=labels, sites=sites, **fields)
        request = DiagnoseRequest(subjects=[subject], hardware=Hardware(name=self._chip), omit_dot=True)
        return HERE.diagnose(request).diagnoses[0]

    def check_tree(self, facts, expected, sites=()):
        tree = nodes(self.diagnose(facts, sites).tree)
        assert {id: tree[id].value for id in expected} == approx(expected)


def site(kind, name="a", **metrics):
    return Site(name=name, kind=kind, metrics=metrics)
