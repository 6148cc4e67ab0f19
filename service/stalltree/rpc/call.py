"""One open call. Another thread can end any of its waits, so that no caller holds a server thread for long."""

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

_TIME_SLICE_SECONDS = 0.01


class CallError(Exception):
    """Ends a call with this status."""

    def __init__(self, code: grpc.StatusCode, details: str) -> None:
        super().__init__(details)
        self.code = code


class WorkerResources(NamedTuple):
    """What all the calls of one worker share."""

    scheduler: FairScheduler
    reader_pool: Executor
    idle_seconds: float


class Call:
    def __init__(self, context: grpc.ServicerContext, messages: Iterator[bytes], worker: WorkerResources) -> None:
        self.context, self._messages, self._worker = context, messages, worker
        self.connection = context.peer()
        # For the log and the metrics.
        self.subjects = 0
        self.fired: list[str] = []
        self.idle_since: float | None = None  # Set while the call waits for its caller.
        self._idle_budget = limits.IDLE_BUDGET_FACTOR * worker.idle_seconds
        self._idle_deadline = math.inf
        self._is_blocked_in_grpc = False  # Only a cancellation ends such a wait.
        self._ended: Future[CallError] = Future()
        self._ticket: Ticket | None = None
        self._slice_started = 0.0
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
    def idle(self, *, in_grpc: bool, times_out: bool = True) -> Iterator[None]:
        """Marks a wait for the caller, during which the call can time out or lose its slot."""
        outer, started = (self.idle_since, self._is_blocked_in_grpc, self._idle_deadline), time.monotonic()
        self.idle_since, self._is_blocked_in_grpc = started, in_grpc
        if times_out:
            self._idle_deadline = started + min(self._worker.idle_seconds, self._idle_budget)
        try:
            self._raise_if_ended()
            yield
        finally:
            self.idle_since, self._is_blocked_in_grpc, self._idle_deadline = outer
            self._idle_budget -= time.monotonic() - started

    @contextmanager
    def scheduled(self) -> Iterator[None]:
        """Runs the block in time slices from the fair scheduler. Long work in the block must call `checkpoint`."""
        try:
            self._acquire_slice()
            yield
        finally:
            self._release_slice()

    def checkpoint(self) -> None:
        """Raises if the call has ended. Yields to other calls if the time slice is used up."""
        self._raise_if_ended()
        if time.monotonic() - self._slice_started > _TIME_SLICE_SECONDS:
            self._release_slice()
            self._acquire_slice()

    def end(self, error: CallError) -> None:
        """Ends the call from another thread. A call that is blocked in gRPC can only end as CANCELLED."""
        if self._is_blocked_in_grpc:
            error = CallError(grpc.StatusCode.CANCELLED, str(error))  # The log must show what the caller sees.
        with suppress(InvalidStateError):  # The first reason stands.
            self._ended.set_result(error)
        if self._is_blocked_in_grpc:
            self.context.cancel()

    def end_if_overdue(self) -> None:
        if time.monotonic() > self._idle_deadline:
            seconds = self._worker.idle_seconds
            limit = f"{seconds:g} s at a time, and {limits.IDLE_BUDGET_FACTOR * seconds:g} s in all"
            self.end(CallError(grpc.StatusCode.DEADLINE_EXCEEDED, f"idle or too slow: the server waits {limit}"))

    def end_if_awaiting_request(self) -> None:
        if self.idle_since and not self._is_blocked_in_grpc:
            self.end(CallError(grpc.StatusCode.UNAVAILABLE, "the server is stopping"))

    def wait_for(self, event: Future[Any]) -> None:
        """Raises if the call ends before the event."""
        if not event.done():
            wait([event, self._ended], return_when=FIRST_COMPLETED)
        self._raise_if_ended()

    def _on_termination(self) -> None:
        expired = self.context.time_remaining() == 0
        code = grpc.StatusCode.DEADLINE_EXCEEDED if expired else grpc.StatusCode.CANCELLED
        with suppress(InvalidStateError):
            self._ended.set_result(CallError(code, "the caller has gone"))

    def _receive(self) -> bytes | None:
        # gRPC's read has no time-out, so a pool thread reads. That thread is freed when the call ends.
        with self.idle(in_grpc=False):
            arrival = self._worker.reader_pool.submit(next, self._messages, None)
            self.wait_for(arrival)
        return arrival.result()

    def _acquire_slice(self) -> None:
        self._ticket = self._worker.scheduler.request(self.connection)
        self.wait_for(self._ticket)
        self._slice_started = time.monotonic()

    def _release_slice(self) -> None:
        if self._ticket:
            self._worker.scheduler.release(self.connection, self._ticket)
            self._ticket = None

    def _raise_if_ended(self) -> None:
        if self._ended.done():
            # Raise a copy: the stored error's traceback would form a cycle that keeps the request in memory.
            error = self._ended.result()
            raise CallError(error.code, str(error))
