"""The calls of DiagnosisService."""

import hmac
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import grpc
from google.protobuf.message import Message

from stalltree import answers, v1
from stalltree.engine.engine import Engine
from stalltree.engine.explain import explain
from stalltree.engine.listing import listing
from stalltree.errors import InputError
from stalltree.figures import printable, shorten
from stalltree.rpc import limits
from stalltree.rpc.log import log

SERVICE = "stalltree.v1.DiagnosisService"

_LONGEST_DETAILS = 600  # Status details travel in a header.

Context = grpc.ServicerContext


@dataclass
class Call:
    """What the log and the metrics learn of one call."""

    method: str
    code: str = "OK"
    seconds: float = 0.0
    subjects: int = 0
    fired: list[str] = field(default_factory=list)

    def count(self, diagnoses: Iterable[v1.Diagnosis]) -> None:
        for diagnosis in diagnoses:
            self.subjects += 1
            self.fired += [finding.rule for finding in diagnosis.findings]


class _Abandoned(Exception):
    """The caller cancelled, or its deadline passed."""


class _Unauthenticated(Exception):
    pass


class Servicer:
    """A call takes `state` once, so a reload cannot give it two revisions."""

    def __init__(self, engine: Engine, token: str, record: Callable[[Call], None]) -> None:
        self.state = engine, ""  # The engine, and why the last reload was refused.
        self._expected = f"Bearer {token}".encode() if token else b""
        self._record = record

    def handler(self) -> grpc.GenericRpcHandler:
        def unary(method: Callable[[Any, Context], Message], request: type[Message]) -> Any:
            return grpc.unary_unary_rpc_method_handler(method, request.FromString, _serialized)

        stream = grpc.stream_stream_rpc_method_handler(self._stream, v1.DiagnoseStreamRequest.FromString, _serialized)
        methods = {
            "Diagnose": unary(self._diagnose, v1.DiagnoseRequest),
            "DiagnoseStream": stream,
            "ListKnowledge": unary(self._list, v1.ListKnowledgeRequest),
            "Diff": unary(self._diff, v1.DiffRequest),
            "Explain": unary(self._explain, v1.ExplainRequest),
        }
        return grpc.method_handlers_generic_handler(SERVICE, methods)

    def _diagnose(self, request: v1.DiagnoseRequest, context: Context) -> v1.DiagnoseResponse:
        with self._call("Diagnose", context) as call:
            limits.check_request(request)
            response = answers.diagnose(self.state[0], request, lambda: _check(context))
            call.count(response.diagnoses)
            return response

    def _stream(self, requests: Iterator[Any], context: Context) -> Iterator[v1.DiagnoseStreamResponse]:
        with self._call("DiagnoseStream", context) as call:
            engine, run, sent = self.state[0], None, 0
            notices: list[v1.Notice] = []
            for request in requests:
                limits.check_envelope(request.batch, "batch.")
                run = run or answers.Run(engine, request.batch, is_stream=True)
                notices = [*notices, *request.batch.notices][: limits.NOTICES]
                for subject in request.batch.subjects:
                    _check(context)
                    if (sent := sent + 1) > limits.SUBJECTS_PER_STREAM:
                        raise InputError(
                            f"batch.subjects: over the limit of {limits.SUBJECTS_PER_STREAM:,} in a stream"
                        )
                    yield _streamed(run, subject, sent - 1, call)
            if run is None or not sent:
                raise InputError("batch.subjects: there is nothing to diagnose")
            yield v1.DiagnoseStreamResponse(end=run.end(notices))

    def _diff(self, request: v1.DiffRequest, context: Context) -> v1.DiffResponse:
        with self._call("Diff", context):
            limits.check_request(request.before, "before.")
            limits.check_request(request.after, "after.")
            return answers.diff(self.state[0], request, lambda: _check(context))

    def _explain(self, request: v1.ExplainRequest, context: Context) -> v1.ExplainResponse:
        with self._call("Explain", context):
            limits.check_request(request.facts, "facts.")
            limits.check_strings(request, "request")
            return explain(self.state[0], request, lambda: _check(context))

    def _list(self, _: v1.ListKnowledgeRequest, context: Context) -> v1.ListKnowledgeResponse:
        with self._call("ListKnowledge", context):
            engine, error = self.state
            response = listing(engine)
            response.reload_error = error
            return response

    @contextmanager
    def _call(self, method: str, context: Context) -> Iterator[Call]:
        call, started = Call(method), time.perf_counter()
        try:
            self._authenticate(context)
            yield call
        except GeneratorExit:
            call.code = grpc.StatusCode.CANCELLED.name
            raise
        except Exception as error:
            code, details = _status(error, context)
            call.code = code.name
            context.abort(code, shorten(printable(details), _LONGEST_DETAILS))
        finally:
            call.seconds = time.perf_counter() - started
            log("call", method=method, code=call.code, ms=round(call.seconds * 1e3, 2), subjects=call.subjects)
            self._record(call)

    def _authenticate(self, context: Context) -> None:
        if self._expected:
            given = dict(context.invocation_metadata()).get("authorization", "")
            if not hmac.compare_digest(str(given).encode(), self._expected):
                raise _Unauthenticated


def _streamed(run: answers.Run, subject: v1.Subject, place: int, call: Call) -> v1.DiagnoseStreamResponse:
    try:
        limits.check_subject(subject, f"subjects[{place}]")
        reply = v1.DiagnoseStreamResponse(diagnosis=run.diagnose(subject))
    except InputError as error:
        code, message = grpc.StatusCode.INVALID_ARGUMENT.name, shorten(str(error), _LONGEST_DETAILS)
        return v1.DiagnoseStreamResponse(
            failure=v1.Failure(subject_id=shorten(subject.id, 200), code=code, message=message)
        )
    call.count([reply.diagnosis])
    return reply


def _check(context: Context) -> None:
    if not context.is_active():
        raise _Abandoned


def _status(error: Exception, context: Context) -> tuple[grpc.StatusCode, str]:
    if isinstance(error, InputError):
        return grpc.StatusCode.INVALID_ARGUMENT, str(error)
    if isinstance(error, _Unauthenticated):
        return grpc.StatusCode.UNAUTHENTICATED, "a valid bearer token is needed"
    if isinstance(error, _Abandoned | grpc.RpcError):
        expired = context.time_remaining() == 0
        return (grpc.StatusCode.DEADLINE_EXCEEDED if expired else grpc.StatusCode.CANCELLED, "the caller has gone")
    # The exception's own text could quote the request.
    places = [f"{frame.name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    log("bug", error=type(error).__name__, places=places[-8:])
    return (grpc.StatusCode.INTERNAL, f"a bug in Stalltree ({type(error).__name__}); the server's log says where")


def _serialized(message: Message) -> bytes:
    return message.SerializeToString(deterministic=True)
