"""Replays a listing in order, to find the cycles that the hardware's interlocks add between its bundles."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stalltree.readers.tpu.listing import Bundle, Op
from stalltree.readers.tpu.machine import Machine, OpcodeTraits

_VALUE = re.compile(r"%\w+")
_WAIT_REASONS = {"matmul": "mxu_busy", "push": "mxu_busy", "transpose": "xlu", "cross_lane": "xlu", "eup": "eup"}
_WIDTH = re.compile(r", (\d{1,3})\s*$")


class Wait(NamedTuple):
    cycles: float
    reason: str = "other"
    cause: Op | None = None  # The op whose result or unit is waited for.


class _Ready(NamedTuple):
    """Tells from which cycle a result or a unit can be used."""

    cycle: float
    reason: str
    cause: Op


NO_WAIT = Wait(0.0)


def waits(bundles: Sequence[Bundle], machine: Machine) -> Iterator[Wait]:
    """Yields how long each bundle waits before it issues, and for what."""
    replay, now = _Replay(machine), 0.0
    for bundle in bundles:
        ops = [(op, machine.traits(op.opcode)) for op in bundle.ops]
        last = max([ready for op, traits in ops for ready in replay.needs(op, traits)], default=None)
        wait = Wait(last.cycle - now, last.reason, last.cause) if last and last.cycle > now else NO_WAIT
        yield wait
        now += wait.cycles
        for op, traits in ops:
            replay.issue(op, traits, now)
        now += 1


class _Replay:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._columns = max(1, int(machine.figure("mxu_edge")) // machine.lanes)
        self._values: dict[str, _Ready] = {}
        self._free: dict[tuple[str, str], _Ready] = {}
        self._results: dict[str, deque[_Ready]] = defaultdict(deque)  # By MXU or XLU, in the order popped.

    def needs(self, op: Op, traits: OpcodeTraits) -> Iterator[_Ready]:
        """Yields the unit and the results that the op must wait for."""
        if traits.role in _WAIT_REASONS and (free := self._free.get(_unit(traits))):
            yield free
        if traits.role == "pop" and ("trf" in traits.words or traits.instance.startswith(".mxu")):
            if results := self._results[traits.instance]:
                yield results.popleft()
        elif traits.role != "none":
            for name in _VALUE.findall(op.operands):
                if (value := self._values.get(name)) and (value.reason not in ("xlu", "eup") or traits.role == "pop"):
                    yield value

    def issue(self, op: Op, traits: OpcodeTraits, now: float) -> None:
        role, ready = traits.role, now + traits.latency
        if role in _WAIT_REASONS:
            self._free[_unit(traits)] = _Ready(now + traits.cost, _WAIT_REASONS[role], op)
        if role == "matmul":
            rows = (_Ready(ready + traits.cost * row / traits.packing, "mxu", op) for row in range(traits.packing))
            self._results[traits.instance].extend(row for row in rows for _ in range(self._columns))
        elif role == "transpose" and "start" in traits.words:
            width = int(match[1]) if (match := _WIDTH.search(op.operands)) else self._machine.lanes
            pops = range(max(1, width // self._machine.sublanes))
            self._results[traits.instance].extend(_Ready(ready + pop * traits.cost, "xlu", op) for pop in pops)
        elif traits.latency > 1:
            self._values[op.result] = _Ready(ready, _WAIT_REASONS.get(role, "valu" if role == "valu" else "other"), op)


def _unit(traits: OpcodeTraits) -> tuple[str, str]:
    """Returns the unit that the op occupies. An MXU can push weights during a matmul; an XLU runs one op at a time."""
    return "xlu" if _WAIT_REASONS[traits.role] == "xlu" else traits.role, traits.instance
