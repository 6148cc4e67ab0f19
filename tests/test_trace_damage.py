"""Faults that profilers write into traces, and traces that hold less than they seem to."""

import json

import pytest

import trace_writers as writers
from helpers import HERE, analyze, said
from simulated import GEMM, MS, US, Program, kineto, kineto_events, training
from stalltree import InputError
from stalltree.readers.program.formats import chrome, json_pieces

PROGRAM = training(loader=30 * MS, kernels=3)
TEXT = kineto(PROGRAM)
MALFORMED = ["", " ", "N/A", "NaN", "None", "default pg", "0x7f3a", "[0, 1, ...]", "[, ]", '"a "b" c"', "{a: 1}", "'x'"]
MALFORMED += ['"{"a": {"b": 1}}"', '"[0, 1', "[[1], , []]", '"C:\\x"', "1,"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    (path := tmp_path_factory.mktemp("whole") / "a").write_text(TEXT)
    return HERE.read(path).subjects


@pytest.mark.parametrize("value", MALFORMED)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"stream": 7', '"note": VALUE, "stream": 7'),
        ('"stream": 7', '"stream": 7, "Process Group Name": VALUE'),
        ("1, 1]}", '1, 1], "note": VALUE}'),
    ],
    ids=["first", "one that is read", "last"],
)
def test_a_malformed_argument_loses_no_event(value, old, new, whole, write):
    request = HERE.read(write("a", TEXT.replace(old, new.replace("VALUE", value))))
    assert (list(request.notices), request.subjects) == ([], whole)


@pytest.mark.parametrize("value", ["", "[0, 1, ...]"])
def test_a_fault_in_every_kernel_is_not_mended_event_by_event(value, write, monkeypatch):
    repairs, repaired = [], json_pieces._repaired
    monkeypatch.setattr(json_pieces, "_repaired", lambda item: repairs.append(item) or repaired(item))
    text = kineto(training(kernels=1000, kernel=20 * US)).replace('"stream": 7', f'"note": {value}, "stream": 7')
    assert HERE.read(write("a", text)).subjects[0].metrics["time.compute"] == 6000 * 20 * US
    assert len(text) > 2 << 20
    assert len(repairs) <= 1


def test_mending_an_argument_never_swallows_the_events_after_a_broken_one(write):
    events = [json.dumps(event | {"note": 1}) for event in kineto_events(PROGRAM)]
    events[0], events[5] = events[0].replace('"note": 1', '"note": @'), events[5].removesuffix("}")
    request = HERE.read(write("a", f'{{"traceEvents": [{", ".join(events)}]}}'))
    assert "could not be read" in said(request, "corrupt")
    assert request.subjects[0].metrics["time.compute"] >= 34 * MS


@pytest.mark.parametrize(("escape", "shown"), [(r"\udce9", "\ufffd"), (r"\ud83d", "\ufffd"), (r"\ud83d\ude00", "😀")])
def test_half_of_a_surrogate_pair_is_replaced(escape, shown, write):
    path = write("a", kineto(PROGRAM).replace("aten::mm", f"caf{escape}").replace(GEMM, f"k{escape}"))
    op = analyze(path).diagnoses[1].subject
    assert (op.name, HERE.read(path).subjects[1].sites[0].name) == (f"caf{shown}", f"k{shown}")


def test_a_marker_of_rocpd_with_half_of_a_surrogate_pair_is_read(write):
    program = Program().steps(4, lambda program, _: program.launch(GEMM, MS), marker="step \udce9")
    run = HERE.read(write("a", writers.rocpd(program)["1_results.db"])).subjects[0]
    assert run.labels["steps.found_by"] == "the repeats of 'step \ufffd'"


def with_first(program, lost, later=0):
    """Returns the program on a later clock, with one more event before all others."""
    moved = Program()
    moved.events = [*lost, *(e._replace(start=e.start + later, end=e.end + later) for e in program.events)]
    return moved


