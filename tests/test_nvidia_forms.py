import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

from helpers import (
    CORPUS,
    HERE,
    TRANSPOSE,
    analyze,
    as_csv,
    causes,
    first,
    launches,
    needs_corpus,
    rows_of,
    rules,
    said,
)
from stalltree import InputError
from stalltree.readers import limits

HEADER, UNITS, ROW = rows_of(TRANSPOSE)
NAME = ROW[2]
COUNTERS = list(zip(HEADER, UNITS, ROW, strict=True))[3:]
WIDE = TRANSPOSE.read_text()


def localized(value, group, point):
    return f"{float(value):,.7f}".translate({44: group, 46: point}) if value[0].isdigit() else value


def long(counters=COUNTERS):
    head = [
        "ID",
        "Process ID",
        "Kernel Name",
        "Section Name",
        "Metric Name",
        "Metric Unit",
        "Metric Value",
        "Rule Description",
    ]
    rows = [["0", "1", NAME, "Section", *counter] for counter in counters]
    return as_csv([head, *rows[:40], ["GPU ID", "GPU Name", "Node"], ["0", "Another GPU", "0"], *rows[40:]])


def text(group=",", point="."):
    ruler = f"    {'-' * 90} {'-' * 20} {'-' * 30}\n"
    rows = "".join(f"    {name:90} {unit:>20} {localized(value, group, point):>30}\n" for name, unit, value in COUNTERS)
    start = '{"said": "by the program"}\n[1] a@b\n'
    start += f"  {NAME} (256, 256, 1)x(32, 8, 1), Context 1, Stream 7, Device 0, CC 8.6\n"
    return f"==PROF== Connected\n{start}{ruler}{rows}{ruler}"


def summary_csv(invocations=1):
    head = ["Process ID", "Kernel Name", "Invocations", "Metric Name", "Metric Unit", "Minimum", "Maximum", "Average"]
    return as_csv([head, *(["1", NAME, invocations, name, unit, "", "", value] for name, unit, value in COUNTERS)])


def summary_text(tail=" (256, 256, 1)x(32, 8, 1), Invocations 1"):
    rows = [["-" * 90, *["-" * 30] * 4], *([name, unit, "0", "1", value] for name, unit, value in COUNTERS)]
    return f"  {NAME}{tail}\n" + "".join("  {:90} {:30} {:30} {:30} {:30}\n".format(*row) for row in rows)


