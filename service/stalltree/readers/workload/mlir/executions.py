"""Counts how often each op runs: once for each trip of the loops round it, and for each call of its function."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stalltree.readers.workload.mlir.call_graph import CallGraph, Function
from stalltree.readers.workload.mlir.constants import Value, Values, evaluate, operand_values
from stalltree.readers.workload.mlir.ops import Op, Region
from stalltree.readers.workload.mlir.roles import COSTED_ROLES, PASSING_ROLES, Roles
from stalltree.readers.workload.mlir.trip_counts import counted_trips, torch_trips, while_loop

_REPORTED_ROLES = (*COSTED_ROLES, "costly", "unknown")
_LARGEST_COUNT = 2**64
# A function is walked once for each set of constant arguments, up to this many, so reading stays linear.
_MOST_CONTEXTS = 16

# Calls share one walk of a function if they have the same constant arguments and the same `side_by_side`.
_CallContext = tuple[tuple[tuple[str, int], ...], int]
_ANY_CALL: _CallContext = (), 1


class CountAssumption(NamedTuple):
    """Says why a run count is assumed and not known."""

    line: int
    reason: str
    may_be_more: bool = True  # Whether the real count can be higher.


class RunCount(NamedTuple):
    total: int = 1
    side_by_side: int = 1  # How many of the runs happen at once, in parallel loops.
    assumption: CountAssumption | None = None  # Of several, the first in the file.

    def within(self, outer: "RunCount") -> "RunCount":
        total, side_by_side = self.total * outer.total, self.side_by_side * outer.side_by_side
        return RunCount(
            min(total, _LARGEST_COUNT), min(side_by_side, _LARGEST_COUNT), _earliest(self.assumption, outer.assumption)
        )

    def plus(self, other: "RunCount") -> "RunCount":
        return RunCount(self.total + other.total, other.side_by_side, _earliest(self.assumption, other.assumption))

    def assuming(self, line: int, reason: str, may_be_more: bool = True) -> "RunCount":
        return RunCount(assumption=CountAssumption(line, reason, may_be_more)).within(self)


ONCE = RunCount()


class Execution(NamedTuple):
    op: Op
    role: str
    operands: list[Value]
    runs: RunCount


def executions_of(body: Region, roles: Roles, separators: Sequence[int]) -> list[Execution]:
    """Returns the ops that do work, each once for every context that calls it. An op that never runs has total 0."""
    return list(_Walk(CallGraph(body, roles, separators), roles).everything())


def _earliest(*assumptions: CountAssumption | None) -> CountAssumption | None:
    return min(filter(None, assumptions), default=None)


class _Walk:
    def __init__(self, graph: CallGraph, roles: Roles) -> None:
        self._graph, self._roles = graph, roles
        self._calls: dict[Function, dict[_CallContext, RunCount]] = defaultdict(dict)

    def everything(self) -> Iterator[Execution]:
        for group in self._graph.callers_first():
            for function, (constants, _), runs in self._entries(group):
                yield from self._region(function.body, Values(dict(constants)), runs)

    def _entries(self, group: list[Function]) -> list[tuple[Function, _CallContext, RunCount]]:
        """Returns the ways in which a group of functions is entered. All its callers have been walked."""
        first = min(group, key=lambda function: function.line)
        calls = [(function, *call) for function in group for call in self._calls[function].items()]
        uncalled = RunCount(int(any(function.is_entry for function in group)))
        if len(group) == 1 and first not in first.callees:
            return calls or [(first, _ANY_CALL, uncalled)]
        entered = RunCount(0) if calls else uncalled
        for _, _, runs in calls:
            entered = entered.plus(runs)
        entered = entered.assuming(first.line, f"@{first.name} is recursive, and is counted to a depth of one")
        return [(function, _ANY_CALL, entered) for function in group]

    def _region(self, region: Region, values: Values, runs: RunCount) -> Iterator[Execution]:
        for place, op in enumerate(region.ops):
            if place == region.first_block_size:
                reason = f"jumps lead to the blocks from line {op.line} on, which are counted once"
                runs = runs.assuming(op.line, reason)
            role = self._roles.of(op)
            callees = self._graph.referred_to.get(op, [])
            for callee in callees:
                self._call(op, role, callee, values, runs)
            if role in _REPORTED_ROLES or (role == "call" and not callees):
                yield Execution(op, role, operand_values(op, values), runs)
            elif role in PASSING_ROLES and not self._roles.is_cheap(op):
                yield Execution(op, role, [], runs)
            if op.regions and role not in ("function", "inert", *COSTED_ROLES):
                yield from self._regions_of(op, role, values, runs)
            evaluate(op, role, values)

    def _regions_of(self, op: Op, role: str, values: Values, runs: RunCount) -> Iterator[Execution]:
        per_region, invariants = self._region_runs(op, role, values)
        # A region's own names hide any constants of the same name outside it.
        outer = values.new_child(dict.fromkeys(op.declared))
        for region, own in zip(op.regions, per_region, strict=True):
            inner = outer.new_child(dict.fromkeys(region.arguments))
            if region is op.regions[-1]:
                inner.update(invariants)
            yield from self._region(region, inner, own.within(runs))

    def _call(self, op: Op, role: str, callee: Function, values: Values, runs: RunCount) -> None:
        if not runs.total:
            return
        arguments = operand_values(op, values)
        # A dispatch also names its workload, so its operands may not be the function's.
        given = zip(callee.parameters, arguments, strict=True) if len(arguments) == len(callee.parameters) else ()
        constants = tuple((name, value) for name, value in given if isinstance(value, int))
        if role != "call":
            reason = f"the {op.name} on line {op.line} names @{callee.name}, and is taken to call it once"
            constants, runs = (), runs.assuming(op.line, reason)
        calls, context = self._calls[callee], (constants, runs.side_by_side)
        if context not in calls and len(calls) >= _MOST_CONTEXTS:
            context = _ANY_CALL
        calls[context] = calls.get(context, RunCount(0)).plus(runs)

    def _region_runs(self, op: Op, role: str, values: Values) -> tuple[list[RunCount], dict[str, Value]]:
        """Returns how often each region runs when the op runs once, and the constants that the last region is given."""
        where, regions = f"the {op.name} on line {op.line}", len(op.regions)
        if role == "container":
            return [ONCE] * regions, {}
        if role == "branch":
            return [ONCE.assuming(op.line, f"each branch of {where} is counted as if taken", False)] * regions, {}
        unknown = [ONCE.assuming(op.line, f"the trips of {where} are not known, and are counted as one")] * regions
        if role == "while_loop":
            trips, invariants = while_loop(op, values, self._roles)
            return unknown if trips is None else [RunCount(trips + 1), RunCount(trips)], invariants
        if role == "torch_loop":
            trips = torch_trips(op, values, self._roles)
        else:
            trips = counted_trips(op, values) if role in ("loop", "parallel_loop") else None
        if trips is None:
            return unknown, {}
        return [RunCount(trips, max(1, trips) if role == "parallel_loop" else 1)] * regions, {}
