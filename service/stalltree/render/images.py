"""DOT to SVG and PNG, with the Graphviz that pygraphviz brings."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pygraphviz

from stalltree.errors import StalltreeError


def draw(dot: str, format: str) -> bytes:
    try:
        with _quiet():
            graph = pygraphviz.AGraph(string=dot)
            image: bytes = graph.draw(format=format, prog="dot")
    except (ValueError, OSError, RuntimeError) as error:
        raise StalltreeError(f"Graphviz could not draw the tree: {error}") from error
    return image


@contextmanager
def _quiet() -> Iterator[None]:
    """Silences standard error, to which Fontconfig writes warnings about the system's own files."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as sink:  # noqa: PTH123
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
