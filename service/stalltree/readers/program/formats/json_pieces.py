"""Decodes the long lists in a JSON file piece by piece, so that memory stays small and damage stays local."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args

import msgspec

from stalltree.readers.limits import MAX_LINE
from stalltree.readers.stream import InputStream

Record = TypeVar("Record")

_PIECE = 1 << 20
_OVERLAP = 200  # A pattern that is looked for is no longer than this.
_BOUNDARY = re.compile(r"\}\s*,\s*(?=\{)")
_NEXT_OR_END = re.compile(r"\}\s*(?:,\s*(?=\{)|(?=,?\s*\]\s*(?:,\s*\"|\}|$)))")
_SEPARATORS = re.compile(r"[\s,]*")
_LENIENT = json.JSONDecoder(strict=False)  # It allows raw newlines in strings.

# What profilers are known to write: a Windows path, quotes inside a name that fills its line, a value that is empty or
# a bare word such as N/A, a comma too many, and half of a surrogate pair, as Python writes an undecodable byte.
_BAD_ESCAPE = re.compile(r'\\(["\\/]|u[0-9a-fA-F]{4})?')
_NAME = re.compile(r'("name": ?")(.*?)(",\s*"(?:pid|ph|cat|ts)":)', re.DOTALL)
_BARE_VALUE = re.compile(r'":(?<![\\\s,:{\[]":)\s*+(?!true\b|false\b|null\b)(?:-?[A-Za-z][\w/]*+\s*+)?(?=\}|,\s*+")')
_LAST_COMMA = re.compile(r",\s*(?=\})")
_SURROGATES = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w))", re.IGNORECASE)

# Any other value, up to the next key or the end of its object. It never reaches over a key, nor into another item.
_KEY = r'"([^"\\\n]{1,100})"\s*:'
_VALUE_END = r'(?=\s*(?:\}|,\s*"[^"\\\n]{1,100}"\s*:))'
_OBJECT = r"\{(?:[^{}]|\{[^{}]*+\})*+\}(?!\s*,\s*\{)"
_ANY_VALUE = rf'\s*+(?:"(?:[^"\\]|\\.)*+"{_VALUE_END}|(?:(?!"\s*:)[^{{}}]|{_OBJECT})*?{_VALUE_END})'
_MOST_FAULTS = 16  # Limits both the repairs of one item and the size of `_faulty_keys`.


class JsonPieces:
    def __init__(self, stream: InputStream) -> None:
        self._stream = stream
        self._texts = stream.text_chunks()
        self._text = ""
        self._has_ended = False
        self._faulty_keys: set[str] = set()  # Keys that no reader needs, and that have had a malformed value.
        self.dropped = 0
        self.is_cut_off = False

    def seek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Moves to just after the next match of the pattern. What lies before it is not kept."""
        while not (match := pattern.search(self._text)):
            self._text = self._text[-_OVERLAP:]
            if not self._fill():
                return None
        self._text = self._text[match.end() :]
        return match

    def peek(self) -> str:
        """Returns the text that comes next, about a piece of it."""
        if len(self._text) < _PIECE:
            self._fill()
        return self._text

    def records(self, type: type[Record]) -> Iterator[list[Record]]:
        """Yields the items of the list whose bracket has just been passed, and stops after its end."""
        decoder = msgspec.json.Decoder(list[type], strict=False)  # type: ignore[valid-type]
        is_over = False
        while not is_over:
            if len(self._text) < _PIECE:
                self._fill()
            if (records := self._at_once(decoder)) is None and self._mend():
                records = self._at_once(decoder)
            if records is None:
                records, is_over = self._one_by_one(type)
            yield records

    def _at_once(self, decoder: msgspec.json.Decoder[list[Record]]) -> list[Record] | None:
        """Returns all the whole items at hand, or None if the list ends among them or one is damaged."""
        if not (cut := _last_boundary(self._text)):
            return None
        try:
            records = decoder.decode(f"[{self._text[: cut.start() + 1]}]")
        except (msgspec.DecodeError, RecursionError):
            return None
        self._text = self._text[cut.end() :]
        return records

    def _mend(self) -> bool:
        """Repairs the whole piece for the faults that profilers repeat in many items. Returns whether any was found."""
        before = self._text
        text = _SURROGATES.sub(lambda match: r"\ufffd" if match[1] else match[0], self._text)
        self._text = _BARE_VALUE.sub('":null', text)
        for key in sorted(self._faulty_keys):
            self._text = _value_of(key).sub(r"\1null", self._text)
        return self._text != before

    def _fill(self) -> bool:
        """Reads another piece. Returns whether there was any text left."""
        parts, size = [self._text], 0
        while size < _PIECE and (text := next(self._texts, None)) is not None:
            parts.append(text)
            size += len(text)
        self._text, self._has_ended = "".join(parts), size < _PIECE
        return size > 0

    def _one_by_one(self, type: type[Record]) -> tuple[list[Record], bool]:
        """Returns the items that can be read from the text at hand, and whether the list is over."""
        text, place = self._text, 0
        records: list[Record] = []
        known = len(self._faulty_keys)
        while (place := _skipped(text, place)) < len(text) and text[place] != "]":
            if len(self._faulty_keys) > known:
                self._text = text[place:]
                return records, False
            try:
                value, end = _LENIENT.raw_decode(text, place)
            except (ValueError, RecursionError):
                boundary = _NEXT_OR_END.search(text, place)
                # Near the end of a piece, the item may only be incomplete.
                if not self._has_ended and (not boundary or len(text) - place < _PIECE):
                    break
                end = boundary.end() if boundary else len(text)
                value, keys = _repaired(text[place : boundary.start() + 1]) if boundary else (None, set())
                if keys and len(self._faulty_keys) < _MOST_FAULTS:
                    self._faulty_keys |= keys - _keys_in(type)
            try:
                records.append(msgspec.convert(value, type, strict=False))
            except msgspec.ValidationError:
                self.dropped += 1
            place = end
        is_closed = text.startswith("]", place)
        self._text = text[place + is_closed :]
        if not is_closed and len(self._text) > MAX_LINE:
            self._stream.fail(f"an event is over the limit of {MAX_LINE >> 20} MiB, or the file is no JSON", line=0)
        self.is_cut_off |= self._has_ended and not is_closed
        if is_closed or self._has_ended:
            return records, True
        self._fill()
        return records, False


