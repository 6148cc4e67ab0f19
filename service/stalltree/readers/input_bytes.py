"""Reads the unpacked bytes of one input, up to the size limit or to any damage in its compression."""

import errno
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import Any

from stalltree.errors import InputError, StalltreeError
from stalltree.readers import limits
from stalltree.readers.compression import unpacked
from stalltree.readers.progress import Progress

BLOCK = 1 << 18


class InputBytes(RawIOBase):
    def __init__(self, name: str, file: BufferedReader, progress: Progress) -> None:
        self._name, self._file, self._progress = name, unpacked(file), progress
        self.compressed = self._file is not file
        self.size = 0
        self.damage = ""
        # A reader that copes with a cut anywhere, in bounded memory, sets this. The input then ends where its
        # compression breaks, and may unpack to the size of a plain file.
        self.salvages = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = 0
        while count < len(buffer) and (block := self._read(min(BLOCK, len(buffer) - count))):
            buffer[count : count + len(block)] = block
            count += len(block)
        self.size += count
        # Bytes before the damage are given out first, so that the format of a cut-off file can be recognised.
        can_go_on = self.compressed and self.size and (count or self.salvages)
        if self.damage and not can_go_on:
            raise InputError(f"{self._name}: cannot be read: {self.damage}")
        limit = limits.MAX_DECOMPRESSED_BYTES if self.compressed and not self.salvages else limits.MAX_BYTES
        if self.size > limit:
            raise InputError(f"{self._name}: over the limit of {limit >> 30} GiB{' decompressed' * self.compressed}")
        self._progress.show(self.size)
        return count

    def _read(self, size: int) -> bytes:
        try:
            return b"" if self.damage else self._file.read1(size)  # Unlike `read`, it keeps what precedes a break.
        except Exception as error:  # Each decompressor has error types of its own.
            self.damage = str(error)
            return b""


@contextmanager
def open_bytes(name: str, path: Path | None, progress_after_seconds: float) -> Iterator[InputBytes]:
    """Opens the file at the path, or else standard input."""
    with ExitStack() as stack:
        progress = Progress(name, progress_after_seconds)
        stack.callback(progress.clear)
        try:
            file: Any = stack.enter_context(path.open("rb")) if path else sys.stdin.buffer
            if path and path.stat().st_size > limits.MAX_BYTES:
                raise InputError(f"{name}: over the limit of {limits.MAX_BYTES >> 30} GiB")
            content = InputBytes(name, file, progress)
        except OSError as error:
            kind = StalltreeError if error.errno == errno.EBADF else InputError  # Standard input is closed.
            raise kind(f"{name}: {error.strerror}") from error
        yield content
