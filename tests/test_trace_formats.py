"""Every profiler's file of one program gives the same run, also when it is packed, re-saved or damaged."""

import gzip
import io
import json
import re
import sqlite3
import sys
import tracemalloc
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stalltree
import trace_writers as writers
from helpers import CORPUS, HERE, analyze, as_csv, needs_corpus, rows_of, rules, said
from simulated import GEMM, MS, US, Program, kineto, kineto_events, training
from stalltree import InputError
from test_any_input import answer_to, assert_answers_or_refuses, edited, edits
from trace_writers import WRITERS

PROGRAM = training(loader=30 * MS, copy=MS, item=True, kernels=3)
SPLIT = ("time.compute", "time.communication", "time.copies", "time.idle")
TIMELINES = CORPUS / "timelines"
each_writer = pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.__name__)


@pytest.fixture
def saved(write):
    def save(files):
        return [write(name, content) for name, content in files.items()][0]  # noqa: RUF015

    return save


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def run_in(*paths, **options):
    return HERE.read(*paths, **options).subjects[0]


@each_writer
def test_each_format_gives_the_same_steps_causes_and_gain(writer, saved):
    path = saved(writer(PROGRAM))
    run, finding = run_in(path), analyze(path).summary.findings[0]
    assert (run.metrics["time.compute"], run.metrics["time.copies"]) == (36 * MS, 6 * (MS + 6 * US))
    assert (run.metrics["steps"], run.metrics["steady.time"]) == (5, 5 * PROGRAM.step_time)
    assert (run.metrics["idle.loading"], run.metrics["syncs"], run.metrics["transfers"]) == (150 * MS, 15, 5)
    assert finding.cause == "data_loading"
    assert finding.speedup_high == pytest.approx(PROGRAM.step_time / (PROGRAM.step_time - 30 * MS))


@each_writer
def test_a_folder_of_gzipped_files_reads_the_same(writer, write, saved):
    files = writer(PROGRAM)
    packed = [write(f"packed/{name}.gz", gzip.compress(as_bytes(content))) for name, content in files.items()]
    write("packed/config.json", '{"learning_rate": 1}')
    assert HERE.read(packed[0].parent) == HERE.read(*packed) == HERE.read(saved(files))


@pytest.mark.parametrize("writer", [writers.pytorch, writers.nsys_sqlite, writers.xplane])
def test_standard_input(writer, saved, monkeypatch):
    path = saved(writer(PROGRAM))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(path.read_bytes()))))
    assert HERE.read("-") == HERE.read(path)


def test_of_two_forms_of_one_recording_a_folder_gives_the_fuller(saved):
    path = saved(writers.xplane(PROGRAM) | writers.jax_json(training()))
    assert HERE.read(path.parent).subjects == HERE.read(path).subjects


RESAVED = {
    "utf-16": lambda text: text.encode("utf-16"),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "one line": lambda text: json.dumps(json.loads(text), separators=(",", ":")),
    "indented, with sorted keys": lambda text: json.dumps(json.loads(text), indent=4, sort_keys=True),
    "only the list": lambda text: json.dumps(json.loads(text)["traceEvents"]),
    "below a program's output": lambda text: f"epoch 1 {{done}}\n{text}",
}


@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
def test_json_as_people_save_it(resave, write):
    assert HERE.read(write("a", resave(kineto(PROGRAM)))) == HERE.read(write("b", kineto(PROGRAM)))


def test_a_table_in_microseconds_with_decimal_commas(saved, write):
    path = saved({"a.csv": writers.nsys_csv(PROGRAM)["a_cuda_gpu_trace.csv"]})
    header, *rows = rows_of(path)
    scaled = [[f"{int(cell) / 1000:.4f}" for cell in row[:2]] + row[2:] for row in rows]
    table = [[name.replace("(ns)", "(us)") for name in header], *([c.replace(".", ",") for c in row] for row in scaled)]
    assert HERE.read(write("b.csv", as_csv(table, ";"))) == HERE.read(path)


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "#VALUE!", "about 5"])
def test_a_row_without_a_time_is_counted_and_stretches_no_window(cell, write):
    table = writers.rocprof_csv(PROGRAM)["1_kernel_trace.csv"]
    second = [event for event in PROGRAM.events if event.kind == "kernel"][1]
    request = HERE.read(write("a.csv", table.replace(f'"{second.start}"', f'"{cell}"')))
    assert "has at least 1 event that" in said(request, "corrupt")
    assert request.subjects[0].duration_ns == run_in(write("b.csv", table)).duration_ns


def test_remarks_and_totals_below_a_table_are_no_events(write):
    table = writers.nsys_csv(PROGRAM)["a_cuda_gpu_trace.csv"]
    assert HERE.read(write("a.csv", f"{table}Total,42036000\n```\n")) == HERE.read(write("b.csv", table))


def test_times_that_a_spreadsheet_has_rounded_are_refused(write):
    table = re.sub(r'"\d{8,}"', '"1.55E+15"', writers.rocprof_csv(PROGRAM)["1_kernel_trace.csv"])
    with pytest.raises(InputError, match="has lost its digits"):
        HERE.read(write("a.csv", table))


