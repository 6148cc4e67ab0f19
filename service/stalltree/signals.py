"""The signals that ask a process to end, and how to keep them from child processes."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

ENDING_SIGNALS = tuple(number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP"))


@contextmanager
def blocked_for_children() -> Iterator[None]:
    """Processes that this thread starts in the block begin with the ending signals blocked.

    Ctrl-C reaches the whole process group, and a child interpreter that is still starting would print a traceback.
    """
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, ENDING_SIGNALS)
    try:
        # The first child would start the tracker, and that unblocks the signals.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, ENDING_SIGNALS)
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)
