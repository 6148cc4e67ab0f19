"""A file gives the same text, however it was saved."""

import gzip
import io
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import HERE, launches
from stalltree import InputError
from stalltree.decoding import decoded
from stalltree.knowledge.snapshot import read_text

NAME = "Caf\u00e9_\u00b5s_\u20ac"
REPORT = launches({"Kernel Name": NAME})
SAVED_AS = {
    "utf-8": lambda text: text.encode(),
    "utf-8 with a BOM": lambda text: text.encode("utf-8-sig"),
    "utf-16-le with a BOM": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "utf-16-be with a BOM": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
}
each_encoding = pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)


def name_in(path):
    return HERE.read(path).subjects[0].name


@each_encoding
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["LF", "CRLF", "CR"])
def test_a_profile(save, line_end, write):
    assert HERE.read(write("a", save(REPORT.replace("\n", line_end)))) == HERE.read(write("b", REPORT))
    assert name_in(write("b", REPORT)) == NAME


@each_encoding
def test_the_first_accent_lies_far_into_the_file(save, write):
    assert name_in(write("a", save(f"{'output of the program ' * 50}\n" * 600 + REPORT))) == NAME


@each_encoding
def test_gzip_on_standard_input(save, monkeypatch):
    piped = io.BufferedReader(io.BytesIO(gzip.compress(save(REPORT))))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    assert name_in("-") == NAME


@each_encoding
@pytest.mark.parametrize("text", ["a: \u00b5s\n", "x = Caf\u00e9", "12\u00a0345", "Caf\u00e9", "plain"])
def test_a_tiny_file(save, text, write):
    assert read_text(write("a", save(text))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@given(cut=st.integers(24, 80))
def test_a_chunk_can_end_inside_a_character_or_a_line_end(encoding, cut):
    text = "a plain start of the file\r\n\u6838\u51fd\u6570 \U0001f600\r\nCaf\u00e9\r\n"
    content = text.encode(encoding)
    assert "".join(decoded([content[:cut], content[cut:]])) == text.replace("\r\n", "\n")


@pytest.mark.parametrize("output", ["1/9 [>...]" + "\b" * 2000, "\x1b(B\x1b[m"], ids=["progress bar", "colour reset"])
def test_a_log_with_a_terminals_codes_is_text(output, write):
    assert name_in(write("a", f"{output}\n{REPORT}")) == NAME


@pytest.mark.parametrize("content", [bytes(range(256)) * 20, b"\x7fELF" + bytes(500)], ids=["every byte", "a program"])
def test_a_binary_file_is_named_as_one(content, write):
    with pytest.raises(InputError, match="a binary file"):
        HERE.read(write("a", content))


def test_memory_does_not_grow_with_the_file():
    chunk = b"0123456789abcde\n" * 4096
    assert "".join(decoded([b"the import is not counted"]))
    tracemalloc.start()
    try:
        length = sum(map(len, decoded(chunk for _ in range(200))))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert length == 200 * len(chunk)
    assert peak < 20 * len(chunk)
