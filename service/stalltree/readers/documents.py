"""JSON in its three uses: facts, a run summary and a list of cases."""

import json
import re
from collections.abc import Iterator
from typing import Any

from stalltree.readers.job import Job
from stalltree.readers.source import InputStream
from stalltree.v1 import DiagnoseRequest, Subject

MAX_NESTING = 32

# What a web page puts round a file that is copied from it: line numbers and table borders.
_BORDERS = re.compile(r"^\s*\| ?|(?: ?\|){1,2}\s*$")
_START = re.compile(r'^[ \t\d]*((\[\s*)?\{\s*["}])', re.MULTILINE)
_BETWEEN = re.compile(r"[\s,\d|]*")


def read(stream: InputStream, job: Job) -> list[Subject]:
    documents = list(_documents(stream))
    if not documents:
        stream.fail("not valid JSON: expected an object", line=0)
    line, first = documents[0]
    if isinstance(first, list):
        documents = [(line, item) for item in first]
    elif "subjects" in first:
        return [subject for _, document in documents for subject in _facts(stream, document, job)]
    elif "diagnoses" in first:
        stream.fail("this is an answer, not facts. `stalltree facts` prints what `analyze` reads", line=0)
    elif "op_timeline" in first:
        from stalltree.readers.tenstorrent.run_summary import read_summary

        return [read_summary(stream, first)]
    from stalltree.readers.workload.cases import read_cases

    return read_cases(stream, documents, job)


def _documents(stream: InputStream) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its line. Text before the first and after the last is not part of the file."""
    text = stream.text()
    if re.search(r"^\s*\| *\{", text, re.MULTILINE):
        text = "\n".join(_BORDERS.sub("", line) for line in text.split("\n"))
    start = _START.search(text)
    place, line, counted = start.start(1) if start else len(text), 1, 0
    decoder = json.JSONDecoder()
    while place < len(text):
        line, counted = line + text.count("\n", counted, place), place
        try:
            document, place = decoder.raw_decode(text, place)
        except json.JSONDecodeError as error:
            # In JSON Lines, the parser can run on into the next line before it notices.
            in_lines = text[place:].partition("\n")[2].startswith("{")
            stream.fail(f"not valid JSON: {error.msg}", line if in_lines else error.lineno)
        except (RecursionError, ValueError):
            stream.fail(f"nested deeper than the limit of {MAX_NESTING} levels, or a number is too long", line)
        if _is_too_deep(document, MAX_NESTING):
            stream.fail(f"nested deeper than the limit of {MAX_NESTING} levels", line)
        yield line, document
        place = gap.end() if (gap := _BETWEEN.match(text, place)) else place
        if not text.startswith(("{", "["), place) and '":' not in text[place:]:
            break


def _is_too_deep(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_too_deep(item, levels - 1) for item in items)


def _facts(stream: InputStream, document: Any, job: Job) -> list[Subject]:
    from google.protobuf import json_format

    try:
        request = json_format.ParseDict(document, DiagnoseRequest())
    except (json_format.ParseError, TypeError, ValueError, OverflowError, SystemError) as error:
        stream.fail(f"not valid facts: {str(error).splitlines()[0][:300]}", line=0)
    job.notices += request.notices
    if not job.hardware.ByteSize():
        job.hardware.CopyFrom(request.hardware)
    return list(request.subjects)
