"""Reads sparse attention cases, one JSON object each. Every query row attends to its own list of keys."""

import re
from collections.abc import Mapping
from typing import Any

from stalltree.errors import InputError, did_you_mean
from stalltree.figures import listed, shorten, valid_text
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.misspellings import near_miss
from stalltree.readers.context import ReadContext
from stalltree.readers.json_documents import Document
from stalltree.readers.stream import InputStream
from stalltree.readers.workload import ASSUME, KIND
from stalltree.readers.workload.assumed_chip import mark_assumed_chip
from stalltree.readers.workload.shapes import Operand, attention, family_of
from stalltree.v1 import Subject

_FIELDS = ("heads", "rows", "total", "count")
_SIZES = (*_FIELDS, "batch", "head_dim", "kv_heads")
_KEYS = frozenset([*_SIZES, "dtype", "kernel", "layout"])


def read(stream: InputStream, cases: list[Document], context: ReadContext) -> list[Subject]:
    catalogue, given = context.catalogue(KIND), context.take(ASSUME) or {}
    _check_options(given, catalogue)
    _check_keys(stream, cases, catalogue)
    subjects = [_case(stream, line, case, given, catalogue) for line, case in cases]
    for number, subject in enumerate(subjects, 1):
        subject.id = str(number)
    mark_assumed_chip(subjects, context)
    return subjects


def _check_options(given: Mapping[str, Any], catalogue: Catalogue) -> None:
    types = catalogue.tables["element_bytes"]
    for name, value in given.items():
        if name not in (*_SIZES, "dtype"):
            raise InputError(f"assume: unknown key '{name}'{did_you_mean(name, (*_SIZES, 'dtype'))}")
        if name in _SIZES and _size(value) is None:
            raise InputError(f"{_flag(name)}: '{value}' is not a whole number from 1 up")
        if name == "dtype" and family_of(valid_text(value).lower(), catalogue) not in types:
            hint = did_you_mean(valid_text(value).lower(), types)
            raise InputError(f"--dtype: unknown data type '{value}'{hint}; the types are {listed(list(types), 20)}")


def _check_keys(stream: InputStream, cases: list[Document], catalogue: Catalogue) -> None:
    """Refuses a misspelling of a known key, since a default would silently replace its value. Other keys may stay."""
    other_names = catalogue.tables["case_key_names"]
    for line, case in cases:
        if not isinstance(case, dict):
            stream.fail("a case must be a JSON object", line)
        for key in (key for key in case if key not in _KEYS):
            other = other_names.get(key.lower(), "")
            if meant := near_miss(key, _KEYS, _KEYS.intersection(case)) or (other not in case and other):
                stream.fail(f"unknown key '{shorten(valid_text(key), 80)}' (did you mean '{meant}'?)", line)


def _case(stream: InputStream, line: int, case: Any, given: Mapping[str, Any], catalogue: Catalogue) -> Subject:
    assumed = {name: value for name, value in catalogue.tables["assumptions"].items() if name not in (*case, *given)}
    values = {"batch": 1, **assumed, **given, **case}

    def size(name: str) -> float:
        if (value := _size(values.get(name))) is None:
            stream.fail(
                f"'{name}' must be a whole number from 1 up" if name in values else f"'{name}' is missing", line
            )
        return value

    batch, heads, rows, total, count, depth = map(size, ("batch", *_FIELDS, "head_dim"))
    if count > total:
        stream.fail(f"'count' is {count:.0f}, more than the {total:.0f} keys of 'total'", line)
    if "kv_heads" not in assumed and size("kv_heads") > heads:
        name = "'kv_heads'" if "kv_heads" in case else _flag("kv_heads")
        stream.fail(f"{name} is {size('kv_heads'):.0f}, more than the {heads:.0f} query heads of 'heads'", line)
    kv_heads, dtype = min(heads, size("kv_heads")), valid_text(values["dtype"]).lower()
    sizes = {"batch": batch, "heads": heads, "kv_heads": kv_heads, "queries": rows, "keys": count}
    query = Operand((batch, heads, rows, depth), dtype)
    # A key that several rows choose is read once.
    keys = Operand((batch, kv_heads, min(total, rows * count), depth), dtype)
    tensors = [query, keys, keys, Operand((batch, rows, count), "i32"), query]
    subject = attention(sizes | {"head_dim": depth, "value_dim": depth}, tensors, catalogue, causal=False)
    subject.name = valid_text(case.get("kernel", "")) or subject.name
    subject.metrics["keys.total"] = total
    if layout := valid_text(case.get("layout", "")):
        subject.labels["layout"] = layout.lower()
    if assumed:
        subject.assumed.extend([*assumed, "bytes"])
        if "head_dim" in assumed:
            subject.assumed.extend(["flops", "value_dim"])
        flags = " ".join(
            f"{_flag(name)} {value if name == 'dtype' else f'{value:g}'}" for name, value in assumed.items()
        )
        subject.labels["assumed.options"] = flags
        subject.notices.add(code="assumed", message=f"Not in the file, so assumed: {flags}.")
    return subject


def _size(value: Any) -> float | None:
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,12}", value):
        value = int(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number and 1 <= value < 1e12 and not value % 1 else None


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
