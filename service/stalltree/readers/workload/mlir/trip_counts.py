"""Works out how many trips a loop makes. None means that the file does not say."""

import math
import re
from collections.abc import Sequence

from stalltree.readers.workload.mlir.constants import Comparison, LoopCounter, Value, Values, evaluate, operand_values
from stalltree.readers.workload.mlir.ops import VALUE, Op, Region
from stalltree.readers.workload.mlir.roles import Roles

_DYNAMIC = -(2**63)  # In a list of static bounds, it stands for the next operand.
_CONSTANT_MAP = r"affine_map<\s*\(\s*\)\s*->\s*\(\s*(-?\d{1,20})\s*\)\s*>(?:\s*\(\s*\))?"
_BOUNDS = rf"(\([^()]*+\)|{VALUE}|-?\d++)"
_RANGE = re.compile(rf"[^=]*+=\s*{_BOUNDS}\s*to\s*{_BOUNDS}(?:\s*step\s*{_BOUNDS})?")
_EXTENTS = re.compile(rf"\s*\([^()]*+\)\s*in\s*{_BOUNDS}")

Bounds = tuple[Sequence[Value], Sequence[Value], Sequence[Value]]  # The starts, ends and steps of its dimensions.


def counted_trips(op: Op, values: Values) -> int | None:
    """Returns the trips of a loop that states its bounds, over all its dimensions."""
    starts, ends, steps = _generic_bounds(op, values) if op.is_generic else _written_bounds(op, values)
    if not ends or not len(starts) == len(ends) == len(steps):
        return None
    trips = []
    for start, end, step in zip(starts, ends, steps, strict=True):
        if not (isinstance(start, int) and isinstance(end, int) and isinstance(step, int) and step > 0):
            return None
        trips.append(_trips_while_negative(start - end, step) or 0)
    return math.prod(trips)


def torch_trips(op: Op, values: Values, roles: Roles) -> int | None:
    """Returns the trips of a `torch.prim.Loop` that never stops early."""
    match operand_values(op, values)[:2]:
        case [int(), 0]:
            return 0
        case [int(most), 1] if _yielded(op.regions[0], [], [], values, roles)[:1] == [1]:
            return max(0, most)
    return None


def while_loop(op: Op, values: Values, roles: Roles) -> tuple[int | None, dict[str, Value]]:
    """Returns the trips of a loop whose counters move by a constant, and the constants that it carries unchanged."""
    if len(op.regions) != 2:
        return None, {}
    test, body = op.regions
    pairs = re.findall(rf"({VALUE})\s*+=\s*+({VALUE})", op.source)
    names = [name for name, _ in pairs]
    starts = [values.get(start) for _, start in pairs] or operand_values(op, values)
    body_names = body.arguments or names

    def one_trip(carried: list[Value]) -> tuple[Value, list[Value], list[Value]]:
        """Returns the test's verdict, what the body is given, and what it yields."""
        goes_on, *passed_on = _yielded(test, test.arguments or names, carried, values, roles) or [None]
        # The test of an scf.while chooses what its body is given.
        given = passed_on or carried
        return goes_on, given, _yielded(body, body_names, given, values, roles)

    # A first trip shows which constants are carried unchanged, so that the second can compute with them.
    counters: list[Value] = [LoopCounter(slot) for slot in range(len(starts))]
    _, _, after = one_trip(counters)
    kept = {slot for slot, value in enumerate(after) if value == LoopCounter(slot)}
    goes_on, given, after = one_trip(
        [start if slot in kept and isinstance(start, int) else LoopCounter(slot) for slot, start in enumerate(starts)]
    )

    def progression(value: Value) -> tuple[int, int] | None:
        """Returns the value in the first trip, and what each trip adds to it."""
        if isinstance(value, LoopCounter) and value.slot < len(after):
            start, next_value = starts[value.slot], after[value.slot]
            if isinstance(start, int) and isinstance(next_value, LoopCounter) and next_value.slot == value.slot:
                return start + value.offset, next_value.offset
        return (value, 0) if isinstance(value, int) else None

    progressions = {name: progression(value) for name, value in zip(body_names, given, strict=False)}
    invariants: dict[str, Value] = {name: each[0] for name, each in progressions.items() if each and not each[1]}
    if (
        isinstance(goes_on, Comparison)
        and (left := progression(goes_on.left))
        and (right := progression(goes_on.right))
    ):
        return _trips_while(goes_on.relation, left[0] - right[0], left[1] - right[1]), invariants
    return None, invariants


def _yielded(region: Region, names: list[str], arguments: list[Value], outer: Values, roles: Roles) -> list[Value]:
    """Returns the operands of the region's last op, if the region is given these arguments."""
    values = outer.new_child(dict(zip(names, arguments, strict=False)))
    for op in region.ops:
        evaluate(op, roles.of(op), values)
    return operand_values(region.ops[-1], values) if region.ops else []


def _trips_while(relation: str, difference: int, step: int) -> int | None:
    """Returns for how many trips a difference, which each trip changes by `step`, stands in this relation to 0."""
    if relation in ("lt", "le"):
        return _trips_while_negative(difference - (relation == "le"), step)
    if relation in ("gt", "ge"):
        return _trips_while_negative(-difference - (relation == "ge"), -step)
    if relation == "ne" and step and difference % step == 0 and difference * step <= 0:
        return -difference // step
    return None


def _trips_while_negative(start: int, step: int) -> int | None:
    if start >= 0:
        return 0
    return -(start // step) if step > 0 else None


def _written_bounds(op: Op, values: Values) -> Bounds:
    def listed(bounds: str) -> list[Value]:
        items = [item.strip() for item in bounds.strip("()").split(",")]
        return [int(item) if re.fullmatch(r"-?\d{1,20}", item) else values.get(item) for item in items]

    text = re.sub(_CONSTANT_MAP, r"\1", op.text)
    if extents := _EXTENTS.match(text):
        ends = listed(extents[1])
        return [0] * len(ends), ends, [1] * len(ends)
    if bounds := _RANGE.match(text):
        ends = listed(bounds[2])
        return listed(bounds[1]), ends, listed(bounds[3]) if bounds[3] else [1] * len(ends)
    return [], [], []


def _generic_bounds(op: Op, values: Values) -> Bounds:
    operands = operand_values(op, values)
    if op.key.startswith("affine."):
        start = re.search(rf"\b(?:lowerBoundMap|lower_bound)\s*=\s*{_CONSTANT_MAP}", op.text)
        end = re.search(rf"\b(?:upperBoundMap|upper_bound)\s*=\s*{_CONSTANT_MAP}", op.text)
        step = re.search(r"\bstep\s*=\s*(\d{1,20})", op.text)
        return ([int(start[1])], [int(end[1])], [int(step[1])]) if start and end and step else ([], [], [])
    if op.integers("staticUpperBound"):
        dynamic = iter(operands)
        starts, ends, steps = (
            [next(dynamic, None) if bound == _DYNAMIC else bound for bound in op.integers(name)]
            for name in ("staticLowerBound", "staticUpperBound", "staticStep")
        )
        return starts, ends, steps
    rank = (op.integers("operandSegmentSizes|operand_segment_sizes") or [1])[0]
    return operands[:rank], operands[rank : 2 * rank], operands[2 * rank : 3 * rank]
