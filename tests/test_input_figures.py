"""The arithmetic and the tolerances that all readers share, on cases that are worked out by hand."""

import json
import math

import pytest

from helpers import HERE, said
from stalltree import InputError
from stalltree.misspellings import near_miss
from stalltree.readers.costliest_instructions import costliest
from stalltree.readers.numbers import Numbers, has_lost_digits
from stalltree.readers.repeats import Repeat, apart_by_time, groups_of, medians
from stalltree.readers.table import delimiter_of, is_remark
from stalltree.readers.table_end import End, LastColumn


def number(cell, *others, whole=()):
    numbers = Numbers("a.csv")
    numbers.observe(others)
    numbers.observe_whole(whole)
    return numbers.read(cell, "x", 1)


@pytest.mark.parametrize(
    ("cell", "others", "value"),
    [
        ("1,234", ["0.5"], 1234),
        ("1,234", ["0,5"], 1.234),
        ("1.234", ["0,5"], 1234),
        ("1.234", ["1,234,567"], 1.234),
        ("1.234", ["0.500000"], 1234),  # Fractions have six decimals here.
        ("1,234", ["0.500000"], 1234),
        ("0.500000", ["0,5"], 0.5),
        ("12,34,567", [], 1_234_567),
        ("1.234,5", [], 1234.5),
        ("1 234,567", [], 1234.567),
        ("1,234e3", [], 1234),
        ("1.234e3", [], 1234),
        ("\u22122.5", [], -2.5),
        ("7 {8}", [], 7),
        ("7 (3; 4)", [], 7),
        *((f"1{mark}234", [], 1234) for mark in " '\u2009\u202f\u2019"),
    ],
)
def test_a_number(cell, others, value):
    assert number(cell, *others) == value


def test_a_column_of_whole_numbers_shows_the_decimal_mark():
    assert (number("1.500", whole=["2.048"]), number("1.500", whole=["2,048"])) == (1500, 1.5)


MISSING = "|-|--|N/A|na|#N/A|nan|-nan|(!) nan|(!) n/a|no data|null|None|inf|-inf|(!) inf|#DIV/0!|#VALUE!|#NUM!|1e999"


@pytest.mark.parametrize("cell", MISSING.split("|"))
def test_a_cell_without_a_value(cell):
    assert number(cell) is None


@pytest.mark.parametrize(
    ("cell", "why"),
    [("1,234", "ambiguous"), ("1 23", "not a number"), ("1 2345", "not a number"), ("12\ufffd345", "not a number")],
)
def test_a_number_is_never_guessed(cell, why):
    with pytest.raises(InputError, match=why):
        number(cell)


@pytest.mark.parametrize(("cell", "is_lost"), [("4.81052E+12", True), ("5e+10", True), ("4.8E+09", False)])
def test_a_timestamp_that_a_spreadsheet_has_rounded(cell, is_lost):
    assert has_lost_digits(cell) == is_lost


def repeats(*times):
    return [Repeat(str(id), "kernel", time, None) for id, time in enumerate(times)]


@pytest.mark.parametrize(
    ("times", "sizes"),
    [
        ((10_000, 30_000), [2]),  # Exactly 3 times as long.
        ((10_000, 30_001), [1, 1]),
        ((1000, 11_000), [2]),  # Exactly 10 us longer.
        ((1000, 11_001), [1, 1]),
        ((10_000, 19_000, 40_000), [2, 1]),  # The cut is at the geometric mean of the extremes, 20,000.
        ((10_000, 21_000, 40_000), [1, 2]),
        ((None, 10_000, 40_000), [2, 1]),
    ],
)
def test_launches_stay_apart_if_their_times_differ(times, sizes):
    assert [len(group) for group in groups_of(apart_by_time(repeats(*times)))] == sizes


def test_repeats_have_their_lower_median_their_sum_and_their_deviation():
    ((subject, _),) = medians(repeats(70, 10, 0, 30, 50), "")
    assert (subject.id, subject.count, subject.duration_ns, subject.total_ns) == ("3", 4, 30, 160)
    # The mean is 40, so the squares are 900 + 900 + 100 + 100.
    assert subject.metrics == {"spread.launch": pytest.approx(math.sqrt(2000 / 3)), "spread.launch_fastest": 10}
    assert [(notice.message[:6], notice.loses_time) for notice in subject.notices] == [("1 of 5", True)]


