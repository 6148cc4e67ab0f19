"""The places for open calls. When all are taken, the connection that holds most gives one up."""

import math
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from stalltree.rpc.call import Call, Refusal


class CallSlots:
    def __init__(self, number: int) -> None:
        self._number, self._lock = number, threading.Lock()
        self._calls: dict[Call, None] = {}  # The oldest first.

    @contextmanager
    def taken_by(self, call: Call) -> Iterator[None]:
        with self._lock:
            if len(self._calls) >= self._number:
                self._make_room_for(call)
            self._calls[call] = None
        try:
            yield
        finally:
            with self._lock:
                self._calls.pop(call, None)

    def calls(self) -> list[Call]:
        with self._lock:
            return list(self._calls)

    def _make_room_for(self, newcomer: Call) -> None:
        held = Counter(call.connection for call in self._calls)
        own, full = held[newcomer.connection], f"the worker is at its limit of {self._number} open calls"
        # An idle call gives way to an equal. One at work does so only where its connection would still hold as many.
        losers = [call for call in self._calls if held[call.connection] >= (own if call.idle_since else own + 2)]
        if not losers:
            raise Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, f"{full}: try again, with fewer at once")
        # Of the connection that holds most: the call that has idled longest, or else the one that began last.
        loser = min(reversed(losers), key=lambda call: (-held[call.connection], call.idle_since or math.inf))
        del self._calls[loser]
        loser.end(Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, f"{full}, and this one had to give way"))
