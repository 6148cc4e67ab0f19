"""A file gives the same text, however it was saved."""

import gzip
import io
import sys
import tracemalloc

import pytest

from helpers import HERE, launches
from stalltree import InputError
from stalltree.decoding import SAMPLE_BYTES, text_of
from stalltree.knowledge.snapshot import read_text
from stalltree.readers.stream import opened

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
def test_the_sample_can_end_inside_a_character_or_a_line_end(encoding):
    end = "\r\n\u6838\u51fd\u6570 \U0001f600\r\nCaf\u00e9\r\n"
    width = 2 if "16" in encoding else 1
    # The first accent leaves it to the sample to tell UTF-8 from cp1252.
    start = ("Caf\u00e9 " + "a plain line of the file, " * 50_000)[: SAMPLE_BYTES // width]
    for cut in range(32 // width):
        text = start[: len(start) - cut] + end
        assert text_of(text.encode(encoding)) == text.replace("\r\n", "\n")


def test_the_first_accent_of_utf_8_lies_beyond_the_sample(write):
    assert name_in(write("a", f"{'-' * 999_999}\n" * 3 + REPORT)) == NAME


def test_a_number_in_cp1252_beyond_the_sample_is_refused_and_not_misread(write):
    report = "ID,Kernel Name,gpu__time_duration.sum\n,,ns\n0,k,12\u00a0345\n".encode("cp1252")
    assert HERE.read(write("a", report)).subjects[0].duration_ns == 12_345
    with pytest.raises(InputError, match="is not a number"):
        HERE.read(write("a", b"-" * SAMPLE_BYTES + b"\n" + report))


@pytest.mark.parametrize("start", ["\u00b5sSchedule", "=" * 99, '"0",' * 99, "\x1b[1;32mINFO\x1b[0m\n" * 99, "\b" * 99])
@pytest.mark.parametrize("padding", ["", " "], ids=["", "one byte more"])
def test_utf_8_need_not_look_like_prose(start, padding):
    assert text_of(f"{start}{padding}".encode()) == start + padding


@pytest.mark.parametrize("output", ["1/9 [>...]" + "\b" * 2000, "\x1b(B\x1b[m"], ids=["progress bar", "colour reset"])
def test_a_log_with_a_terminals_codes_is_text(output, write):
    assert name_in(write("a", f"{output}\n{REPORT}")) == NAME


@pytest.mark.parametrize("content", [bytes(range(256)) * 20, b"\x7fELF" + bytes(500)], ids=["every byte", "a program"])
def test_a_binary_file_is_named_as_one(content, write):
    with pytest.raises(InputError, match="a binary file"):
        HERE.read(write("a", content))


def test_memory_does_not_grow_with_the_file(write):
    content = b"0123456789abcde\n" * (1 << 20)
    path = write("a", content)
    assert text_of(b"the import is not counted")
    tracemalloc.start()
    try:
        with opened(path) as stream:
            length = sum(map(len, stream.text_chunks()))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert length == len(content)
    assert peak < 8 * SAMPLE_BYTES
