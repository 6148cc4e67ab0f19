"""Reads the sizes of one MLIR op, in each dialect's spelling."""

import re
from collections.abc import Iterable, Mapping, Sequence

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.workload.shapes import Operand, Size, attention, matmul, product
from stalltree.v1 import Subject

OP = re.compile(
    r'\s*(?:%[^=]{1,200}=\s*)?(?:torch\.operator\s+)?"?('
    r"torch\.aten\._?scaled_dot_product_\w*attention\w*|torch\.aten\.(?:mm|bmm|matmul|linear)"
    r"|iree_linalg_ext\.(?:online_)?attention|tm_tensor\.attention"
    r"|linalg\.(?:batch_)?matmul(?:_transpose_[ab])?|linalg\.contract|tosa\.matmul"
    r"|(?:stablehlo|mhlo)\.dot(?:_general)?"
    r")(?![\w])"
)

_TYPE = re.compile(r"vtensor<\[([\d?, -]{0,200})\],\s*(\w+)|(?:tensor|memref)<((?:[\d?]{1,15}x){0,16})([a-z]\w*)")
_MAP = re.compile(r"affine_map<\([^()]*\)\s*->\s*\(([^()]*)\)>")
_OUTS = re.compile(r"\bouts\s*\(([^()]*)\)")
_INS = re.compile(r"\bins\s*\(([^()]*)\)")

Axes = Sequence[str]


class IncompleteError(Exception):
    """The statement names an op, but does not give its shapes."""


def is_whole(text: str) -> bool:
    if re.search(r"\bins\s*\(", text) or "indexing_maps" in text:
        return bool(_OUTS.search(text))
    return bool(_TYPE.search(text.rpartition("->")[2])) and "->" in text and text.count("(") == text.count(")")


def subject_of(text: str, constants: Mapping[str, str], catalogue: Catalogue) -> Subject:
    start = OP.match(text)
    name, rest = (start[1], text[start.end() :]) if start else ("", "")
    ins, outs = _INS.search(rest), _OUTS.search(rest)
    before, _, after = (ins[1], "", outs[1]) if ins and outs else rest.rpartition("->")
    inputs, outputs = _tensors(before), _tensors(after)
    maps = [[axis.strip() for axis in axes.split(",")] for axes in _MAP.findall(rest) if axes.strip()]
    if len(inputs) < (3 if "attention" in name else 2) or not outputs:
        raise IncompleteError("its operands' shapes are not given")
    if "attention" not in name:
        axes = maps if len(maps) == 3 else _matmul_axes(name, rest, inputs[0], inputs[1])
        return _matmul(axes, [*inputs[:2], outputs[0]], catalogue)
    if min(len(tensor.sides) for tensor in inputs[:3]) < 2:
        raise IncompleteError("query, key and value need two dimensions or more")
    causal = _is_causal(name, rest, constants) if name.startswith("torch") else "is_causal = true" in rest
    sizes = _sizes_by_map(maps, inputs) if len(maps) >= 4 else _sizes_by_place(*inputs[:3])
    masks = [tensor for tensor in inputs[3:] if len(tensor.sides) > 1]
    subject = attention(sizes, [*inputs[:3], *masks, outputs[0]], catalogue, causal=causal)
    subject.metrics["masked"] = bool(masks)
    if masks:
        subject.name += " masked"
    return subject


def _tensors(text: str) -> list[Operand]:
    return [
        Operand(
            tuple(float(s) if s.isdigit() else None for s in re.findall(r"-?\d{1,15}|\?", listed or crossed)), a or b
        )
        for listed, a, crossed, b in _TYPE.findall(text)
    ]


def _is_causal(name: str, text: str, constants: Mapping[str, str]) -> bool | None:
    operands = re.findall(r"%[\w.#]+", text.partition(" : ")[0])
    place = 4 if "flash" in name else 6 if "efficient" in name or "cudnn" in name else 5
    return {"true": True, "false": False}.get(constants.get("".join(operands[place : place + 1]), ""))


