"""Wraps every method: checks the token, gives the call a slot, and turns errors into gRPC statuses."""

import hmac
import inspect
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import grpc
from google.protobuf.message import Message

from stalltree.errors import InputError
from stalltree.figures import printable, shorten
from stalltree.rpc import limits
from stalltree.rpc.call import Call, CallError, WorkerResources
from stalltree.rpc.call_slots import CallSlots
from stalltree.rpc.fair_scheduler import FairScheduler
from stalltree.rpc.log import log
from stalltree.rpc.metrics import Outcome

# One thread for each slot, and spare threads to refuse further calls.
THREADS = limits.CALLS_AT_ONCE + limits.PUBLIC_CALLS_AT_ONCE + 32

# A generator for a stream of replies. A unary method returns a list with its one reply.
Method = Callable[[Call], Iterable[Message]]


class Guard:
    def __init__(self, token: str, idle_seconds: float, record: Callable[[Outcome], None]) -> None:
        self._expected = f"Bearer {token}".encode() if token else b""
        self._record = record
        self._worker = WorkerResources(FairScheduler(), ThreadPoolExecutor(THREADS), idle_seconds)
        # Calls that need no token have their own slots, so that anonymous callers cannot crowd out clients.
        self._slots, self._public_slots = CallSlots(limits.CALLS_AT_ONCE), CallSlots(limits.PUBLIC_CALLS_AT_ONCE)

    def private(self, service: str, methods: Mapping[str, Method]) -> grpc.GenericRpcHandler:
        handlers = {name: _handler(method, partial(self._private, name)) for name, method in methods.items()}
        return grpc.method_handlers_generic_handler(service, handlers)

    def public(self, service: str, methods: Mapping[str, Method]) -> grpc.GenericRpcHandler:
        """Returns the handler of methods that need no token, and that are not logged."""
        handlers = {name: _handler(method, self._public) for name, method in methods.items()}
        return grpc.method_handlers_generic_handler(service, handlers)

    def end_overdue(self, *, is_stopping: bool) -> None:
        public_calls = self._public_slots.calls()
        for call in self._slots.calls() + public_calls:
            call.end_if_overdue()
        if is_stopping:  # An open reflection stream has no work to finish, and must not hold up the stop.
            for call in public_calls:
                call.end_if_awaiting_request()

    def _private(
        self, name: str, method: Method, messages: Iterator[bytes], context: grpc.ServicerContext
    ) -> Iterator[bytes]:
        call, started = Call(context, messages, self._worker), time.perf_counter()
        code = grpc.StatusCode.CANCELLED  # The outcome if gRPC closes this generator early.
        try:
            self._authenticate(context)
            with self._slots.taken_by(call):
                yield from _serialized(method(call), call)
            code = grpc.StatusCode.OK
        except Exception as error:
            code, details = _status(error)
            context.abort(code, details)
        finally:
            seconds = time.perf_counter() - started
            log("call", method=name, code=code.name, ms=round(seconds * 1e3, 2), subjects=call.subjects)
            self._record((name, code.name, seconds, call.fired))

    def _public(self, method: Method, messages: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
        call = Call(context, messages, self._worker)
        try:
            # A health Watch stays open in silence, so it must not time out. It can still lose its slot.
            with self._public_slots.taken_by(call), call.idle(in_grpc=True, times_out=False):
                yield from _serialized(method(call), call)
        except Exception as error:
            context.abort(*_status(error))

    def _authenticate(self, context: grpc.ServicerContext) -> None:
        if self._expected:
            given = dict(context.invocation_metadata()).get("authorization", "")
            if not hmac.compare_digest(str(given).encode(), self._expected):
                raise CallError(grpc.StatusCode.UNAUTHENTICATED, "a valid bearer token is needed")


def _handler(method: Method, serve: Callable[..., Iterator[bytes]]) -> "grpc.RpcMethodHandler[bytes, bytes]":
    """Takes every request as a stream, which is the same on the wire.

    gRPC would read a unary request before calling the handler: with no time-out, and before the token is checked.
    """

    def one_reply(messages: Iterator[bytes], context: grpc.ServicerContext) -> bytes:
        replies = serve(method, messages, context)
        reply, finish = next(replies), partial(next, replies, None)
        # The call keeps its slot and its time-out until the caller has taken the reply.
        if not context.add_callback(finish):
            finish()
        return reply

    if inspect.isgeneratorfunction(method):
        return grpc.stream_stream_rpc_method_handler(partial(serve, method))
    # A unary reply is sent together with its status. Nobody can retry a call whose server dies between the two.
    return grpc.stream_unary_rpc_method_handler(one_reply)


def _serialized(replies: Iterable[Message], call: Call) -> Iterator[bytes]:
    for reply in replies:
        message = reply.SerializeToString(deterministic=True)
        with call.idle(in_grpc=True):
            yield message


def _status(error: Exception) -> tuple[grpc.StatusCode, str]:
    if isinstance(error, InputError):
        return grpc.StatusCode.INVALID_ARGUMENT, shorten(printable(str(error)), limits.DETAILS_LENGTH)
    if isinstance(error, CallError):
        return error.code, str(error)
    if isinstance(error, grpc.RpcError):
        return grpc.StatusCode.CANCELLED, "the caller has gone"
    # The exception's own text could quote the request.
    frames = [f"{frame.name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    log("bug", error=type(error).__name__, places=frames[-8:])
    return grpc.StatusCode.INTERNAL, f"a bug in Stalltree ({type(error).__name__}); the server's log says where"