def test_a_repeat_that_stands_for_several_weighs_as_much():
    inputs = [Repeat("a", "short", 70, None), Repeat("b", "long", 10, None, times=3), Repeat("c", "long", 50, None)]
    (long, _), (short, _) = medians(inputs, "")
    assert (long.count, long.total_ns, short.total_ns) == (4, 3 * 10 + 50, 70)
    assert long.metrics["spread.launch"] == pytest.approx(20)  # The mean is 20: sqrt((3 * 100 + 900) / 3).


def test_the_16_costliest_instructions_are_kept_in_order():
    assert costliest({address: address for address in range(20)}) == list(range(4, 20))


def test_the_time_that_is_excluded_counts_each_launch_once(write):
    subjects = [
        {"id": "a", "name": "warm", "duration_ns": 100, "count": 3},
        {"id": "b", "name": "warm", "duration_ns": 100, "count": 3, "total_ns": 450},
        {"id": "c", "name": "part", "duration_ns": 50, "parent": "a"},
        {"id": "d", "name": "gemm"},
    ]
    request = HERE.read(write("a", json.dumps({"subjects": subjects})), exclude=["warm"])
    assert [subject.id for subject in request.subjects] == ["d"]
    assert "taking 750 ns" in said(request, "skipped")  # 3 * 100 + 450


@pytest.mark.parametrize(
    ("earlier", "cell", "end"),
    [
        ([], "5", End.UNKNOWN),
        (["7", "71"], "7", End.WHOLE),
        (["1.25", "10.50"], "3.75", End.WHOLE),
        (["1.25", "10.50"], "3.7", End.DOUBTFUL),
        (["1.25", "10.5"], "3.75", End.DOUBTFUL),
        (["12345678"], "12345679", End.WHOLE),  # Eight digits make a timestamp.
        (["12345678"], "1234567", End.CUT),
        (["1234567"], "123456", End.DOUBTFUL),
        (["add"], "add", End.WHOLE),
        (["add", "addmm"], "add", End.CUT),
        (["add"], "mul", End.CUT),
        *((["add"], f"mul{pair}", End.WHOLE) for pair in ("()", "[]", "{}")),
        *(([], f"mul{opening}", End.CUT) for opening in "([{"),
    ],
)
def test_the_last_cell_of_a_file_is_judged_by_its_column(earlier, cell, end):
    column = LastColumn()
    for each in earlier:
        column.add(each)
    assert column.end_of([cell]) is end


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_the_delimiter_is_counted_outside_quotes(delimiter):
    assert delimiter_of(delimiter.join(["a", '"b,,,;;;"', "c"])) == delimiter


@pytest.mark.parametrize(("row", "remark"), [("Total: 5", True), ("SUM 5", True), ("ns ns", True), ("add 5", False)])
def test_totals_and_units_are_remarks(row, remark):
    assert is_remark(row.split()) == remark


@pytest.mark.parametrize(
    ("key", "known", "is_meant"),
    [
        ("haeds", "heads", True),
        ("xatency", "latency", True),  # Another first letter counts as a mistake from seven letters.
        ("xocket", "socket", False),
        ("bandwid", "bandwidth", True),  # Two mistakes count from nine letters.
        ("capaci", "capacity", False),
        ("l3_lines", "l2_lines", False),
        ("int8", "i8", True),
        ("latencies", "latency", True),
        *((key, "unit", True) for key in ("num_units", "n_units", "number_of_units")),
        *((f"unit_{word}", "unit", True) for word in ("size", "dim", "count", "bytes", "mhz", "ghz", "gbps", "tbs")),
    ],
)
def test_a_misspelt_key(key, known, is_meant):
    assert near_miss(key, frozenset([known])) == (known if is_meant else "")


def test_a_longer_name_beside_the_known_key_is_the_users_own():
    assert near_miss("batch_size", frozenset(["batch"]), given=frozenset(["batch"])) == ""
