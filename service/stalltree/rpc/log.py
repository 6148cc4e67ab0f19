"""The server's log: one JSON object per line, on standard error. It never holds the contents of a request.

Each process writes from a background thread, so that a full pipe blocks no call. The thread writes in batches,
which is cheaper than waking it for every call.
"""

import json
import os
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager

_MAX_QUEUED_LINES = 1000
_BATCH_SECONDS = 0.05
_FLUSH_SECONDS = 1.0

_queued: deque[dict[str, object]] = deque()
# Dropped lines that the log, and the metrics, have not reported yet.
_dropped: Counter[str] = Counter()
_dropped_lock = threading.Lock()


def log(event: str, **fields: object) -> None:
    if len(_queued) < _MAX_QUEUED_LINES:
        _queued.append(_record(event, **fields))
    else:
        _count_dropped()


@contextmanager
def writing_log() -> Iterator[None]:
    """Runs the writer thread. On leaving the block, waits briefly for the queued lines to be written."""
    closing = threading.Event()
    writer = threading.Thread(target=_write_until, args=(closing,), daemon=True)
    writer.start()
    try:
        yield
    finally:
        closing.set()
        writer.join(_FLUSH_SECONDS)


def newly_dropped(reporter: str = "metrics") -> int:
    """Returns how many lines this process has dropped since the reporter last asked."""
    with _dropped_lock:
        return _dropped.pop(reporter, 0)


def _record(event: str, **fields: object) -> dict[str, object]:
    return {"time": round(time.time(), 3), "pid": os.getpid(), "event": event, **fields}


def _count_dropped(*, log: int = 1, metrics: int = 1) -> None:
    with _dropped_lock:
        _dropped.update(log=log, metrics=metrics)


def _write_until(closing: threading.Event) -> None:
    while _queued or not closing.is_set():
        if not _queued:
            closing.wait(_BATCH_SECONDS)
        elif not _write(_queued.popleft()):
            _count_dropped()
        elif (dropped := newly_dropped("log")) and not _write(_record("log_dropped", lines=dropped)):
            _count_dropped(log=dropped, metrics=0)


def _write(record: dict[str, object]) -> bool:
    """Returns whether the line was written. A single write keeps the lines of several workers from mixing."""
    line = json.dumps(record).encode() + b"\n"
    try:
        return os.write(2, line) == len(line)
    except OSError:
        return False
