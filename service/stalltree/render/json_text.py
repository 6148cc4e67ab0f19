"""Writes any message as protobuf JSON, with the proto's field names and the same bytes on every machine."""

import json
from collections.abc import Iterator, MutableSequence
from typing import Any

import msgspec
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

# Maps come out of protobuf in no fixed order.
_MAPS = {"metrics", "labels", "causes", "figures", "texts"}


def json_pieces(message: Message) -> Iterator[bytes]:
    """Yields the text piece by piece. Only one item of a list, such as one diagnosis, is held as text at a time."""
    kind, given = type(message), {field.name: value for field, value in message.ListFields()}
    defaults = _as_dict(kind())
    for place, name in enumerate(given | defaults):
        yield f'{"," if place else "{"}\n "{name}": '.encode()
        if name not in given:
            yield _text(defaults[name], 1)
        elif isinstance(given[name], MutableSequence) and isinstance(given[name][0], Message):
            for number, item in enumerate(given[name]):
                yield (b",\n  " if number else b"[\n  ") + _text(_as_dict(item), 2)
            yield b"\n ]"
        else:
            yield _text(_as_dict(kind(**{name: given[name]}))[name], 1)
    yield b"\n}\n"


def _as_dict(message: Message) -> dict[str, Any]:
    return MessageToDict(message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True)


def _text(value: Any, depth: int) -> bytes:
    # Python indents JSON in pure Python, at several times the cost of all the rest.
    indented = msgspec.json.format(json.dumps(_ordered(value)).encode(), indent=1)
    return indented.replace(b"\n", b"\n" + b" " * depth)


def _ordered(value: Any, name: str = "") -> Any:
    if isinstance(value, list):
        return [_ordered(item) for item in value]
    if not isinstance(value, dict):
        return value
    return dict(sorted(value.items())) if name in _MAPS else {key: _ordered(item, key) for key, item in value.items()}
