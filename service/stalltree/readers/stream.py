"""Opens one input as a stream of lines, whatever its compression, encoding and line ends."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from io import BufferedReader, TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from typing import NoReturn

from stalltree.decoding import SAMPLE_BYTES, encoding_of, text_of
from stalltree.errors import InputError
from stalltree.figures import valid_text
from stalltree.readers import limits
from stalltree.readers.files_read import STANDARD_INPUT, FileRead, record
from stalltree.readers.input_bytes import BLOCK, InputBytes, open_bytes

_NO_BREAK = "\u00a0"  # Web pages put it in place of a space.
_LINES_IN_BLOCK = 10_000
_PROGRESS_AFTER_SECONDS = 1.0


class InputStream:
    """Gives each line of an input once, without its line end. `line` is the number of the last line given."""

    def __init__(self, name: str, content: InputBytes, path: Path | None) -> None:
        self.name, self.path, self.compressed = name, path, content.compressed
        self.line = 0
        self.last_character = ""  # Of an input that has no last line end, until a table has judged its last row.
        self.cut = ""  # How the input was cut off: the rest of a sentence that starts with the input's name.
        self.host = ""  # The host that the input names. A reader sets it, so that answers can hide it.
        self._content, self._file = content, BufferedReader(content, SAMPLE_BYTES)
        self._sample = self._file.peek()
        self.head = self._sample[:BLOCK]  # Formats are recognised by these bytes.
        self._lines = self._split_into_lines()
        self._ahead: deque[str] = deque()
        self._unended_line = 0
        self._is_held_whole = False

    def __iter__(self) -> "InputStream":
        return self

    def __next__(self) -> str:
        text = self._ahead.popleft() if self._ahead else next(self._lines)
        self.line += 1
        return text

    @property
    def is_unended(self) -> bool:
        """Tells whether the input stops in the current line, with no line end."""
        return self.line == self._unended_line

    @property
    def is_damaged(self) -> bool:
        """Tells whether the compression broke off, or failed its checksum, in what has been read."""
        return bool(self._content.damage)

    @property
    def salvages(self) -> bool:
        return self._content.salvages

    @salvages.setter
    def salvages(self, value: bool) -> None:
        self._content.salvages = value

    @cached_property
    def encoding(self) -> str:
        return encoding_of(self._sample)

    @cached_property
    def head_text(self) -> str:
        return text_of(self.head, self.encoding)

    def preview(self) -> Iterator[str]:
        """Yields the next lines, which iterating will give again."""
        yield from self._ahead
        size = 0
        for text in self._lines:
            self._ahead.append(text)
            yield text
            size += len(text)
            if len(self._ahead) > limits.MAX_PREAMBLE_LINES or size > 4 * limits.MAX_LINE:
                self.fail(f"no known format within the limit of {limits.MAX_PREAMBLE_LINES:,} lines or 64 MiB")

    def text(self) -> str:
        """Returns all that is left, for formats that cannot be read line by line."""
        self._is_held_whole = True
        self._refuse_if_too_large_to_hold()
        lines, blocks = chain(self._ahead, self._lines), []
        # Short lines would take many times their size as a list.
        while block := list(islice(lines, _LINES_IN_BLOCK)):
            blocks.append("\n".join(block))
        self._ahead.clear()
        return "\n".join(blocks)

    def chunks(self) -> Iterator[bytes]:
        """Yields the bytes in blocks, for a reader that does not go by lines."""
        self._check_compression()
        yield from iter(partial(self._file.read, BLOCK), b"")

    def text_chunks(self) -> Iterator[str]:
        """Yields the text in blocks, for a reader that does not go by lines."""
        self._check_compression()
        yield from iter(partial(TextIOWrapper(self._file, self.encoding, "replace").read, BLOCK), "")

    def save_as(self, path: Path) -> Path:
        """Writes the unpacked bytes to a file, for a tool that needs one."""
        with path.open("wb") as copy:
            copy.writelines(self.chunks())
        return path

    def fail(self, message: str, line: int | None = None) -> NoReturn:
        """Raises an error that names the current line, unless it is given another, or 0 for none."""
        line = self.line if line is None else line
        raise InputError(f"{self.name}:{line}: {message}" if line else f"{self.name}: {message}")

    def _check_compression(self) -> None:
        """Unpacking alone is fast, so a file that is damaged or over the limit is refused before any slow parsing."""
        if self.compressed and not self.salvages and self.path and self.path.is_file():
            with open_bytes(self.name, self.path, _PROGRESS_AFTER_SECONDS) as content:
                deque(iter(partial(content.read, BLOCK), b""), maxlen=0)

    def _refuse_if_too_large_to_hold(self) -> None:
        size = max(self._content.size, self.path.stat().st_size if self.path else 0) if self._is_held_whole else 0
        if size > limits.MAX_WHOLE_TEXT:
            self.fail(f"over the limit of {limits.MAX_WHOLE_TEXT >> 20} MiB for this format", line=0)

    def _split_into_lines(self) -> Iterator[str]:
        rest, count = "", 0
        for text in self.text_chunks():
            self._refuse_if_too_large_to_hold()
            *lines, rest = (rest + text.replace(_NO_BREAK, " ")).split("\n")
            count += len(lines)
            yield from lines
            if len(rest) > limits.MAX_LINE:
                self.fail(f"a line is over the limit of {limits.MAX_LINE >> 20} MiB", line=count + 1)
        if rest:
            self._unended_line, self.last_character = count + 1, rest[-1]
            yield rest


@contextmanager
def opened(name: str | Path, shown: str = "") -> Iterator[InputStream]:
    """Opens and records a file, or standard input for `-`. Messages call it `shown`, or else by its name."""
    path = None if name == "-" else Path(name)
    read = FileRead(path or STANDARD_INPUT, valid_text(shown or (name if path else "standard input")))
    record([read])
    with open_bytes(read.name, path, _PROGRESS_AFTER_SECONDS) as content:
        stream = InputStream(read.name, content, path)
        yield stream
        if stream.cut:
            record([read._replace(cut=stream.cut)])