@pytest.mark.parametrize(
    "writer",
    [
        writers.pytorch,
        writers.nsys_sqlite,
        writers.nsys_csv,
        writers.rocprof_csv,
        writers.rocprof_json,
        writers.rocpd,
        writers.jax_json,
    ],
)
@pytest.mark.parametrize(("later", "end"), [(0, 0), (10**13, 0), (10**13, 2 * MS), (0, 100 * MS)])
def test_a_kernel_without_its_start_is_unreadable_even_as_the_first_event(writer, later, end, write):
    def read(lost):
        files = writer(with_first(PROGRAM, lost, later))
        return HERE.read([write(name, content) for name, content in files.items()][0])  # noqa: RUF015

    kernel = writers.of_kind(PROGRAM, "kernel")[0]
    request, whole = read([kernel._replace(start=0, end=end, link=10**5)]), read([])
    assert "has at least 1 event that" in said(request, "corrupt")
    assert request.subjects[0] == whole.subjects[0]


def test_a_call_without_its_start_stretches_nothing(write):
    lost = writers.of_kind(PROGRAM, "annotation")[0]._replace(start=0, end=10**13)
    request = HERE.read(write("a", kineto(with_first(PROGRAM, [lost], 10**13))))
    assert "has at least 1 event that" in said(request, "corrupt")
    assert request.subjects == HERE.read(write("b", kineto(with_first(PROGRAM, [], 10**13)))).subjects


@pytest.mark.parametrize("order", [list, reversed])
def test_a_clock_that_starts_with_the_first_kernel_loses_nothing(order, write):
    kernels = writers.of_kind(PROGRAM, "kernel")
    program = Program()
    program.events = list(order(kernels))
    request = HERE.read(write("a", kineto(with_first(program, [], -kernels[0].start))))
    assert (list(request.notices), request.subjects[0].metrics["time.compute"]) == ([], 36 * MS)


HOST_OPS = [event for event in kineto_events(PROGRAM) if event["cat"] == "cpu_op"]


@pytest.mark.parametrize("category", [{}, {"cat": "npu_task"}])
def test_the_work_of_an_unknown_back_end_is_not_called_absent(category, write):
    title = {"ph": "M", "name": "process_name", "pid": 800, "args": {"name": "Some Hardware"}}
    work = {"ph": "X", "name": "MatMul", "pid": 800, "tid": 2, "ts": "1000.5", "dur": 800} | category
    with pytest.raises(InputError, match="no device activity of a known kind"):
        HERE.read(write("a", json.dumps([title, *HOST_OPS, work])))


def test_the_plane_of_an_unknown_device_is_not_called_absent(write):
    planes = {"/host:CPU": {"python3": [("f", MS, 2 * MS, {})]}, "/device:NPU:0": {"Ops": [("add", MS, 2 * MS, {})]}}
    with pytest.raises(InputError, match="no device activity of a known kind"):
        HERE.read(write("a", writers.encoded_planes(planes)))


def test_a_trace_of_the_host_alone_is_still_told_to_record_the_device(write):
    span = {"ph": "X", "cat": "Trace", "name": "PyTorch Profiler (0)", "pid": "Spans", "tid": "", "ts": 1, "dur": 9}
    with pytest.raises(InputError, match="Record the device too"):
        HERE.read(write("a", json.dumps([*HOST_OPS, span])))


@pytest.mark.parametrize(("room", "is_cut_off"), [(0, True), (50, False), (-50, False)])
def test_xlas_json_that_has_reached_its_limit_of_events_is_cut_off(room, is_cut_off, write, monkeypatch):
    text = writers.jax_json(PROGRAM)["host.trace.json"]
    monkeypatch.setattr(chrome, "_XLA_LIMIT", text.count('"ph": "X"') + room)
    monkeypatch.setattr(chrome, "_XLA_LEEWAY", 10)
    assert any("is cut off" in notice.message for notice in HERE.read(write("a", text)).notices) == is_cut_off
