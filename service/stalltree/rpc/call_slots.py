"""Limits the open calls of a worker. When all slots are taken, the connection with the most calls loses one."""

import math
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from stalltree.rpc.call import Call, CallError


class CallSlots:
    def __init__(self, limit: int) -> None:
        self._limit, self._lock = limit, threading.Lock()
        self._calls: dict[Call, None] = {}  # The oldest first.

    @contextmanager
    def taken_by(self, call: Call) -> Iterator[None]:
        with self._lock:
            if len(self._calls) >= self._limit:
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
        own, full = held[newcomer.connection], f"the worker is at its limit of {self._limit} open calls"
        # An idle call can be evicted by a connection with as many calls, or fewer. A busy call can be evicted only
        # if its connection would then still hold as many as the newcomer's.
        evictable = [call for call in self._calls if held[call.connection] >= (own if call.idle_since else own + 2)]
        if not evictable:
            raise CallError(grpc.StatusCode.RESOURCE_EXHAUSTED, f"{full}: try again, with fewer at once")
        # From the connection with the most calls, evict the call that has idled longest, or else the newest.
        evicted = min(reversed(evictable), key=lambda call: (-held[call.connection], call.idle_since or math.inf))
        del self._calls[evicted]
        evicted.end(CallError(grpc.StatusCode.RESOURCE_EXHAUSTED, f"{full}, and this one had to give way"))
