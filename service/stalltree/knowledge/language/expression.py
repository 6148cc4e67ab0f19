"""Parses expressions, which are written in a small subset of Python's syntax."""

import ast
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from stalltree.knowledge.language.compiler import Compiler, Evaluate, ExpressionError
from stalltree.knowledge.language.scope import Scope

MAX_LENGTH = 4000


@dataclass(eq=False, slots=True)
class Expression:
    """Each mapping gives what the expression reads, with the column where it first does."""

    text: str
    tree: ast.expr
    evaluate: Evaluate
    names: Mapping[str, int]
    site_names: Mapping[str, int]
    tables: Mapping[str, int]
    rules: Mapping[str, int]
    comparisons: Sequence[ast.Compare]
    needs_site: bool

    def number(self, scope: Scope) -> float | None:
        """Returns the value if it is a number, and None if it is text or unknown."""
        value = self.evaluate(scope)
        return value if type(value) is float else None


class Choice(NamedTuple):
    test: Expression
    if_true: Expression
    if_false: Expression


@lru_cache(maxsize=8192)
def parse(text: str) -> Expression:
    if len(text) > MAX_LENGTH:
        raise ExpressionError(f"longer than the limit of {MAX_LENGTH} characters")
    text = str(text).strip().replace("\n", " ")
    return from_tree(_syntax(text), text)


def from_tree(tree: ast.expr, text: str) -> Expression:
    read = Compiler()
    evaluate = read.compile(tree)
    return Expression(
        text, tree, evaluate, read.names, read.site_names, read.tables, read.rules, read.comparisons, read.needs_site
    )


@lru_cache(maxsize=1024)
def choice_of(expression: Expression) -> Choice | None:
    """Returns the three parts of `a if test else b`, and None for any other expression."""
    tree = expression.tree
    if not isinstance(tree, ast.IfExp):
        return None
    return Choice(*(from_tree(node, ast.unparse(node)) for node in (tree.test, tree.body, tree.orelse)))


def _syntax(text: str) -> ast.expr:
    if text.isdigit():
        text = text.lstrip("0") or "0"  # Python refuses 010.
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text, mode="eval").body
    except SyntaxError as error:
        raise ExpressionError(f"cannot read the expression: {error.msg}", (error.offset or 1) - 1) from None
    except (ValueError, RecursionError, MemoryError):
        raise ExpressionError("cannot read the expression: too deeply nested, or not text") from None