FORMS = {
    "labels with names": long([(f"A label ({name})", unit, value) for name, unit, value in COUNTERS]),
    "summary": summary_csv(),
    "summary text": summary_text(),
    "long": long(),
    "text": text(),
    "german text": text(".", ","),
    "french text": text(" ", ","),
    "text without its columns": re.sub(" +", " ", text()),
    "transposed": "\ufeff"
    + as_csv(
        [["ID", "0"], ["Function Name", NAME], *([f"{n} [{u}]", v + " {8}" * v[0].isdigit()] for n, u, v in COUNTERS)]
    ),
    "the GUI's wide form": as_csv(
        [
            ["ID", "Time", "API Call ID", "Function Name", *(f"{name} [{unit}]" for name, unit, _ in COUNTERS)],
            ["0", "2021-Mar-01 10:00:00", "113", NAME, *(value for *_, value in COUNTERS)],
        ]
    ),
    "gzip": gzip.compress(WIDE.encode(), mtime=0),
    "utf-16 with CRLF": WIDE.replace("\n", "\r\n").encode("utf-16"),
    "semicolons and decimal commas": as_csv([HEADER, UNITS, ROW[:3] + [localized(v, ".", ",") for v in ROW[3:]]], ";"),
    "title, blank rows and upper case": "My run\n\n" + as_csv([[name.upper() for name in HEADER], UNITS, [], ROW, []]),
    "another column order": as_csv([row[::-1] for row in (HEADER, UNITS, ROW)]),
    "JSON from the program, and no log": 'Settings:\n{\n  "steps": 3\n}\n' + WIDE,
    "logs between": WIDE.replace('\n"0"', '\n==PROF== Disconnected\nloss: 1, 2, "3\n"0"'),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_each_form_gives_the_same_facts(content, write):
    found, wanted = HERE.read(write("a", content)).subjects[0], HERE.read(TRANSPOSE).subjects[0]
    assert (found.name, found.duration_ns) == (wanted.name, wanted.duration_ns)
    assert dict(found.metrics) == approx(dict(wanted.metrics))


@pytest.mark.parametrize(
    "content",
    [
        summary_csv(7),
        summary_csv("7.0"),
        summary_text(" (8, 1, 1)x(32, 8, 1), Device 0, CC 8.6, Invocations 7"),
        summary_text(", Block Size 256, Grid Size 8, Device 0, 7 invocations "),
    ],
    ids=["csv", "from a spreadsheet", "text", "old text"],
)
def test_a_summary_counts_its_invocations(content, write):
    subject = HERE.read(write("a", content)).subjects[0]
    assert (subject.name, subject.count, subject.total_ns) == (NAME, 7, 7 * subject.duration_ns)


def test_ncu_mixes_six_decimals_with_the_locales_own_numbers(write):
    counters = [("gpu__time_duration.sum", "ms", "1.420832"), ("launch__grid_size", "", "65.536")]
    for more in ([], [("launch__waves_per_multiprocessor", "", "195,05")]):
        subject = HERE.read(write("a", long(counters + more))).subjects[0]
        assert (subject.duration_ns, subject.metrics["launch.grid"]) == (1_420_832, 65_536)


@pytest.mark.parametrize(
    ("cell", "value"), [("13,42,17,728", 134217728), ("1'024", 1024), ("0,125", 0.125), ("1,5e3", 1500)]
)
def test_number_styles(cell, value, write):
    assert HERE.read(write("a", long([("gpu__time_duration.sum", "ns", cell)]))).subjects[0].duration_ns == value


@pytest.mark.parametrize("cell", ["n/a", "nan", "(!) nan", "no data", "-", "", "{201}"])
def test_a_missing_value_is_unknown_and_not_zero(cell, write):
    assert (
        "l2.hit_rate" not in HERE.read(write("a", launches({"lts__t_sector_hit_rate.pct": cell}))).subjects[0].metrics
    )


@pytest.mark.parametrize("row", [ROW[:40], [*ROW[:40], "1", *ROW[40:]]], ids=["short", "long"])
def test_a_ragged_launch_is_left_out_and_named(row, write):
    request = HERE.read(write("a", as_csv([HEADER, UNITS, ROW, ["1", *row[1:]]])))
    assert [subject.count for subject in request.subjects] == [1]
    assert f"1 damaged launch. In line 4, the row has {len(row)} cells" in request.notices[0].message


BAD = {
    "only a ragged row": (as_csv([HEADER, UNITS, ROW[:40]]), ":3: the row has 40 cells"),
    "ambiguous": (long([("gpu__time_duration.sum", "us", "1,234")]), "gpu__time_duration.sum = '1,234' is ambiguous"),
    "not a number": (launches({"launch__grid_size": "many"}), ":3: launch__grid_size = 'many' is not a number"),
    "control characters": (launches({"launch__grid_size": "1.000000\x1e1"}), "is not a number"),
    "no units": (as_csv([HEADER, ROW]), "units is missing"),
    "cut in the header": (WIDE[:500], ":1: the file is cut off"),
    "cut in a row": (WIDE[:-200], ":3: the file is cut off"),
    "cut gzip": (gzip.compress(WIDE.encode(), mtime=0)[:-50], "cannot be read"),
    "no permission": ("==ERROR== ERR_NVGPUCTRPERM - no permission\n", "NVreg_RestrictProfilingToAdminUsers=0"),
    "no kernels": ("==PROF== Connected\n==WARNING== No kernels were profiled.\n", "No kernels were profiled"),
    "a long line": ("x" * (17 << 20), "limit of 16 MiB"),
    "deep JSON": ('{"a":' * 100 + "1" + "}" * 100, "limit of 32 levels"),
}


@pytest.mark.parametrize(("content", "message"), BAD.values(), ids=BAD)
def test_refused(content, message, write):
    with pytest.raises(InputError, match=re.escape(message)):
        analyze(write("a", content))


def test_size_limits(write, monkeypatch):
    huge = write("huge", "")
    os.truncate(huge, limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 4 GiB"):
        analyze(huge)
    monkeypatch.setattr(limits, "MAX_DECOMPRESSED_BYTES", 1000)
    with pytest.raises(InputError, match="GiB decompressed"):
        analyze(write("a.gz", gzip.compress(WIDE.encode())))


def test_counts_that_the_details_page_gives_only_in_words(write):
    advice = "a total of 750 excessive sectors (75% of the total 1000 sectors)"
    page = long([("Duration", "ms", "1.5"), ("", "", "", advice)])
    assert "75% of the 32-byte sectors" in first(write("a", page)).findings[0].message


def test_source_lines_from_the_command_line_with_bare_quotes_and_carriage_returns(write):
    page = (
        f'"File Path","/src/t.cu"\n"Function Name","{NAME}"\n"Line No","Source","Address","Source","stall_mio"\n'
        '"7","puts("a","b");\r","-","-","30"\n"","","0x10","LDS","30"\n"9","x = y;","-","-","10"\n'
    )
    sites = first(TRANSPOSE, source=write("s.csv", page)).tree.children[0].sites
    assert [(s.name, s.share, s.text) for s in sites] == [
        ("t.cu:7", 0.75, 'puts("a","b");'),
        ("t.cu:9", 0.25, "x = y;"),
    ]
    with pytest.raises(InputError, match="not among the kernels"):
        analyze(TRANSPOSE, source=write("s.csv", page.replace(NAME, "other()")))


def test_lines_beyond_the_largest_are_summed_into_one_site(write):
    page = as_csv([["#", "Source", "stall_mio"], *([line, "x = y;", line] for line in range(1, 21))])
    subject = HERE.read(write("s.csv", page)).subjects[0]
    samples = {(site.kind, site.name): sum(site.metrics.values()) for site in subject.sites}
    assert samples == {("line", str(line)): line for line in range(9, 21)} | {("rest", "other lines"): sum(range(9))}
    assert dict(subject.metrics) == {"stall.mio_throttle": sum(range(21)), "code.sampled": 1}


def launch_rows(name, duration, *, process=1, grid=64, block=128):
    counters = [("gpu__time_duration.sum", "ns", duration), ("launch__waves_per_multiprocessor", "", duration)]
    return [[0, process, name, f"({grid}, 1, 1)", f"({block}, 1, 1)", "Section", *counter] for counter in counters]


LONG_HEADER = ["ID", "Process ID", "Kernel Name", "Grid Size", "Block Size", "Section Name"]
LONG_HEADER += ["Metric Name", "Metric Unit", "Metric Value"]


def timed(path, **options):
    return [(s.id, s.count, s.total_ns) for s in HERE.read(path, **options).subjects]


@pytest.mark.parametrize("other", [{"grid": 32}, {"block": 256}], ids=["grid", "block"])
def test_launches_of_one_kernel_are_repeats_only_at_one_shape(other, write):
    rows = [*launch_rows("k", 900), *launch_rows("k", 50, process=2, **other), *launch_rows("k", 800, process=3)]
    assert timed(write("a", as_csv([LONG_HEADER, *rows]))) == [("0#3", 2, 1700), ("0#2", 1, 50)]


def test_kernels_of_two_runs_get_two_ids(write):
    path = write("a", as_csv([LONG_HEADER, *launch_rows("big", 900), LONG_HEADER, *launch_rows("small", 100)]))
    assert timed(path) == [("0", 1, 900), ("0#2", 1, 100)]


@pytest.mark.parametrize("process", [1, 2], ids=["one process id", "two process ids"])
@pytest.mark.parametrize("between", [[], [LONG_HEADER]], ids=["one header", "two headers"])
def test_a_second_runs_launch_with_the_same_id_and_name_is_kept(between, process, write):
    path = write("a", as_csv([LONG_HEADER, *launch_rows("k", 900), *between, *launch_rows("k", 100, process=process)]))
    assert timed(path) == [("0#2", 2, 1000)]
    for id, value in (("0", 900), ("0#2", 100)):
        (subject,) = HERE.read(path, select=id).subjects
        assert (subject.id, subject.duration_ns, subject.metrics["launch.waves"]) == (id, value, value)


def test_a_metric_in_two_sections_is_still_one_launch(write):
    rows = launch_rows("k", 900)
    again = [*rows[0][:5], "Another section", *rows[0][6:]]
    assert timed(write("a", as_csv([LONG_HEADER, *rows, again]))) == [("0", 1, 900)]


def test_a_repeated_id_in_the_wide_form_can_be_selected(write):
    path = write("a", launches({"ID": 0}, {"ID": 0, "launch__registers_per_thread": 99}))
    assert HERE.read(path, select="0#2").subjects[0].metrics["launch.registers"] == 99


@pytest.fixture
def without_package(monkeypatch, tmp_path):
    monkeypatch.setattr("stalltree.readers.nvidia.report.find_spec", lambda _: None)
    monkeypatch.setenv("PATH", str(tmp_path))


def test_a_binary_report_needs_one_of_two_readers(write, without_package):
    with pytest.raises(InputError, match=r"stalltree\[ncu\].*ncu on PATH"):
        analyze(write("a.ncu-rep", b"NVR\0\0\0"))


def test_a_crash_of_ncu_is_only_an_error(write, without_package):
    write("ncu", f"#!{sys.executable}\nimport os\nos.kill(os.getpid(), 9)").chmod(0o755)
    with pytest.raises(InputError, match="crashed with signal 9"):
        analyze(write("a.ncu-rep", b"NVR\0\0\0"))


@needs_corpus
def test_every_form_in_the_corpus():
    forms = CORPUS / "nvidia/forms"
    assert sum(bool(analyze(path).diagnoses) for path in forms.iterdir() if "failed" not in path.name) == 9
    with pytest.raises(InputError, match="LaunchFailed"):
        analyze(forms / "text-failed-launch.txt")
    assert first(forms / "text-spanish-locale.txt").subject.duration_ns == 9.97e6
    assert causes(first(forms / "long-details-with-rules.csv")) == ["uncoalesced_access"]
    assert "Failed to profile" in said(analyze(forms / "wide-interrupted-run.csv"), "profiler_error")


NCU = shutil.which("ncu")
REPORTS = sorted(Path(os.environ.get("NCU_SAMPLES", "absent")).glob("*/*.ncu-rep"))


@pytest.mark.skipif(not (NCU and REPORTS), reason="needs ncu on PATH, and NCU_SAMPLES set to its extras/samples")
@pytest.mark.parametrize("report", REPORTS or [None], ids=lambda path: path and path.stem)
def test_nvidias_samples_agree_in_every_form(report, write, tmp_path, monkeypatch):
    def export(locale, *flags):
        if locale != "C":
            subprocess.run(["localedef", "-i", locale, "-f", "UTF-8", tmp_path / locale], check=True)
        content = subprocess.check_output(
            [NCU, "-i", report, *flags], env={**os.environ, "LC_ALL": locale, "LOCPATH": tmp_path}
        )
        assert locale == "C" or re.search(rb"\d,\d\d\b", content)
        return write("export", content)

    raw, binary = ("--page", "raw"), first(report)
    # Only the binary form has samples by address.
    wanted = dict(HERE.read(report).subjects[0].metrics) | {"code.sampled": 0}
    long_raw = ("C", "--csv", "--print-details", "all", "--print-metric-name", "name")
    for form in [long_raw, *((locale, *raw, *csv) for locale in ("C", "de_DE", "fr_FR") for csv in ((), ("--csv",)))]:
        found = dict(HERE.read(path := export(*form)).subjects[0].metrics)
        assert rules(first(path)) == rules(binary), form
        assert found == approx({name: wanted[name] for name in found}, rel=0.01, abs=0.006), form
    monkeypatch.setattr("stalltree.readers.nvidia.report.find_spec", lambda _: None)
    for diagnosis in (binary, first(report)):
        line = diagnosis.tree.children[0].sites[0].name
        # The double-precision division fills the queue.
        assert line == "instructionMix.cu:115" if report.stem == "sobelDouble" else ".cu:" in line