KNOWN_FAULTS = [b"caf\xe9", b"two\nlines", b'say "hi"', b"C:\\Users\\x.py"]


@pytest.mark.parametrize("fault", KNOWN_FAULTS)
def test_the_invalid_json_that_pytorch_writes_loses_nothing(fault, write):
    content = kineto(PROGRAM).encode().replace(b"aten::mm", fault).replace(b'"device": 0', b'"x": N/A, "device": 0')
    request = HERE.read(write("a", content))
    assert (list(request.notices), request.subjects[0]) == ([], run_in(write("b", kineto(PROGRAM))))


@pytest.mark.parametrize("damage", ['"dur": -5, "x": 2000.0', '"dur": "soon"', '"dur": 1e300', '"dur": @@', '"x": 1'])
def test_a_damaged_event_is_counted_and_the_rest_is_read(damage, write):
    request = HERE.read(write("a", kineto(PROGRAM).replace('"dur": 2000.0', damage, 2)))
    assert "has at least 2 events that could not be read" in said(request, "corrupt")
    assert request.subjects[0].metrics["time.compute"] == 32 * MS


def test_a_long_trace_is_read_whole_across_pieces_and_round_damage(write):
    program = training(kernels=2000, kernel=20 * US)
    # The brackets in a name and the objects in an argument look like the ends of events.
    text = (
        kineto(program).replace("aten::mm", "a}, {b").replace('"device": 0', '"x": [{"y": 1}, {"y": 2}], "device": 0')
    )
    middle = text.index('"dur": 20.0', len(text) // 2)
    request = HERE.read(write("a", f'{text[:middle]}"dur": "x"{text[middle + 11 :]}'))
    assert len(text) > 5 << 20
    assert "has at least 1 event that" in said(request, "corrupt")
    assert request.subjects[0].metrics["time.compute"] == 11_999 * 20 * US


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzipped"])
def test_a_trace_that_is_cut_off_gives_what_is_whole(pack, write):
    content = pack(kineto(training(count=60)).encode())
    request = HERE.read(write("a", content[: len(content) // 2]))
    assert "is cut off" in said(request, "corrupt")
    assert 20 < request.subjects[0].metrics["steps"] < 30
    assert request.subjects[0].metrics["steady.compute"] == request.subjects[0].metrics["steps"] * 20 * MS


@pytest.mark.parametrize("writer", [writers.nsys_sqlite, writers.rocprof_csv, writers.xplane])
def test_other_formats_that_are_cut_off(writer, write):
    content = as_bytes(next(iter(writer(training(count=60)).values())))
    request = HERE.read(write("a", content[: -5000 if writer is writers.nsys_sqlite else -70]))
    assert said(request, "corrupt")
    assert 1000 * MS < request.subjects[0].metrics["time.compute"] <= 1200 * MS


def test_memory_grows_with_the_events_and_not_with_the_text(write):
    def peak(padding):
        events = [event | {"padding": "x" * padding} for event in kineto_events(training(kernels=200))]
        path = write("a", kineto(PROGRAM, events))
        tracemalloc.start()
        HERE.read(path)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(20_000) < 2 * peak(2_000)


def test_an_event_past_the_limit_is_refused(write):
    with pytest.raises(InputError, match="an event is over the limit of 16 MiB"):
        HERE.read(write("a", f'{{"traceEvents": [{{"name": "{"x" * (20 << 20)}"}}]}}'))


def test_a_view_that_never_ends_is_stopped(write):
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE rocpd_string (id)")
    endless = "WITH n(pid) AS (SELECT 1 UNION ALL SELECT pid FROM n) SELECT max(pid) pid FROM n"
    connection.execute(f"CREATE VIEW kernels AS {endless}")
    with pytest.raises(InputError, match="cut off or damaged"):
        HERE.read(write("a", connection.serialize()))


@each_writer
def test_a_trace_without_device_activity_says_so(writer, saved):
    program = Program()
    program.events = [event for event in PROGRAM.events if event.kind in ("op", "annotation", "call")]
    with pytest.raises(InputError, match="holds no device activity"):
        HERE.read(saved(writer(program)))


@pytest.mark.parametrize("category", ["mtia_ccp_events", ""])
def test_a_trace_of_another_kind_is_not_called_empty(category, write):
    events = [event | {"cat": category} for event in kineto_events(PROGRAM)]
    with pytest.raises(InputError, match="no device activity of a known kind"):
        HERE.read(write("a", kineto(PROGRAM, events)))


def test_private_metadata_reaches_no_output(saved):
    events = [event | {"args": event["args"] | {"note": "secret"}} for event in kineto_events(PROGRAM)]
    text = kineto(PROGRAM, events, env={"TOKEN": "secret"}, traceName="/home/secret/a").replace("src/", "/home/secret/")
    environment = {"TARGET_INFO_SYSTEM_ENV": ("name value", [("Hostname", "secret")])}
    for files in (
        {"secret_1.17.pt.trace.json": text},
        writers.nsys_sqlite(PROGRAM, **environment),
        writers.xplane(PROGRAM),
    ):
        request = stalltree.read(saved(files))
        assert b"secret" not in request.SerializeToString() + stalltree.export(HERE.diagnose(request), "html")


def test_a_report_needs_nsys_and_is_converted_by_it(saved, write, monkeypatch):
    report, export = write("a.nsys-rep", "NVIDIA Tegra Profiler Report 2025\0"), saved(writers.nsys_sqlite(PROGRAM))
    monkeypatch.setenv("PATH", str(report.parent))
    with pytest.raises(InputError, match=r"needs `nsys` on PATH.*nsys export --type sqlite"):
        HERE.read(report)
    copying = f"import shutil, sys; shutil.copy({str(export)!r}, sys.argv[sys.argv.index('--output') + 1])"
    write("nsys", f"#!{sys.executable}\n{copying}").chmod(0o755)
    assert HERE.read(report) == HERE.read(export)
    write("nsys", f"#!{sys.executable}\nraise SystemExit('too new')")
    with pytest.raises(InputError, match=r"nsys could not convert it.*too new"):
        HERE.read(report)


def test_a_graph_without_its_kernels_is_busy_time(saved):
    graphs = ("start end globalPid deviceId streamId", [(PROGRAM.free, PROGRAM.free + MS, writers.PROCESS, 0, 7)])
    path = saved(writers.nsys_sqlite(PROGRAM, CUPTI_ACTIVITY_KIND_GRAPH_TRACE=graphs))
    assert run_in(path).metrics["time.compute"] == 37 * MS
    assert "--cuda-graph-trace=node" in said(analyze(path).diagnoses[0], "missing_facts")


def test_a_summary_gives_a_ranking_and_no_run(write):
    header = ["Time (%)", "Total Time (ns)", "Instances", "StdDev (ns)", "Name"]
    answer = analyze(write("a", as_csv([header, [25.0, 100, 4, 0.0, "b"], [75.0, 300, 2, 0.0, GEMM]])))
    assert [(d.subject.name, d.subject.count, d.time_ns) for d in answer.diagnoses] == [(GEMM, 2, 300), ("b", 4, 100)]
    assert "shows no idle time" in said(answer, "totals_only")


def test_a_side_table_alone_names_the_table_to_read(write):
    with pytest.raises(InputError, match=r"holds no kernel\. Name the"):
        HERE.read(write("a.csv", writers.rocprof_csv(PROGRAM)["1_hip_api_trace.csv"]))


def test_rocprofs_kernels_stay_subjects_of_their_own(saved):
    path = saved(writers.rocprof_csv(PROGRAM))
    kernel = HERE.read(path).subjects[-1]
    assert (kernel.kind, kernel.parent, kernel.count, kernel.total_ns) == ("amd.kernel", "op1", 18, 36 * MS)
    assert "program.look_into_kernels" in rules(analyze(path).diagnoses[0])
    assert [(each.kind, each.count) for each in HERE.read(path, select="2").subjects] == [("amd.kernel", 1)]


@cache
def first_file_of(writer):
    return as_bytes(next(iter(writer(PROGRAM).values())))


@each_writer
@settings(max_examples=60)
@given(changes=edits, kept=st.just(1) | st.floats(0, 1))
def test_any_damage_gives_an_answer_or_an_error_of_our_own(writer, changes, kept, tmp_path):
    content = edited(first_file_of(writer), changes)
    (path := tmp_path / "input").write_bytes(content[: int(kept * len(content))])
    assert_answers_or_refuses(lambda: answer_to(path))


REFERENCES = {
    trace: json.loads(figures.read_text())["reference"]["devices"]
    for trace in sorted(TIMELINES.glob("*.gz"))
    if (figures := TIMELINES / "peer-figures" / f"{trace.stem.removesuffix('.json')}.json").exists()
}


@needs_corpus
@pytest.mark.parametrize("path", [path for path in REFERENCES if REFERENCES[path]], ids=lambda path: path.stem)
def test_the_split_of_each_real_device_is_the_references(path, decoded_once):
    run = run_in(path)
    ranks = [site.name for site in run.sites if site.kind == "rank"]
    runs = [run_in(path, select=rank) for rank in ranks] or [run]
    ours = sorted([each.duration_ns / 1000, *(each.metrics[part] / 1000 for part in SPLIT)] for each in runs)
    parts = ("window", "compute", "exposed_comm", "exposed_copies", "idle")
    devices = REFERENCES[path].values()
    theirs = sorted([device["first_to_last_device_event"][f"{part}_us"] for part in parts] for device in devices)
    # The reference adds microseconds as doubles, and we round each event to nanoseconds.
    assert ours == [pytest.approx(device, abs=0.3) for device in theirs]
    steps = next(iter(devices)).get("device_step_us")
    assert not steps or run.metrics["steady.time"] / 1000 == pytest.approx(sum(steps), abs=0.01)
