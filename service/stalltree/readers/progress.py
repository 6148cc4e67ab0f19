"""Shows on a terminal how much of a slow input has been read."""

import sys
import time

from stalltree.figures import figure, printable


class Progress:
    def __init__(self, name: str, after_seconds: float) -> None:
        self._name, self._due, self._is_shown = name, time.monotonic() + after_seconds, False

    def show(self, size: int) -> None:
        if time.monotonic() > self._due and sys.stderr.isatty():
            self._is_shown = True
            line = f"\rReading {printable(self._name)[-50:]}: {figure(size, 'bytes')}\x1b[K"
            print(line, end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
