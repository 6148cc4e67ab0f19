"""Costs the matmul and attention ops, with the counts and timings in their comments, and lists the other ops."""

from collections import defaultdict, deque
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.workload.mlir.attention import attention_of
from stalltree.readers.workload.mlir.comments import CommentHint
from stalltree.readers.workload.mlir.executions import Execution, RunCount
from stalltree.readers.workload.mlir.matmuls import matmuls_of
from stalltree.readers.workload.mlir.op_types import tensors_in
from stalltree.readers.workload.mlir.ops import Op, UnreadableError
from stalltree.readers.workload.mlir.roles import COSTED_ROLES, MULTIPLYING_ROLES, PASSING_ROLES, Roles, title_of
from stalltree.readers.workload.mlir.uncosted_ops import UncostedOp
from stalltree.readers.workload.shapes import Operand, bytes_of, product
from stalltree.v1 import Subject


class CostedOp(NamedTuple):
    subject: Subject
    runs: RunCount
    line: int


class Costing:
    def __init__(self, hints: Iterable[CommentHint], roles: Roles, catalogue: Catalogue) -> None:
        self._hints, self._roles, self._catalogue = deque(hints), roles, catalogue
        self._bytes_of = cache(lambda tensor: bytes_of(tensor, catalogue) or 0.0)
        self.costed: list[CostedOp] = []
        self.uncosted: dict[Op, UncostedOp] = {}
        self._fills: dict[str, Op] = {}  # By result.

    def add_all(self, live: list[Execution], commented_out: list[Execution]) -> None:
        """Goes through the ops in the file's order, since a comment describes the op that follows it."""
        by_op: dict[Op, list[Execution]] = defaultdict(list)
        for execution in live + commented_out:
            by_op[execution.op].append(execution)
        many_products = self._catalogue.thresholds["scalar_products.many"]
        in_comments = {execution.op for execution in commented_out}
        for op, executions in sorted(by_op.items(), key=lambda entry: entry[0].line):
            role, is_in_comment = executions[0].role, op in in_comments
            if role in COSTED_ROLES:
                try:
                    if not self._measure(executions):
                        self._record_single_pass(executions, is_in_comment)
                except UnreadableError as error:
                    self._record_uncosted(executions, "it is cut off" if op.is_cut_off else str(error), is_in_comment)
            elif role not in PASSING_ROLES:
                self._record_uncosted(executions, "", is_in_comment)
            elif role in MULTIPLYING_ROLES and "tensor" not in op.text and _total(executions) >= many_products:
                self._record_uncosted(executions, "it is scalar or vector code in loops", is_in_comment)
            else:
                self._record_single_pass(executions, is_in_comment)

    def _measure(self, executions: list[Execution]) -> bool:
        """Returns False for an op that holds no matmul, such as an elementwise `linalg.generic`."""
        op = executions[0].op
        measured = [(execution.runs, self._subjects(execution)) for execution in executions]
        first_runs, first_subjects = measured[0]
        if not first_subjects:
            return False
        # A fill that zeroes the result is part of the matmul, whose bytes include that result.
        for name in self._fills.keys() & op.operands[-1:]:
            self.uncosted.pop(self._fills.pop(name), None)
        hint = self._hint_for(op)
        if hint.calls:
            measured = [(RunCount(hint.calls, first_runs.side_by_side), first_subjects)]
        for runs, subjects in measured:
            for subject in subjects:
                if runs.side_by_side > 1:
                    subject.metrics["side_by_side"] = runs.side_by_side
                # The timing of an op with several matmuls cannot be divided among them.
                if hint.time_ns is not None and len(subjects) == 1:
                    subject.duration_ns = hint.time_ns
                if hint.device:
                    subject.labels["device"] = hint.device
                self.costed.append(CostedOp(subject, runs, op.line))
        return True

    def _subjects(self, execution: Execution) -> list[Subject]:
        if execution.role == "attention":
            return [attention_of(execution.op, execution.operands, self._catalogue)]
        return matmuls_of(execution, self._roles, self._catalogue)

    def _record_uncosted(self, executions: list[Execution], reason: str, is_in_comment: bool) -> None:
        op, role = executions[0].op, executions[0].role
        # An op on scalars costs next to nothing, and prose in a comment often only mentions an op.
        is_certain = bool(reason and op.operands) and not is_in_comment
        tensors = tensors_in(op)
        if not is_certain and not tensors:
            return
        calls = None if role in ("unknown", "call") else self._hint_for(op).calls
        total = calls or _total(executions)
        if total and not is_in_comment:
            title = title_of(op, role)
            is_assumed = not calls and any(execution.runs.assumption for execution in executions)
            self.uncosted[op] = UncostedOp(
                title, reason, op.line, total, is_assumed, role != "unknown", self._largest(tensors)
            )

    def _record_single_pass(self, executions: list[Execution], is_in_comment: bool) -> None:
        """Records an op that passes over its data about once. An op on scalars, such as a counter, is left out."""
        op, total = executions[0].op, _total(executions)
        tensors = tensors_in(op)
        if is_in_comment or not total or all(tensor and product(tensor.sides) == 1 for tensor in tensors):
            return
        is_assumed = any(execution.runs.assumption for execution in executions)
        self.uncosted[op] = UncostedOp(title_of(op), "", op.line, total, is_assumed, False, self._largest(tensors))
        if executions[0].role == "fill":
            self._fills |= dict.fromkeys(op.results or op.operands[-1:], op)

    def _largest(self, tensors: list[Operand | None]) -> float:
        return max(map(self._bytes_of, filter(None, tensors)), default=0.0)

    def _hint_for(self, op: Op) -> CommentHint:
        """Returns the latest count and timing in the comments between the previous op and this op's last line."""
        merged = CommentHint(op.line)
        while self._hints and self._hints[0].line <= op.last_line:
            hint = self._hints.popleft()
            if hint.calls:
                merged = merged._replace(calls=hint.calls)
            if hint.time_ns is not None:
                merged = merged._replace(time_ns=hint.time_ns, device=hint.device)
        return merged


def _total(executions: list[Execution]) -> int:
    return sum(execution.runs.total for execution in executions)
