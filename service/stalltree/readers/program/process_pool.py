"""Runs a function in local processes that leave nothing behind, however the caller ends."""

import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

# Unlike the standard pool, loky's neither forks a caller's threads nor runs a caller's script again.
import loky
from loky.backend import resource_tracker

from stalltree.errors import StalltreeError
from stalltree.signals import blocked_for_children

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROCESSES = 8  # Each holds the events of one file.
_PARENT_CHECK_SECONDS = 0.2
_HAS_GROUPS = os.name == "posix"


def in_processes(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Returns the results in the order of the items, and raises the error of the first that fails."""
    abandoned: Future[None] = Future()
    # KeyboardInterrupt is raised only in the main thread, so a second thread protects a worker's start or end.
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(_results, function, items, abandoned).result()
        except loky.BrokenProcessPool as error:
            raise StalltreeError("a process that read a trace was ended, perhaps for want of memory") from error
        finally:
            abandoned.set_result(None)


def _results(function: Callable[[Item], Result], items: Sequence[Item], abandoned: Future[Any]) -> list[Result]:
    results = []
    with ExitStack() as cleanup:
        for future in _started(function, items, cleanup):
            wait([future, abandoned], return_when=FIRST_COMPLETED)
            if abandoned.done():
                break
            results.append(future.result())
    return results


def _started(function: Callable[[Item], Result], items: Sequence[Item], cleanup: ExitStack) -> list[Future[Result]]:
    """Starts the workers. They are killed without a chance to clean up, so the caller owns their temporary folder."""
    scratch = None
    with suppress(FileNotFoundError):  # Nothing can be written here, and most traces need no temporary file.
        scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="stalltree-"))
    with blocked_for_children():
        resource_tracker.ensure_running()  # In a block of its own, since some releases of loky unblock the signals.
    with blocked_for_children():
        count = min(len(items), loky.cpu_count(), _MOST_PROCESSES)
        pool = loky.ProcessPoolExecutor(count, initializer=_prepare, initargs=(os.getpid(), scratch))
        cleanup.callback(_shut_down, pool)
        return [pool.submit(function, item) for item in items]


def _shut_down(pool: loky.ProcessPoolExecutor) -> None:
    groups = list(pool._processes)  # loky has no public list of its workers.
    pool.shutdown(kill_workers=True)
    # loky kills a worker's subprocesses first, and the worker can start another before it is killed itself.
    for group in groups if _HAS_GROUPS else ():
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


def _prepare(parent: int, scratch: str | None) -> None:
    if scratch:
        os.environ["TMPDIR"] = tempfile.tempdir = scratch
    if _HAS_GROUPS:
        os.setpgrp()  # The worker's subprocesses can then be killed as a group, even orphaned ones.
        threading.Thread(target=_end_with_parent, args=(parent, scratch), daemon=True).start()


def _end_with_parent(parent: int, scratch: str | None) -> None:
    """A script that has no handler for SIGTERM ends without shutting its pool down."""
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)
