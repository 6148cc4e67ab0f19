"""Shares a worker's time among its connections, however many calls each has made."""

import threading
from collections import deque
from concurrent.futures import Future

# Python runs one thread at a time anyway. A few turns at once keep one long subject from holding up all the rest.
_AT_ONCE = 4

Ticket = Future[None]


class FairScheduler:
    """Connections take turns, and so do the calls of one connection. A ticket is done when its turn has come."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[str, deque[Ticket]] = {}  # By connection, the next to be served first.
        self._working: set[str] = set()

    def ask(self, connection: str) -> Ticket:
        ticket = Ticket()
        with self._lock:
            self._waiting.setdefault(connection, deque()).append(ticket)
            self._grant()
        return ticket

    def give_back(self, connection: str, ticket: Ticket) -> None:
        """Ends a turn, or the wait for one. The connection's other calls go to the back of the line."""
        with self._lock:
            others = self._waiting.pop(connection, deque())
            if ticket.done():
                self._working.remove(connection)
            else:
                others.remove(ticket)
            if others:
                self._waiting[connection] = others
            self._grant()

    def _grant(self) -> None:
        ready = [connection for connection in self._waiting if connection not in self._working]
        for connection in ready[: _AT_ONCE - len(self._working)]:
            self._working.add(connection)
            self._waiting[connection].popleft().set_result(None)
            if not self._waiting[connection]:
                del self._waiting[connection]
