"""Records the files that are opened, so that an answer can name them and no output overwrites an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

STANDARD_INPUT = Path("/dev/stdin")

FileId = tuple[int, int]


class FileRead(NamedTuple):
    path: Path
    # The name in error messages. Empty for a file that the answer does not rest on, or that holds no profile.
    name: str = ""
    # How the file was cut off: the rest of a sentence that starts with the file's name.
    cut: str = ""


_recorded: ContextVar[list[FileRead] | None] = ContextVar("files_read", default=None)


@contextmanager
def recording() -> Iterator[list[FileRead]]:
    """Collects the files of this block. An outer recording gets them only if they are passed on to `record`."""
    files: list[FileRead] = []
    token = _recorded.set(files)
    try:
        yield files
    finally:
        _recorded.reset(token)


def record(files: Iterable[FileRead]) -> None:
    if (recorded := _recorded.get()) is not None:
        recorded.extend(files)


def file_id(path: str | Path) -> FileId | None:
    """Returns the device and inode, which all the paths of one file share, or None if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116  (making a Path takes longer than this)
    except OSError:
        return None
    return status.st_dev, status.st_ino
