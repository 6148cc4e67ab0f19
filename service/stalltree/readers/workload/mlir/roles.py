"""Gives each op its role, such as loop, call or matmul, from the tables in rules/workload/mlir.yaml."""

import re
from fnmatch import translate
from functools import cache, lru_cache

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.workload.mlir.ops import Op

COSTED_ROLES = ("attention", "product", "dot_general", "einsum", "structured")
MULTIPLYING_ROLES = ("multiple", "multiply_add")
# Ops that pass over their data about once.
PASSING_ROLES = (*MULTIPLYING_ROLES, "passing", "fill", "cast", "sum", "difference", "quotient", "comparison")

SYMBOL = r'@("[^"\n]*+"|[\w.$-]++)'

_CUSTOM_TARGET = re.compile(rf'^\s*{SYMBOL}|\bcall_target_name\s*=\s*"([^"]*)"')
_DIALECT = re.compile(r"(?:torch\.(?:aten|prims)|\w+)\.")
_VARIANT = re.compile(r"_(?:backward(?:_data)?|forward|copy|like)$")


def title_of(op: Op, role: str = "") -> str:
    """Returns the op's name as a user knows it. The name of a call or a custom call includes its target."""
    if role == "call" and (callee := re.search(SYMBOL, op.source)):
        return f"{op.name} {callee[0]}"
    if op.key.endswith(".custom_call") and (target := _CUSTOM_TARGET.search(op.source)):
        return f"{op.name} @" + (target[1] or target[2]).strip('"')
    return op.name


class Roles:
    """Looks ops up in the tables `mlir_products` and `mlir_ops`. A pack's table such as `team.mlir_ops` comes first."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.equations = dict(reversed(_entries(catalogue, "mlir_products")))
        self._patterns: list[tuple[str, str]] = []
        self._roles_of_words: dict[str, str] = {}
        for role, names in _entries(catalogue, "mlir_ops"):
            if role.endswith("_words"):
                for word in names.lower().replace("_", "").split():
                    self._roles_of_words.setdefault(word, role.removesuffix("_words"))
            elif names.strip():
                self._patterns.append((role, names))
        self._role = cache(self._look_up)

    def of(self, op: Op) -> str:
        """Returns `product`, a key of `mlir_ops`, or `unknown`."""
        if (key := op.key).endswith(".custom_call"):
            key += title_of(op).removeprefix(op.name).strip().lower()
        return self._role(key)

    def is_cheap(self, op: Op) -> bool:
        """Tells whether the op touches no data. It may have another role too: a reshape is also a cast."""
        return any(_matches(op.key, names) for role, names in self._patterns if role == "cheap")

    def _look_up(self, key: str) -> str:
        if key in self.equations:
            return "product"
        if role := next((role for role, names in self._patterns if _matches(key, names)), ""):
            return role
        word = _DIALECT.sub("", key, count=1).partition(".")[0]
        return self._roles_of_words.get(_VARIANT.sub("", word).replace("_", ""), "unknown")


@lru_cache(maxsize=4096)
def _matches(key: str, patterns: str) -> bool:
    return bool(_compiled(patterns).match(key))


@lru_cache
def _compiled(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns.lower().split())))


def _entries(catalogue: Catalogue, name: str) -> list[tuple[str, str]]:
    own = sorted(table for table in catalogue.tables if table.endswith(f".{name}"))
    return [(key, str(value)) for table in (*own, name) for key, value in catalogue.tables[table].items()]
