"""Defines what a folder of readers declares, so that its inputs are recognised without importing its readers.

A `reader` names a function as "package.module:function". Only the one that is chosen is imported.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# `rank` here is a priority: a lower one is tried first, and named first in messages. Most formats need not set it.
DEFAULT_RANK = 100

SQLITE_START = b"SQLite format 3\0"
BETWEEN_CELLS = r'[ "]{0,9}[,;\t|][ "]{0,9}'


def cell_pattern(name: str) -> str:
    """Returns a regular expression that finds a header with this cell."""
    return rf'(?:[,;\t|][ "]{{0,9}}(?:{name})[ "]{{0,9}}(?:[,;\t|]|$)|^[ "]{{0,9}}(?:{name})[ "]{{0,9}}[,;\t|])'


def unpacked_name(path: Path) -> str:
    """Returns a file's name without the suffix of its compression."""
    return path.name.removesuffix(".gz").removesuffix(".zst")


class FirstBytes(NamedTuple):
    """Matches a binary file that starts with these bytes. The reader is called with (stream, context)."""

    start: bytes
    reader: str
    # For a start that other programs' files share: a profile holds one of these in its first 256 KiB.
    proofs: tuple[bytes, ...] = ()


class BytePattern(NamedTuple):
    """Matches a binary file that starts with this regular expression. The reader is called with (stream, context)."""

    pattern: bytes
    reader: str


class FirstWords(NamedTuple):
    """Matches a text file whose first 256 KiB hold all these words, in any case, however long its lines are.

    The reader is called with (stream, context).
    """

    words: tuple[str, ...]
    reader: str


class TextLine(NamedTuple):
    """Matches text with a line that holds the pattern, in any case. The reader is called with (stream, context)."""

    pattern: str
    reader: str


class LogLine(NamedTuple):
    """Matches a profiler's log, by the prefixes of its lines. The reader is called with (stream, context).

    The program's own output in a log can look like anything. So after such a line only this format's
    text lines are looked for, and this reader gets the file if none is found.
    """

    prefixes: tuple[str, ...]
    reader: str


class JsonObject(NamedTuple):
    """Matches JSON that starts with an object with the key. The reader is called with (stream, documents, context)."""

    key: str
    reader: str
    shown: str = ""  # How a message names it among the kinds of JSON that are expected.
    rank: int = DEFAULT_RANK
    # A regular expression for the start of such a file. A folder also holds other programs' JSON, so a key is no proof.
    in_folder: str = ""


class JsonRecords(NamedTuple):
    """Matches a JSON list or JSON Lines in which an object has one of the keys.

    The reader is called with (stream, records, context).
    """

    keys: tuple[str, ...]
    reader: str
    shown: str = ""
    rank: int = DEFAULT_RANK
    in_folder: str = ""


class WholeFolder(NamedTuple):
    """Matches a folder with a file whose name holds the pattern. The reader is called with (folder, context)."""

    pattern: str
    reader: str
    shown: tuple[str, ...]
    parts: str = ""  # A regular expression for the names of folders that are only a part of the one above them.
    # A regular expression for the relative paths of the profiler's side files. They do not count as further
    # profiles, and no output may overwrite them.
    members: str = ""


class FileInFolder(NamedTuple):
    """Matches a file whose name holds the pattern, in a folder. It is read as if the user had named it."""

    pattern: str
    shown: tuple[str, ...]
    rank: int = DEFAULT_RANK


class FilesInFolder(NamedTuple):
    """Matches all the files of a folder that end in one of the suffixes, and whose content is of this format.

    Of files that differ only in their suffix, only the file whose suffix is listed first is read.
    """

    suffixes: tuple[str, ...]
    shown: tuple[str, ...]
    copies: tuple[str, ...] = ()  # The stems of files that only repeat another file of their folder.
    options: str = ""  # A regular expression for what a profiler can insert into a suffix.

    def suffix_of(self, path: Path) -> str:
        """Returns the earliest suffix that the file has, compressed or not, or nothing."""
        return next(filter(self._plain_name(path).endswith, self.suffixes), "")

    def stem_of(self, path: Path) -> str:
        return self._plain_name(path).removesuffix(self.suffix_of(path))

    def _plain_name(self, path: Path) -> str:
        return re.sub(self.options, "", unpacked_name(path))


HeadSignature = FirstBytes | BytePattern | FirstWords
Signature = HeadSignature | TextLine | LogLine | JsonObject | JsonRecords | WholeFolder | FileInFolder | FilesInFolder


class Source(NamedTuple):
    """Names one file or folder of a format whose inputs are read together."""

    number: int  # The profile's number, from 1: usually the position of the user's path. Ranks can share a number.
    name: str  # For messages.
    path: Path
    reader: str  # The reader that the matching signature names.
    select: str = ""  # What `--select` asks for in this path.
    # Why a file that is named like a trace cannot be read, such as "is empty". `reader` is then empty.
    fault: str = ""


class Option(NamedTuple):
    """Names a keyword of `Local.read` that only some formats have a use for."""

    keyword: str
    purpose: str  # What the user is told if no reader takes it.


class Format(NamedTuple):
    description: str  # Completes the sentence "Stalltree reads ...".
    signatures: Sequence[Signature]
    options: Sequence[Option] = ()
    rank: int = DEFAULT_RANK
    # The reader for a format in which several files can be one profile. It replaces the signatures' readers, is called
    # once with (sources, context), and returns each profile's subjects by the number of the profile's first path.
    # Text from a pipe cannot be read twice, so a pipe goes to its signature's reader.
    together: str = ""
    # Set where a profile describes single kernels, so that a folder can hold it beside the trace that ran them.
    joins_a_trace: bool = False
    is_summary: bool = False  # Set for a summary of a trace, which is skipped if that trace is in the folder.
    # Set where Stalltree writes the format. In a folder, it is read only if there is no other profile.
    is_own_output: bool = False
    # Where a profiler names a file after its host: a regular expression for what follows the host's name.
    after_host: str = ""
