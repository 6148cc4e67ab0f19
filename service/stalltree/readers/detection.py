"""Tells from a file's content which reader it is for."""

import pkgutil
import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from stalltree.readers.context import ReadContext
from stalltree.readers.discovery import declared, known_formats
from stalltree.readers.signatures import (
    BytePattern,
    FirstBytes,
    FirstWords,
    Format,
    JsonObject,
    JsonRecords,
    LogLine,
    TextLine,
)
from stalltree.readers.stream import InputStream
from stalltree.v1 import Subject

Reader = Callable[[ReadContext], list[Subject]]

_JSON_START = re.compile(r'[\s\d|]{0,40}(\[\s*)?\{\s*("|\}|$)')
_WINDOW = 2000  # Of a long line, only so much of each end is searched.
# A file is binary if its start holds more NUL characters than a damaged text would.
_CHARACTERS_SAMPLED, _MOST_NULS = 4096, 4


class Match(NamedTuple):
    format: Format
    reader: str
    is_sure: bool = True  # A profiler's log, or any program's database, may hold no profile.


def match_by_head(stream: InputStream) -> Match | None:
    """Recognises a format by the stream's first bytes, without reading any further."""
    for format, signature in declared(FirstBytes):
        if stream.head.startswith(signature.start):
            is_sure = not signature.proofs or any(proof in stream.head for proof in signature.proofs)
            return Match(format, signature.reader, is_sure)
    for format, binary in declared(BytePattern):
        if re.match(binary.pattern, stream.head, re.DOTALL):
            return Match(format, binary.reader)
    text = stream.head_text.lower()
    for format, first in declared(FirstWords):
        if all(word in text for word in first.words):
            return Match(format, first.reader)
    return None


def match_by_first_lines(stream: InputStream, most: int | None = None) -> Match | None:
    """Recognises a format by the stream's first bytes, or by the lines in those bytes. A log is read to its end."""
    if match := match_by_head(stream):
        return match
    found = _scan(stream.head_text.split("\n")[:most])
    if isinstance(found, Match) and not found.is_sure:
        found = _scan(stream)
    return found if isinstance(found, Match) else None


def match_json(stream: InputStream) -> Match | None:
    """Recognises a kind of JSON by the stream's first bytes, without parsing the JSON."""
    for format, kind in _json_kinds():
        if kind.in_folder and re.match(kind.in_folder, stream.head_text, re.DOTALL):
            return Match(format, kind.reader)
    return None


def match_by_lines(stream: InputStream) -> Match | None:
    """Returns the format of a text, or None for JSON. Any other input is refused."""
    if stream.head_text[:_CHARACTERS_SAMPLED].count("\0") > _MOST_NULS:
        stream.fail(f"a binary file of no known format. {_what_is_read()}", line=0)
    found = _scan(stream.preview())
    if found is _Unmatched.EMPTY:
        stream.fail("the file is empty", line=0)
    if found is _Unmatched.TEXT:
        stream.fail(f"not a known format. {_what_is_read()}", line=0)
    return found if isinstance(found, Match) else None


def reader_of(stream: InputStream, match: Match | None) -> Reader:
    """Returns the reader of the match, or else of the stream's kind of JSON, ready to be called with the context."""
    return _loaded(match.reader, stream) if match else _json_reader(stream)


class _Unmatched(Enum):
    EMPTY = auto()
    TEXT = auto()
    JSON = auto()


def _scan(lines: Iterable[str]) -> Match | _Unmatched:
    """Returns the match of the first line that has a signature, or else what the lines hold."""
    logs, signatures = declared(LogLine), declared(TextLine)
    log_match, has_text, has_json = None, False, False
    for line in lines:
        for format, log in logs:
            if not log_match and line.startswith(log.prefixes):
                log_match = Match(format, log.reader, is_sure=False)
                signatures = [entry for entry in signatures if entry[0] is format]
        searched = line if len(line) <= 2 * _WINDOW else line[:_WINDOW] + line[-_WINDOW:]
        for format, signature in signatures:
            if re.search(signature.pattern, searched, re.IGNORECASE):
                return Match(format, signature.reader)
        if _JSON_START.match(searched):
            has_json = True
            # A brace below other text may be a program's output, with a table still to come.
            if not has_text:
                break
        has_text = has_text or bool(line.strip())
    return log_match or (_Unmatched.JSON if has_json else _Unmatched.TEXT if has_text else _Unmatched.EMPTY)


def _json_kinds() -> list[tuple[Format, JsonObject | JsonRecords]]:
    """Within a rank, objects come first: a key of the first object is better evidence than a key of any record."""
    return sorted([*declared(JsonObject), *declared(JsonRecords)], key=lambda entry: entry[1].rank)


def _json_reader(stream: InputStream) -> Reader:
    """Parses the stream, and returns the reader of that kind of JSON."""
    from stalltree.readers.json_documents import read_documents, records_in

    documents = read_documents(stream)
    first, records = documents[0].value, records_in(documents)
    kinds = [kind for _, kind in _json_kinds()]
    for kind in kinds:
        if isinstance(kind, JsonObject):
            if isinstance(first, dict) and kind.key in first:
                return _loaded(kind.reader, stream, documents)
        elif any(isinstance(record.value, dict) and record.value.keys() & kind.keys for record in records):
            return _loaded(kind.reader, stream, records)
    *others, last = (kind.shown for kind in kinds if kind.shown)
    stream.fail(f"JSON of no known kind: expected {', '.join(others)}, or {last}", line=0)


def _loaded(reader: str, *content: object) -> Reader:
    return partial(pkgutil.resolve_name(reader), *content)


def _what_is_read() -> str:
    *others, last = (format.description for format in known_formats())
    return f"Stalltree reads {', '.join(others)} or {last}"
