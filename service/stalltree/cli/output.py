"""Where an answer goes. A file is written whole or not at all."""

import os
import re
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from stalltree.errors import InputError
from stalltree.figures import printable
from stalltree.render.formats import Answer, as_text, pieces
from stalltree.v1 import DiagnoseResponse

_WIDEST, _NARROWEST = 120, 60


def terminal() -> tuple[bool, int]:
    """Returns whether to use colour, and the width to wrap at."""
    if not sys.stdout.isatty():
        return False, _WIDEST
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return colour, max(_NARROWEST, min(_WIDEST, shutil.get_terminal_size().columns))


def show(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    with _closed_pipe_ignored(sys.stdout):
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def _closed_pipe_ignored(stream: TextIO) -> Iterator[None]:
    """Ends the writing quietly where the reader, such as `head`, has seen enough. The exit status must not change."""
    try:
        yield
        stream.flush()
    except BrokenPipeError:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def complain(*lines: str) -> None:
    """Writes lines to standard error."""
    with _closed_pipe_ignored(sys.stderr):
        print(*map(printable, lines), sep="\n", file=sys.stderr)


class Output:
    """Made before the work starts, so that a bad -o is found first."""

    def __init__(self, arguments: Namespace, inputs: Iterable[str], format: str = "") -> None:
        name = "" if arguments.output == "-" else arguments.output or ""
        self._path, self._top = Path(name) if name else None, getattr(arguments, "top", None)
        self._is_folder = bool(name) and (name.endswith(("/", os.sep)) or Path(name).is_dir())
        self._inputs = [Path(path) for path in inputs if path]
        self._is_stem = False
        self.format: str = format or arguments.format or self._implied_format(arguments.formats)
        if self._path and not self._is_folder and not self._path.parent.is_dir():
            raise InputError(f"{self._path.parent}: no such folder")
        if self.format == "png" and not self._path and sys.stdout.isatty():
            raise InputError("a PNG cannot be shown on a terminal: give -o FILE")

    def _implied_format(self, formats: tuple[str, ...]) -> str:
        if self._is_folder and "svg" in formats:
            return "svg"
        if not self._path or (self._path.exists() and not self._path.is_file()):
            return "text"
        suffix = self._path.suffix.lower().removeprefix(".")
        suffix = {"txt": "text", "htm": "html", "gv": "dot", "markdown": "md"}.get(suffix, suffix)
        if not suffix and "svg" in formats:
            self._is_stem = True
            return "svg"
        if suffix not in formats:
            raise InputError(f"{self._path}: its suffix names no format; give --format {'|'.join(formats)}")
        return suffix

    def answer(self, answer: Answer) -> None:
        if self._path and self._is_folder:
            suffix = "txt" if self.format == "text" else self.format
            self._write(
                (self._path / f"{name}.{suffix}", pieces(a, self.format, self._top)) for name, a in _files(answer)
            )
        elif self._path and self._is_stem:
            self._write(
                (self._path.with_suffix(f".{format}"), pieces(answer, format, None)) for format in ("svg", "dot")
            )
        elif not self._path and self.format == "text":
            show(as_text(answer, self._top, *terminal()))
        else:
            self.data(pieces(answer, self.format, self._top))

    def data(self, content: Iterable[bytes]) -> None:
        if self._path:
            self._write([(self._path, content)])
        else:
            with _closed_pipe_ignored(sys.stdout):
                sys.stdout.buffer.writelines(content)

    def _write(self, files: Iterable[tuple[Path, Iterable[bytes]]]) -> None:
        drafts: dict[Path, Path] = {}
        try:
            for path, content in files:
                if path.exists() and not path.is_file():
                    _save(path, content)  # A device or a pipe cannot be replaced.
                    continue
                if path.exists() and any(other.exists() and path.samefile(other) for other in self._inputs):
                    raise InputError(f"{path}: is an input, and would be overwritten")
                path.parent.mkdir(parents=True, exist_ok=True)
                target = path.resolve()
                drafts[target] = target.with_name(f".stalltree-{os.getpid()}-{len(drafts)}")
                _save(drafts[target], content)
            for path, draft in drafts.items():
                draft.replace(path)
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from error
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)


def _save(path: Path, content: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(content)


def _files(answer: Answer) -> Iterator[tuple[str, Answer]]:
    """Yields the files of a folder by name: the summary, and each subject in order of cost."""
    if not isinstance(answer, DiagnoseResponse):
        yield "diff", answer
        return
    if answer.HasField("summary"):
        yield "summary", answer
    for rank, diagnosis in enumerate(answer.diagnoses, 1):
        name = re.sub(r"[^A-Za-z0-9]+", "-", f"{diagnosis.subject.id} {diagnosis.subject.name}")[:60].strip("-")
        alone = DiagnoseResponse(
            rules_revision=answer.rules_revision, engine=answer.engine, notices=answer.notices, diagnoses=[diagnosis]
        )
        yield f"{rank:0{len(str(len(answer.diagnoses)))}}-{name}", alone