def _sizes_by_place(query: Operand, key: Operand, value: Operand) -> dict[str, Size]:
    """Takes each size from its usual axis. Rank 3 merges batch and heads."""
    return {
        "batch": product(query.sides[:-3]),
        "heads": product(query.sides[-3:-2]),
        "kv_heads": product(key.sides[-3:-2]),
        "queries": query.sides[-2],
        "keys": key.sides[-2],
        "head_dim": query.sides[-1],
        "value_dim": value.sides[-1],
    }


def _extents(maps: Sequence[Axes], tensors: Sequence[Operand]) -> dict[str, Size]:
    extents: dict[str, Size] = {}
    for axes, tensor in zip(maps, tensors, strict=False):
        if len(axes) != len(tensor.sides):
            raise IncompleteError("an operand's rank does not fit the op")
        for axis, side in zip(axes, tensor.sides, strict=True):
            if side and (known := extents.get(axis)) and side != known and 1 not in (side, known):
                raise IncompleteError(f"its operands disagree on a size: {known:.0f} and {side:.0f}")
            extents[axis] = max(filter(None, (side, extents.get(axis))), default=None)
    return extents


def _size(extents: Mapping[str, Size], axes: Iterable[str]) -> Size:
    return product(extents.get(axis) for axis in sorted(axes))


def _sizes_by_map(maps: Sequence[Axes], inputs: Sequence[Operand]) -> dict[str, Size]:
    extents, (query, key, value) = _extents(maps[:3], inputs), map(set, maps[:3])
    shared, rows = query & key & value, [axis for axis in maps[0] if axis not in key]
    return {
        "batch": 1.0,
        # Where the query has further axes of its own, they are heads that share a key.
        "heads": _size(extents, [*shared, *rows[:-1]]),
        "kv_heads": _size(extents, shared),
        "queries": _size(extents, rows[-1:]),
        "keys": _size(extents, (key & value) - query),
        "head_dim": _size(extents, (query & key) - value),
        "value_dim": _size(extents, value - key),
    }


def _matmul(maps: Sequence[Axes], tensors: list[Operand], catalogue: Catalogue) -> Subject:
    extents, (left, right, result) = _extents(maps[:2], tensors), map(set, maps)
    groups = {"batch": left & right & result, "m": left - right, "n": right - left, "k": (left & right) - result}
    return matmul({name: _size(extents, axes) for name, axes in groups.items()}, tensors, catalogue)


def _matmul_axes(name: str, text: str, left: Operand, right: Operand) -> list[Axes]:
    """Returns names for the axes of both operands and of the result."""
    a, b = [f"a{n}" for n in range(len(left.sides))], [f"b{n}" for n in range(len(right.sides))]
    if "dot_general" in name:
        batching, contracting = _dimension_pairs(text, "batching"), _dimension_pairs(text, "contracting")
    else:
        batching = list(zip(range(len(a) - 3, -1, -1), range(len(b) - 3, -1, -1), strict=False))
        left_depth = len(a) - 2 if name.endswith("transpose_a") else len(a) - 1
        right_depth = len(b) - 1 if name.endswith(("transpose_b", "linear")) else len(b) - 2
        contracting = [(left_depth, max(0, right_depth))]
    for mine, theirs in batching + contracting:
        if not (0 <= mine < len(a) and theirs < len(b)):
            raise IncompleteError("it names a dimension that its operands do not have")
        b[theirs] = a[mine]
    return [a, b, [axis for axis in a + b if axis not in {a[mine] for mine, _ in contracting}]]


def _dimension_pairs(text: str, role: str) -> list[tuple[int, int]]:
    short = re.search(rf"{role}_dims\s*=\s*\[([^\]]*)\]\s*x\s*\[([^\]]*)\]", text)
    long = [re.search(rf"{side}_{role}_dimensions\s*=\s*\[([^\]]*)\]", text) for side in ("lhs", "rhs")]
    lists = short.groups() if short else [match[1] if match else "" for match in long]
    left, right = ([int(number) for number in re.findall(r"\d{1,3}", numbers)] for numbers in lists)
    return list(zip(left, right, strict=False))