def _skipped(text: str, place: int) -> int:
    separators = _SEPARATORS.match(text, place)
    return separators.end() if separators else place


def _last_boundary(text: str) -> re.Match[str] | None:
    place = len(text)
    for _ in range(1000):
        if (place := text.rfind("}", 0, place)) < 0:
            break
        if boundary := _BOUNDARY.match(text, place):
            return boundary
    return None


def _repaired(item: str) -> tuple[Any, set[str]]:
    """Returns the value of an item that is no valid JSON, or None, and the keys whose values had to be blanked."""
    item = _BAD_ESCAPE.sub(lambda match: match[0] if match[1] else "\\\\", _LAST_COMMA.sub("", item))
    item = _NAME.sub(lambda match: match[1] + re.sub(r'\\?"', "'", match[2]) + match[3], item, count=1)
    blanked: set[str] = set()
    for _ in range(_MOST_FAULTS):
        try:
            return _LENIENT.decode(item), blanked
        except json.JSONDecodeError as error:
            keys = list(re.compile(_KEY).finditer(item, 0, error.pos))
        except (ValueError, RecursionError):
            break
        if not keys or not (value := _value_of(keys[-1][1]).match(item, keys[-1].start())):
            break
        item = f"{item[: value.end(1)]}null{item[value.end() :]}"
        blanked.add(keys[-1][1])
    return None, set()


def _value_of(key: str) -> re.Pattern[str]:
    return re.compile(rf'("{re.escape(key)}"\s*:){_ANY_VALUE}')


def _keys_in(type: Any) -> frozenset[str]:
    """Returns the keys that are read of an item of this type, at any depth."""
    if not hasattr(type, "__struct_fields__"):
        return frozenset().union(*map(_keys_in, get_args(type)))
    return frozenset().union(*({field.encode_name, *_keys_in(field.type)} for field in msgspec.structs.fields(type)))
