"""Ends a command on SIGINT, SIGTERM or SIGHUP: the stack unwinds, and no process that the command started stays."""

import os
import signal
import sys
import time
from _thread import interrupt_main
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from stalltree.signals import ENDING_SIGNALS

# This variable marks the processes that the command starts. After a shell's `exec`, the shell's jobs are children too.
_MARK = "STALLTREE_PARENT"
_CHILDREN_SECONDS = 3
_CLEANUP_SECONDS = 15
_REPEAT_SECONDS = 0.1


class _Interrupted(KeyboardInterrupt):
    """Once a plain KeyboardInterrupt has passed through `exec`, Python dies of SIGINT even if the error is caught."""


def interruptible(command: Callable[[], int]) -> int:
    """Returns the command's exit status, or 128 plus the number of the signal that ended it."""
    interruption = _Interruption()
    os.environ[_MARK] = str(os.getpid())
    # A signal that is ignored, as under nohup, stays ignored.
    handled = [number for number in ENDING_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    try:
        for number in handled:
            signal.signal(number, interruption.handle)
        status = command()
        interruption.is_command_over = True
    except BaseException:
        interruption.is_command_over = True
        if not interruption.number:  # After a signal, the error is KeyboardInterrupt or a library's wrapper of it.
            raise
    if interruption.number:
        return interruption.finish()
    for number in handled:
        signal.signal(number, signal.SIG_DFL)
    return status


class _Interruption:
    def __init__(self) -> None:
        self.number = 0
        self.is_command_over = False
        self._children: list[Any] = []
        self._is_in_handler = False

    def handle(self, number: int, _: object) -> None:
        """A signal often comes twice, and the second must not interrupt the clean-up."""
        if self._is_in_handler or _is_unwinding():
            return
        self._is_in_handler = True
        try:
            if not self.number:
                self.number = number
                self._begin_shutdown()
        finally:
            self._is_in_handler = False
        if not self.is_command_over:
            raise _Interrupted

    def finish(self) -> int:
        import psutil

        for child in psutil.wait_procs(self._children, _CHILDREN_SECONDS)[1]:
            with suppress(psutil.Error):
                child.kill()
        # At exit Python would flush the rest of the answer, perhaps into a pipe that nobody reads.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 128 + self.number

    def _begin_shutdown(self) -> None:
        import threading

        import psutil

        sys.unraisablehook = lambda _: None
        threading.Thread(target=self._repeat_signal, daemon=True).start()
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error, ProcessLookupError):
                # The resource trackers of multiprocessing are needed until the exit, and then end by themselves.
                if child.environ().get(_MARK) == os.environ[_MARK] and "resource_tracker" not in str(child.cmdline()):
                    self._children.append(child)
                    # Ctrl-C has already reached the whole process group. Forward the other signals to that group.
                    if self.number != signal.SIGINT and os.getpgid(child.pid) == os.getpgrp():
                        child.terminate()

    def _repeat_signal(self) -> None:
        """Repeats the signal, since a finalizer can swallow the exception. Exits by force if the clean-up hangs."""
        for _ in range(round(_CLEANUP_SECONDS / _REPEAT_SECONDS)):
            time.sleep(_REPEAT_SECONDS)
            interrupt_main(signal.Signals(self.number))
        os._exit(128 + self.number)


def _is_unwinding() -> bool:
    error = sys.exception()
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None
