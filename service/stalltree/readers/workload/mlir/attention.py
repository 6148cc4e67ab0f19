"""Reads the sizes of an attention op."""

from collections.abc import Sequence

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.workload import shapes
from stalltree.readers.workload.mlir.axes import Axes, extents_of, indexing_maps, size_of
from stalltree.readers.workload.mlir.constants import Value
from stalltree.readers.workload.mlir.op_types import required, signature_of
from stalltree.readers.workload.mlir.ops import Op, UnreadableError
from stalltree.readers.workload.shapes import Operand, Size, product
from stalltree.v1 import Subject


def attention_of(op: Op, operands: list[Value], catalogue: Catalogue) -> Subject:
    inputs, outputs = signature_of(op)
    query, key, value = required(inputs, 3)
    if min(len(tensor.sides) for tensor in (query, key, value)) < 2:
        raise UnreadableError("query, key and value need two dimensions or more")
    if len(maps := indexing_maps(op)) >= 3:
        sizes = _sizes_by_map(maps[:3], [query, key, value])
    else:
        sizes = _sizes_by_place(query, key, value, op.is_set("transpose_v"))
    masks = [tensor for tensor in inputs[3:] if tensor and len(tensor.sides) > 1]
    tensors = [query, key, value, *masks, *required(outputs, 1)]
    subject = shapes.attention(sizes, tensors, catalogue, causal=_is_causal(op, operands, catalogue))
    subject.metrics["masked"] = bool(masks)
    if masks:
        subject.name += " masked"
    return subject


def _is_causal(op: Op, operands: list[Value], catalogue: Catalogue) -> bool | None:
    place = catalogue.lookup("mlir_causal_operand", op.key)
    if not isinstance(place, float):
        return op.is_set("is_causal")
    flag = operands[int(place)] if 0 <= place < len(operands) else None
    return bool(flag) if isinstance(flag, int) else None


def _sizes_by_place(query: Operand, key: Operand, value: Operand, is_value_transposed: bool) -> dict[str, Size]:
    """Takes each size from its usual axis. Rank 3 merges batch and heads."""
    return {
        "batch": product(query.sides[:-3]),
        "heads": product(query.sides[-3:-2]),
        "kv_heads": product(key.sides[-3:-2]),
        "queries": query.sides[-2],
        "keys": key.sides[-2],
        "head_dim": query.sides[-1],
        "value_dim": value.sides[-2 if is_value_transposed else -1],
    }


def _sizes_by_map(maps: Sequence[Axes], inputs: Sequence[Operand]) -> dict[str, Size]:
    extents, (query, key, value) = extents_of(maps, inputs), map(set, maps)
    shared, rows = query & key & value, [axis for axis in maps[0] if axis not in key]
    return {
        "batch": 1.0,
        # Where the query has further axes of its own, they are heads that share a key.
        "heads": size_of(extents, [*shared, *rows[:-1]]),
        "kv_heads": size_of(extents, shared),
        "queries": size_of(extents, rows[-1:]),
        "keys": size_of(extents, (key & value) - query),
        "head_dim": size_of(extents, (query & key) - value),
        "value_dim": size_of(extents, value - key),
    }
