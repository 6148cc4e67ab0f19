"""Holds the port, keeps the workers alive, and passes each revision of the rules on to them."""

import gc
import multiprocessing
import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from stalltree.errors import StalltreeError
from stalltree.rpc.log import log, newly_dropped, writing_log
from stalltree.rpc.metrics import Metrics
from stalltree.rpc.port import reserved
from stalltree.rpc.reloader import Reloader
from stalltree.rpc.settings import Settings
from stalltree.signals import ENDING_SIGNALS, blocked_for_children

_TICK_SECONDS = 0.05
_WATCH_SECONDS = 0.4
_WORKER_GC_THRESHOLD = 10_000  # At Python's default of 700, collections take a noticeable part of each call.


@dataclass
class _Worker:
    process: BaseProcess
    pipe: Connection
    serving: bool = False


def serve(settings: Settings) -> None:
    """Returns after SIGTERM or SIGINT, once the calls in flight have ended."""
    reloader = Reloader(settings.rules, settings.hwconfigs)
    with reserved(settings) as holder, writing_log():
        host, port = holder.getsockname()[:2]
        _Supervisor(settings._replace(host=host, port=port), reloader).run()


def _work(settings: Settings, pipe: Connection) -> None:
    for number in (signal.SIGINT, signal.SIGHUP):  # The supervisor handles these.
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING_SIGNALS)
    gc.set_threshold(_WORKER_GC_THRESHOLD)
    from stalltree.rpc.worker import work

    gc.freeze()  # The modules stay for good, so no collection needs to search them.
    with writing_log():
        work(settings, pipe)
    os._exit(0)  # Freeing every object would only delay the stop.


class _Supervisor:
    def __init__(self, settings: Settings, reloader: Reloader) -> None:
        self._settings, self._reloader = settings, reloader
        self._metrics = Metrics(*settings.metrics) if settings.metrics else None
        self._workers: list[_Worker] = []
        self._is_stopping = False
        self._has_started = False

    def run(self) -> None:
        for number in ENDING_SIGNALS:
            signal.signal(number, self._on_signal)
        try:
            self._publish()
            watched = time.monotonic()
            while not self._is_stopping:
                self._supervise()
                if self._reloader.is_requested or time.monotonic() - watched > _WATCH_SECONDS:
                    if self._reloader.poll():
                        self._publish()
                    watched = time.monotonic()
        finally:
            self._drain()

    def _on_signal(self, number: int, _: object) -> None:
        if number == signal.SIGHUP:
            self._reloader.is_requested = True
        else:
            self._is_stopping = True

    def _supervise(self) -> None:
        while len(self._workers) < self._settings.workers and not self._is_stopping:
            self._start_worker()
        ready = wait([worker.pipe for worker in self._workers], _TICK_SECONDS)
        if self._is_stopping:  # A signal to the whole process group ends the workers too, and that is no failure.
            return
        for worker in [worker for worker in self._workers if worker.pipe in ready]:
            try:
                calls, dropped = worker.pipe.recv()
            except (EOFError, OSError):
                self._remove_dead(worker)
                continue
            if not worker.serving:
                worker.serving = True
                log("worker_started", worker=worker.process.pid)
            if self._metrics:
                self._metrics.count(calls, dropped)
        if self._metrics:
            self._metrics.count([], newly_dropped())
        if not self._has_started and all(worker.serving for worker in self._workers):
            self._has_started = True
            metrics = {"metrics_port": self._metrics.port} if self._metrics else {}
            log("serving", address=self._settings.address, revision=self._reloader.snapshot.revision(), **metrics)

    def _start_worker(self) -> None:
        # gRPC does not survive a fork.
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_work, args=(self._settings, theirs))
        with blocked_for_children():
            process.start()
        theirs.close()
        self._workers.append(worker := _Worker(process, ours))
        self._send(worker)

    def _remove_dead(self, worker: _Worker) -> None:
        worker.process.join()
        worker.pipe.close()
        self._workers.remove(worker)
        log("worker_died", worker=worker.process.pid, status=worker.process.exitcode)
        if not self._has_started:
            raise StalltreeError("a worker could not start; its error is above")
        if not worker.serving:
            time.sleep(1)  # A worker that fails at start-up must not be restarted in a tight loop.

    def _publish(self) -> None:
        for worker in self._workers:
            self._send(worker)
        if self._metrics:
            self._metrics.reloaded(self._reloader.snapshot.revision(), self._reloader.error)

    def _send(self, worker: _Worker) -> None:
        with suppress(OSError):  # A dead worker is found and replaced at the next tick.
            worker.pipe.send((self._reloader.snapshot, self._reloader.error))

    def _drain(self) -> None:
        for worker in self._workers:
            worker.process.terminate()
        deadline = time.monotonic() + self._settings.drain_seconds + 5
        for worker in self._workers:
            worker.process.join(max(0.0, deadline - time.monotonic()))
            worker.process.kill()
        if self._has_started:
            log("stopped")
