"""Shares a worker's time among its connections, however many calls each has made."""

import threading
from collections import deque
from concurrent.futures import Future

# Python runs one thread at a time anyway. A few slices at once keep one long subject from blocking all calls.
_CONCURRENT_SLICES = 4

Ticket = Future[None]


class FairScheduler:
    """Round robin over connections, and over each connection's calls. A ticket is done when its time slice starts."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[str, deque[Ticket]] = {}  # By connection, the next to be served first.
        self._running: set[str] = set()

    def request(self, connection: str) -> Ticket:
        ticket = Ticket()
        with self._lock:
            self._waiting.setdefault(connection, deque()).append(ticket)
            self._grant()
        return ticket

    def release(self, connection: str, ticket: Ticket) -> None:
        """Ends a time slice, or the wait for one. The connection's other calls go to the back of the queue."""
        with self._lock:
            others = self._waiting.pop(connection, deque())
            if ticket.done():
                self._running.remove(connection)
            else:
                others.remove(ticket)
            if others:
                self._waiting[connection] = others
            self._grant()

    def _grant(self) -> None:
        ready = [connection for connection in self._waiting if connection not in self._running]
        for connection in ready[: _CONCURRENT_SLICES - len(self._running)]:
            self._running.add(connection)
            self._waiting[connection].popleft().set_result(None)
            if not self._waiting[connection]:
                del self._waiting[connection]
