"""Finds the facts that an unknown expression lacks. Only `explain` and failing cases ask, so this need not be fast."""

import ast
from collections.abc import Iterable

from stalltree.engine.evaluation import Evaluation
from stalltree.knowledge.language.compiler import Compiler, dotted
from stalltree.knowledge.language.expression import Expression
from stalltree.knowledge.language.operations import CHOOSERS, Value, truth


class AbsentInputs:
    """Follows expressions through derived values to raw facts. Of alternatives, it takes the one that lacks least."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._scope = evaluation.scope
        # Filled in dependency order, so that a long chain of derived values needs no deep recursion.
        self._for_value: dict[str, set[str]] = {}
        self._for_truth: dict[str, set[str]] = {}
        for name, derived in evaluation.pack.derived.items():
            value, tree = self._scope.values.get(name), derived.value.tree
            self._for_value[name] = self._to_be_known(tree) if value is None else set()
            self._for_truth[name] = self._to_be_true(tree) if not value else set()

    def of(self, *expressions: Expression) -> set[str]:
        return _all(self._to_be_true(expression.tree) for expression in expressions)

    def _to_be_true(self, node: ast.expr) -> set[str]:
        """Also follows `known(x)`, which is false and not unknown where x is absent."""
        if truth(self._value(node)):
            return set()
        match node:
            case ast.Call(ast.Name("known"), [argument]):
                return self._to_be_known(argument)
            case ast.BoolOp(operator, operands):
                return (_fewest if isinstance(operator, ast.Or) else _all)(map(self._to_be_true, operands))
        return self._for_truth.get(dotted(node) or "") or self._to_be_known(node)

    def _to_be_known(self, node: ast.expr) -> set[str]:
        if isinstance(node, ast.GeneratorExp):
            return set() if self._scope.sites else {"sites"}
        if isinstance(node, ast.List | ast.Tuple) or self._value(node) is not None:
            return set()
        if name := dotted(node):
            return self._for_value.get(name, {name} - {"unknown"})
        match node:
            case ast.IfExp(test, if_true, if_false):
                state, for_test = truth(self._value(test)), self._to_be_true(test)
                first = for_test | self._to_be_known(if_true) if state or for_test else set()
                return _fewest([first, self._to_be_known(if_false) if state is False else set()])
            case ast.Subscript(table, key):
                entry = self._value(key)
                return self._to_be_known(key) if entry is None else {f"{dotted(table)}.{entry}"}
            case ast.Call(ast.Name(function), arguments, keywords):
                combine = _fewest if function.endswith("_known") or function in CHOOSERS else _all
                return combine(map(self._to_be_known, [*arguments, *(keyword.value for keyword in keywords)]))
        return _all(self._to_be_known(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))

    def _value(self, node: ast.expr) -> Value:
        return Compiler().compile(node)(self._scope)


def _all(lacking: Iterable[set[str]]) -> set[str]:
    return set().union(*lacking)


def _fewest(lacking: Iterable[set[str]]) -> set[str]:
    """Returns the smallest set. An empty set stands for an alternative that no fact would help, so it is skipped."""
    return min(filter(None, lacking), key=len, default=set())
