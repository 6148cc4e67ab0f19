"""Stands before every method: checks the token, finds the call a place, and turns how it ended into a status."""

import hmac
import inspect
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import grpc
from google.protobuf.message import Message

from stalltree.errors import InputError
from stalltree.figures import printable, shorten
from stalltree.rpc import limits
from stalltree.rpc.call import Call, Refusal, Shared
from stalltree.rpc.call_slots import CallSlots
from stalltree.rpc.fair_scheduler import FairScheduler
from stalltree.rpc.log import log

# One for each place, and some to turn callers away with.
THREADS = limits.CALLS_AT_ONCE + limits.PUBLIC_CALLS_AT_ONCE + 32

# A generator for a stream of replies. Any other method returns a list of its one reply.
Method = Callable[[Call], Iterable[Message]]


class Outcome(NamedTuple):
    """What the metrics learn of one call."""

    method: str
    code: str
    seconds: float
    fired: list[str]


class Guard:
    def __init__(self, token: str, idle_seconds: float, record: Callable[[Outcome], None]) -> None:
        self._expected = f"Bearer {token}".encode() if token else b""
        self._record = record
        self._shared = Shared(FairScheduler(), ThreadPoolExecutor(THREADS), idle_seconds)
        # Calls that need no token have places of their own, so that a stranger cannot crowd out a client.
        self._slots, self._public_slots = CallSlots(limits.CALLS_AT_ONCE), CallSlots(limits.PUBLIC_CALLS_AT_ONCE)

    def private(self, service: str, methods: Mapping[str, Method]) -> grpc.GenericRpcHandler:
        handlers = {name: _handler(method, partial(self._private, name)) for name, method in methods.items()}
        return grpc.method_handlers_generic_handler(service, handlers)

    def public(self, service: str, methods: Mapping[str, Method]) -> grpc.GenericRpcHandler:
        """Returns the handler of methods that need no token, and that are not logged."""
        handlers = {name: _handler(method, self._public) for name, method in methods.items()}
        return grpc.method_handlers_generic_handler(service, handlers)

    def end_overdue(self) -> None:
        for call in self._slots.calls() + self._public_slots.calls():
            call.end_if_overdue()

    def end_idle_public_calls(self) -> None:
        """An open reflection stream has no work to finish, and must not hold up a server that is stopping."""
        for call in self._public_slots.calls():
            call.end_if_awaiting_request()

    def _private(
        self, name: str, method: Method, messages: Iterator[bytes], context: grpc.ServicerContext
    ) -> Iterator[bytes]:
        call, started = Call(context, messages, self._shared), time.perf_counter()
        code = grpc.StatusCode.CANCELLED  # What holds if gRPC drops this generator half way.
        try:
            self._authenticate(context)
            with self._slots.taken_by(call):
                yield from _sent(method(call), call)
            code = grpc.StatusCode.OK
        except Exception as error:
            code, details = _status(error)
            context.abort(code, details)
        finally:
            seconds = time.perf_counter() - started
            log("call", method=name, code=code.name, ms=round(seconds * 1e3, 2), subjects=call.subjects)
            self._record(Outcome(name, code.name, seconds, call.fired))

    def _public(self, method: Method, messages: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
        call = Call(context, messages, self._shared)
        try:
            with self._public_slots.taken_by(call), call.watching():
                yield from _sent(method(call), call)
        except Exception as error:
            context.abort(*_status(error))

    def _authenticate(self, context: grpc.ServicerContext) -> None:
        if self._expected:
            given = dict(context.invocation_metadata()).get("authorization", "")
            if not hmac.compare_digest(str(given).encode(), self._expected):
                raise Refusal(grpc.StatusCode.UNAUTHENTICATED, "a valid bearer token is needed")


def _handler(method: Method, serve: Callable[..., Iterator[bytes]]) -> "grpc.RpcMethodHandler[bytes, bytes]":
    """Takes every request as a stream, which is the same on the wire.

    For a unary one gRPC would wait for the request itself: without end, and before the token is checked.
    """

    def one_reply(messages: Iterator[bytes], context: grpc.ServicerContext) -> bytes:
        replies = serve(method, messages, context)
        reply = next(replies)

        def finish() -> None:
            next(replies, None)

        # The call keeps its place and its time-out until the caller has taken the reply.
        if not context.add_callback(finish):
            finish()
        return reply

    if inspect.isgeneratorfunction(method):
        return grpc.stream_stream_rpc_method_handler(partial(serve, method))
    # The reply and its status leave together. A proxy cannot try again for a server that dies between the two.
    return grpc.stream_unary_rpc_method_handler(one_reply)


def _sent(replies: Iterable[Message], call: Call) -> Iterator[bytes]:
    for reply in replies:
        message = reply.SerializeToString(deterministic=True)
        with call.sending():
            yield message


def _status(error: Exception) -> tuple[grpc.StatusCode, str]:
    if isinstance(error, InputError):
        return grpc.StatusCode.INVALID_ARGUMENT, shorten(printable(str(error)), limits.DETAILS_LENGTH)
    if isinstance(error, Refusal):
        return error.code, str(error)
    if isinstance(error, grpc.RpcError):
        return grpc.StatusCode.CANCELLED, "the caller has gone"
    # The exception's own text could quote the request.
    places = [f"{frame.name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    log("bug", error=type(error).__name__, places=places[-8:])
    return grpc.StatusCode.INTERNAL, f"a bug in Stalltree ({type(error).__name__}); the server's log says where"
