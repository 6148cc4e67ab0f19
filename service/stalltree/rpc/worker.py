"""One serving process. The supervisor sends it each revision of the rules, already checked."""

import gc
import signal
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

import stalltree.render.dot  # noqa: F401  (so that the first call does not wait for it)
from stalltree.engine.engine import Engine
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import Snapshot
from stalltree.rpc import limits
from stalltree.rpc.servicer import SERVICE, Call, Servicer
from stalltree.rpc.settings import Settings

_POLL_SECONDS = 0.2


def work(settings: Settings, supervisor: Connection) -> None:
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    for own_of_supervisor in (signal.SIGINT, signal.SIGHUP):
        signal.signal(own_of_supervisor, signal.SIG_IGN)
    calls: deque[Call] = deque(maxlen=100_000 if settings.metrics else 0)
    files, error = supervisor.recv()
    servicer = Servicer(_engine(files), settings.token, calls.append)
    servicer.state = servicer.state[0], error
    server, checks = _start(settings, servicer)
    # Reports go from a thread of their own, so that the two ends never wait on each other.
    threading.Thread(target=_report, args=(supervisor, calls, stopping), daemon=True).start()
    with suppress(EOFError, OSError):  # The supervisor is gone.
        while not stopping.is_set():
            if supervisor.poll(_POLL_SECONDS):
                _reload(servicer, *supervisor.recv())
    checks.enter_graceful_shutdown()
    server.stop(settings.drain_seconds).wait()


def _engine(files: Snapshot) -> Engine:
    engine = Engine(Library(files))
    for kind in engine.library.kinds:
        engine.evaluator(kind)
    return engine


def _reload(servicer: Servicer, files: Snapshot, error: str) -> None:
    engine = servicer.state[0]
    servicer.state = engine if engine.library.snapshot == files else _engine(files), error
    del engine
    gc.collect()


def _start(settings: Settings, servicer: Servicer) -> tuple[grpc.Server, health.HealthServicer]:
    server = grpc.server(
        ThreadPoolExecutor(limits.CALLS_AT_ONCE),
        handlers=[servicer.handler()],
        options=[("grpc.so_reuseport", 1), ("grpc.max_receive_message_length", limits.MESSAGE_BYTES)],
        maximum_concurrent_rpcs=limits.CALLS_AT_ONCE,
    )
    checks = health.HealthServicer()
    checks.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection((SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME), server)
    cert, key, ca = settings.tls
    if cert and key:
        server.add_secure_port(settings.address, grpc.ssl_server_credentials([(key, cert)], ca, bool(ca)))
    else:
        server.add_insecure_port(settings.address)
    server.start()
    return server, checks


def _report(supervisor: Connection, calls: deque[Call], stopping: threading.Event) -> None:
    """The first report, which is empty, says that this worker is serving."""
    with suppress(OSError):
        supervisor.send([])
        while not stopping.wait(_POLL_SECONDS):
            if calls:
                taken = (calls.popleft() for _ in range(len(calls)))
                supervisor.send([(call.method, call.code, call.seconds, call.fired) for call in taken])
