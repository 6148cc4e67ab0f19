"""Replays a listing in order, to find the cycles that the hardware's interlocks add between its bundles."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from stalltree.readers.tpu.listing import Bundle, Op
from stalltree.readers.tpu.machine import Action, Machine

_VALUE = re.compile(r"%\w+")
_HELD = {"matmul": "mxu_busy", "push": "mxu_busy", "transpose": "xlu", "cross_lane": "xlu", "eup": "eup"}
_WIDTH = re.compile(r", (\d{1,3})\s*$")

Wait = tuple[float, str]  # A cycle or a number of cycles, and what is waited for.


def waits(bundles: Sequence[Bundle], machine: Machine) -> Iterator[Wait]:
    """Yields how long each bundle waits before it issues, and for what."""
    replay, now = _Replay(machine), 0.0
    for bundle in bundles:
        ops = [(op, machine.action(op.opcode)) for op in bundle.ops]
        ready, reason = max((wait for op, action in ops for wait in replay.needs(op, action)), default=(now, ""))
        yield (ready - now, reason) if ready > now else (0.0, "")
        now = max(now, ready)
        for op, action in ops:
            replay.issue(op, action, now)
        now += 1


class _Replay:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._columns = max(1, int(machine.figure("mxu_edge")) // machine.lanes)
        self._values: dict[str, Wait] = {}
        self._free: dict[tuple[str, str], float] = {}
        self._results: dict[str, deque[float]] = defaultdict(deque)  # By MXU or XLU, in the order popped.

    def needs(self, op: Op, action: Action) -> Iterator[Wait]:
        if action.role in _HELD:
            yield self._free.get(_unit(action), 0.0), _HELD[action.role]
        if action.role == "pop" and ("trf" in action.words or action.instance.startswith(".mxu")):
            if results := self._results[action.instance]:
                yield results.popleft(), action.instance[1:4]
        elif action.role != "none":
            for name in _VALUE.findall(op.operands):
                if (wait := self._values.get(name)) and (wait[1] not in ("xlu", "eup") or action.role == "pop"):
                    yield wait

    def issue(self, op: Op, action: Action, now: float) -> None:
        role, ready = action.role, now + action.latency
        if role in _HELD:
            self._free[_unit(action)] = now + action.cost
        if role == "matmul":
            rows = (ready + action.cost * row / action.packing for row in range(action.packing))
            self._results[action.instance].extend(time for time in rows for _ in range(self._columns))
        elif role == "transpose" and "start" in action.words:
            width = int(match[1]) if (match := _WIDTH.search(op.operands)) else self._machine.lanes
            pops = range(max(1, width // self._machine.sublanes))
            self._results[action.instance].extend(ready + pop * action.cost for pop in pops)
        elif action.latency > 1:
            self._values[op.result] = ready, _HELD.get(role, "valu" if role == "valu" else "other")


def _unit(action: Action) -> tuple[str, str]:
    """Returns what the op holds. Weights are pushed while a product runs, but an XLU does one thing at a time."""
    return "xlu" if _HELD[action.role] == "xlu" else action.role, action.instance
