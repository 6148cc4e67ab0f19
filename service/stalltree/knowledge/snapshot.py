"""Takes a snapshot of rule and hardware files. Knowledge is built from it, never from the disk."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from stalltree.decoding import decoded
from stalltree.errors import InputError

MAX_FILE_BYTES = 4 << 20

_PACKAGE = Path(__file__).parent.parent
BUILTIN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parent.parent

Folder = str | os.PathLike[str]


class KnowledgeFile(NamedTuple):
    name: str
    text: str
    layer: int = 0  # 0 is built in; each folder laid over it counts one up.


class Snapshot(NamedTuple):
    rules: tuple[KnowledgeFile, ...]
    hardware: tuple[KnowledgeFile, ...]

    def revision(self) -> str:
        """Returns a hash of the content alone, so that replicas with other paths agree."""
        digest = hashlib.sha256()
        for file in self.rules:
            digest.update(f"{file.layer}\0{file.text}\0".encode())
        for file in self.hardware:
            digest.update(f"{Path(file.name).stem}\0{file.text}\0".encode())
        return digest.hexdigest()[:16]


def snapshot(rules: Iterable[Folder] = (), hwconfigs: Iterable[Folder] = ()) -> Snapshot:
    """Reads the built-in files, then those of each folder in turn."""
    return Snapshot(
        tuple(_layers("rules", rules, (".yaml", ".yml"))), tuple(_layers("hwconfigs", hwconfigs, (".ini",)))
    )


def _layers(builtin: str, folders: Iterable[Folder], suffixes: tuple[str, ...]) -> Iterator[KnowledgeFile]:
    for layer, folder in enumerate([BUILTIN / builtin, *map(Path, folders)]):
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        for path in _files(folder, suffixes):
            if layer:
                yield KnowledgeFile(str(path), read_text(path), layer)
            else:
                yield KnowledgeFile(path.relative_to(BUILTIN).as_posix(), path.read_text(encoding="utf-8"))


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        # Editors and mounted volumes keep their own copies under dotted names.
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, n) for n in names if n.lower().endswith(suffixes) and not n.startswith(".")]
    return sorted(found)


def read_text(path: Path) -> str:
    """Returns the text of a user's rule or hardware file."""
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110  (it never raises, and the read says what is wrong)
        raise InputError(f"{path}: not a plain file")
    return "".join(decoded([read_small(path, "a rule or hardware file")]))


def read_small(path: str | os.PathLike[str], noun: str) -> bytes:
    """Returns the bytes of a file that is meant to be small. `noun` says what it is, should it be too large."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: over the limit of {MAX_FILE_BYTES >> 20} MiB for {noun}")
    return data
