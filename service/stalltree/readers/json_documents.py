"""Parses the JSON values in a file: one value, JSON Lines, or either as pasted from a web page."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from stalltree.readers.stream import InputStream
from stalltree.readers.web_paste import without_borders

MAX_NESTING = 32

_IN_BORDERS = re.compile(r"^[ \t]*\| *\{", re.MULTILINE)
_START = re.compile(r'^[ \t\d]*((\[\s*)?\{\s*["}])', re.MULTILINE)
_BETWEEN = re.compile(r"[\s,\d|]*")


class Document(NamedTuple):
    line: int
    value: Any


def read_documents(stream: InputStream) -> list[Document]:
    """Returns one value or more. Text before the first and after the last is not part of the file."""
    documents = list(_parsed(stream))
    if not documents:
        stream.fail("not valid JSON: expected an object", line=0)
    return documents


def records_in(documents: list[Document]) -> list[Document]:
    """Returns the items of a list, or else the documents themselves."""
    line, first = documents[0]
    return [Document(line, item) for item in first] if isinstance(first, list) else documents


def _parsed(stream: InputStream) -> Iterator[Document]:
    text = stream.text()
    if _IN_BORDERS.search(text):
        text = "\n".join(map(without_borders, text.split("\n")))
    start = _START.search(text)
    place, line, counted = start.start(1) if start else len(text), 1, 0
    decoder = json.JSONDecoder()
    while place < len(text):
        line, counted = line + text.count("\n", counted, place), place
        try:
            value, place = decoder.raw_decode(text, place)
        except json.JSONDecodeError as error:
            # In JSON Lines, the parser can run on into the next line before it notices.
            in_lines = text[place:].partition("\n")[2].startswith("{")
            stream.fail(f"not valid JSON: {error.msg}", line if in_lines else error.lineno)
        except (RecursionError, ValueError):
            stream.fail(f"nested deeper than the limit of {MAX_NESTING} levels, or a number is too long", line)
        if _is_too_deep(value, MAX_NESTING):
            stream.fail(f"nested deeper than the limit of {MAX_NESTING} levels", line)
        yield Document(line, value)
        place = gap.end() if (gap := _BETWEEN.match(text, place)) else place
        if not text.startswith(("{", "["), place) and '":' not in text[place:]:
            break


def _is_too_deep(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_too_deep(item, levels - 1) for item in items)
