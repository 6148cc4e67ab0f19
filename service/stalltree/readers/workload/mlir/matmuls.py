"""Makes a subject of each matrix product in an op, with the precision that the op asks for."""

import re

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.workload import shapes
from stalltree.readers.workload.mlir.axes import extents_of, size_of
from stalltree.readers.workload.mlir.contractions import Contraction, dot_general, einsum, named_contraction
from stalltree.readers.workload.mlir.executions import Execution
from stalltree.readers.workload.mlir.linalg_generic import generic_contractions
from stalltree.readers.workload.mlir.op_types import enclosed
from stalltree.readers.workload.mlir.ops import Op, UnreadableError
from stalltree.readers.workload.mlir.roles import Roles
from stalltree.v1 import Subject

_PRECISIONS = ("default", "high", "highest")


def matmuls_of(execution: Execution, roles: Roles, catalogue: Catalogue) -> list[Subject]:
    op = execution.op
    if execution.role == "product":
        products = [named_contraction(op, roles.equations[op.key])]
    elif execution.role == "dot_general":
        products = [dot_general(op)]
    elif execution.role == "einsum":
        products = einsum(op, execution.operands)
    else:
        products = generic_contractions(op, roles)
    return [_subject(op, product, catalogue) for product in products]


def _subject(op: Op, product: Contraction, catalogue: Catalogue) -> Subject:
    tensors, axes = product
    if any(tensor.dtype == "complex" for tensor in tensors):
        raise UnreadableError("its numbers are complex")
    of_result = dict(zip(axes[2], tensors[2].sides, strict=True)) if len(axes[2]) == len(tensors[2].sides) else {}
    extents, (left, right, result) = extents_of(axes[:2], tensors[:2], of_result), map(set, axes)
    # An axis that only one factor has, and the result lacks, is summed before the product.
    groups = {
        "batch": left & right & result,
        "m": (left - right) & result,
        "n": (right - left) & result,
        "k": (left & right) - result,
    }
    subject = shapes.matmul({name: size_of(extents, group) for name, group in groups.items()}, tensors, catalogue)
    if op.key.startswith("stablehlo."):
        _add_precision(subject, op, tensors[0].dtype == tensors[1].dtype, catalogue)
    return subject


def _add_precision(subject: Subject, op: Op, is_of_one_type: bool, catalogue: Catalogue) -> None:
    """Records the precision asked of XLA. If the operands' precisions differ, the lower gives a safe lower bound."""
    stated = re.findall(r"DEFAULT|HIGHEST|HIGH", enclosed(op.text, r"\bprecision(?:_config)?\s*=\s*\[") or "")
    precision = min(map(str.lower, stated), key=_PRECISIONS.index) if stated and is_of_one_type else "default"
    if algorithm := re.search(r"\blhs_precision_type\s*=\s*(\w+)", op.text):
        family = shapes.family_of(algorithm[1], catalogue)
        stated_passes = re.search(r"\bnum_primitive_operations\s*=\s*([1-9]\d{0,2})\b", op.text)
        passes = int(stated_passes[1]) if stated_passes else 1
        if family == "f32":
            precision = "highest"
        elif family != subject.labels["dtype"] or passes > 1:
            subject.labels["algorithm.dtype"], subject.metrics["algorithm.passes"] = family, passes
            subject.name += f" as {family}" + (f" x{passes}" if passes > 1 else "")
            return
    if subject.labels["dtype"] == "f32":
        subject.labels["precision"] = precision
        subject.name += "" if precision == "default" else f" {precision}"
