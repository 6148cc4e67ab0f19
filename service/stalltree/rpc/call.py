"""One open call. Every wait in it can be ended from outside, so that no caller holds a thread for long."""

import math
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, InvalidStateError, wait
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message

from stalltree.errors import InputError
from stalltree.rpc import limits
from stalltree.rpc.fair_scheduler import FairScheduler, Ticket
from stalltree.v1 import Diagnosis

M = TypeVar("M", bound=Message)

_TURN_SECONDS = 0.01


class Refusal(Exception):
    """Ends a call with this status."""

    def __init__(self, code: grpc.StatusCode, details: str) -> None:
        super().__init__(details)
        self.code = code


class Shared(NamedTuple):
    """What the calls of one worker have in common."""

    turns: FairScheduler
    readers: Executor
    idle_seconds: float


class Call:
    def __init__(self, context: grpc.ServicerContext, messages: Iterator[bytes], shared: Shared) -> None:
        self.context, self._messages, self._shared = context, messages, shared
        self.connection = context.peer()
        # What the log and the metrics learn of it.
        self.subjects = 0
        self.fired: list[str] = []
        # Set while it waits for its caller.
        self.idle_since: float | None = None
        self._patience = limits.WAITS_PER_CALL * shared.idle_seconds
        self._overdue_at = math.inf
        self._is_deaf = False  # True inside a wait of gRPC's own, which only a cancellation ends.
        self._ended: Future[Refusal] = Future()
        self._ticket: Ticket | None = None
        self._turn_started = 0.0
        if not context.add_callback(self._on_termination):
            self._on_termination()

    def count(self, diagnoses: Iterable[Diagnosis]) -> None:
        for diagnosis in diagnoses:
            self.subjects += 1
            self.fired += [finding.rule for finding in diagnosis.findings]

    def request(self, kind: type[M]) -> M:
        for request in self.requests(kind):
            return request
        raise InputError("the call holds no request")

    def requests(self, kind: type[M]) -> Iterator[M]:
        while (message := self._receive()) is not None:
            try:
                yield kind.FromString(message)
            except DecodeError:
                raise InputError(f"the message is not a {kind.__name__}") from None

    @contextmanager
    def sending(self) -> Iterator[None]:
        with self._idle(is_deaf=True, is_timed=True):
            yield

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Marks a call that is meant to stay open with nothing to say. It has no time-out, but can lose its place."""
        with self._idle(is_deaf=True, is_timed=False):
            yield

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Holds a share of the worker's time. Long work inside it calls `check` now and then."""
        try:
            self._take_turn()
            yield
        finally:
            self._end_turn()

    def check(self) -> None:
        """Raises if the call has ended, and lets others work once its turn is used up."""
        self._raise_if_ended()
        if time.monotonic() - self._turn_started > _TURN_SECONDS:
            self._end_turn()
            self._take_turn()

    def end(self, refusal: Refusal) -> None:
        """Ends the call from another thread. A caller that takes no replies can be told only that it was cancelled."""
        if self._is_deaf:
            refusal = Refusal(grpc.StatusCode.CANCELLED, str(refusal))  # So that the log says the same.
        with suppress(InvalidStateError):  # The first reason stands.
            self._ended.set_result(refusal)
        if self._is_deaf:
            self.context.cancel()

    def end_if_overdue(self) -> None:
        if time.monotonic() > self._overdue_at:
            seconds = self._shared.idle_seconds
            limit = f"{seconds:g} s at a time, and {limits.WAITS_PER_CALL * seconds:g} s in all"
            self.end(Refusal(grpc.StatusCode.DEADLINE_EXCEEDED, f"idle or too slow: the server waits {limit}"))

    def end_if_awaiting_request(self) -> None:
        if self.idle_since and not self._is_deaf:
            self.end(Refusal(grpc.StatusCode.UNAVAILABLE, "the server is stopping"))

    def wait_for(self, event: Future[Any]) -> None:
        """Raises if the call ends first."""
        wait([event, self._ended], return_when=FIRST_COMPLETED)
        self._raise_if_ended()

    def _on_termination(self) -> None:
        expired = self.context.time_remaining() == 0
        code = grpc.StatusCode.DEADLINE_EXCEEDED if expired else grpc.StatusCode.CANCELLED
        with suppress(InvalidStateError):
            self._ended.set_result(Refusal(code, "the caller has gone"))

    def _receive(self) -> bytes | None:
        # gRPC's read has no time-out, so another thread does it. It returns when the call ends.
        with self._idle(is_deaf=False, is_timed=True):
            arrival = self._shared.readers.submit(next, self._messages, None)
            self.wait_for(arrival)
        return arrival.result()

    @contextmanager
    def _idle(self, *, is_deaf: bool, is_timed: bool) -> Iterator[None]:
        earlier, started = (self.idle_since, self._is_deaf, self._overdue_at), time.monotonic()
        self.idle_since, self._is_deaf = started, is_deaf
        if is_timed:
            self._overdue_at = started + min(self._shared.idle_seconds, self._patience)
        try:
            self._raise_if_ended()
            yield
        finally:
            self.idle_since, self._is_deaf, self._overdue_at = earlier
            self._patience -= time.monotonic() - started

    def _take_turn(self) -> None:
        self._ticket = self._shared.turns.ask(self.connection)
        self.wait_for(self._ticket)
        self._turn_started = time.monotonic()

    def _end_turn(self) -> None:
        if self._ticket:
            self._shared.turns.give_back(self.connection, self._ticket)
            self._ticket = None

    def _raise_if_ended(self) -> None:
        if self._ended.done():
            # A new error, since one that the call holds would hold the call and its request in its traceback.
            refusal = self._ended.result()
            raise Refusal(refusal.code, str(refusal))
