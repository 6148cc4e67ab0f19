"""A rule's conditions as alternatives of plain tests: the form that a rule engine matches.

A rule is true if all the tests of one clause are. A test on an unknown value is never true,
and negation is pushed down into the tests, so `not unknown` is never true either.
"""

import ast
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from stalltree.knowledge.language.compiler import ExpressionError, dotted
from stalltree.knowledge.language.expression import Expression

MAX_CLAUSES = 64
MAX_TESTS = 100
MAX_JOINS = 14

_OPERATORS = {ast.Lt: "lt", ast.LtE: "lte", ast.Gt: "gt", ast.GtE: "gte"}
_OPPOSITES = {"lt": "gte", "lte": "gt", "gt": "lte", "gte": "lt"}


class Test(NamedTuple):
    left: Expression
    operator: str
    right: Expression | float


class Join(NamedTuple):
    rule: str
    fired: bool


class Clause(NamedTuple):
    tests: tuple[Test, ...] = ()
    joins: tuple[Join, ...] = ()


def clauses_of(conditions: Iterable[Expression]) -> list[Clause]:
    return _all_of(_of_condition(condition) for condition in conditions)


@lru_cache(maxsize=4096)
def _of_condition(condition: Expression) -> list[Clause]:
    return _expand(condition.tree, True, condition.text)


def _expand(node: ast.expr, wanted: bool, text: str) -> list[Clause]:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return _expand(node.operand, not wanted, text)
    if isinstance(node, ast.BoolOp):
        parts = [_expand(value, wanted, text) for value in node.values]
        if isinstance(node.op, ast.And) == wanted:
            return _all_of(parts)
        return _within_limits([clause for part in parts for clause in part])
    if isinstance(node, ast.Call) and dotted(node.func) == "fired":
        return [Clause(joins=(Join(dotted(node.args[0]) or "", wanted),))]
    if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in _OPERATORS:
        operator, right = _OPERATORS[type(node.ops[0])], node.comparators[0]
        bound = right.value if isinstance(right, ast.Constant) else None
        limit = float(bound) if isinstance(bound, int | float) else _operand(right, text)
        return [Clause((Test(_operand(node.left, text), operator if wanted else _OPPOSITES[operator], limit),))]
    return [Clause((Test(_operand(node, text), "neq" if wanted else "eq", 0.0),))]


def _operand(node: ast.expr, text: str) -> Expression:
    operand = Expression(node, text.encode()[node.col_offset : node.end_col_offset].decode())
    if operand.rules:
        raise ExpressionError("fired() can be combined only with `and`, `or` and `not`", node.col_offset)
    return operand


def _all_of(parts: Iterable[list[Clause]]) -> list[Clause]:
    clauses = [Clause()]
    for part in parts:
        clauses = _within_limits(
            [Clause(a.tests + b.tests, tuple(dict.fromkeys(a.joins + b.joins))) for a in clauses for b in part]
        )
    return clauses


def _within_limits(clauses: list[Clause]) -> list[Clause]:
    if len(clauses) > MAX_CLAUSES:
        raise ExpressionError(f"over the engine's limit of {MAX_CLAUSES} alternatives: derive part of the `or`")
    for clause in clauses:
        if len(clause.tests) > MAX_TESTS:
            raise ExpressionError(f"over the engine's limit of {MAX_TESTS} comparisons in one rule")
        if len(clause.joins) > MAX_JOINS:
            raise ExpressionError(f"over the engine's limit of {MAX_JOINS} fired() calls in one rule")
    return clauses
