"""How a trace's time is split, and which steps it holds."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import (
    CORPUS,
    HERE,
    analyze,
    facts,
    major,
    needs_corpus,
    said,
)
from simulated import GEMM, LOADER, MS, NCCL, US, WORK, Event, Program, kineto, kineto_events, training
from stalltree import InputError
from stalltree.readers.program.formats import chrome
from stalltree.readers.program.timeline.device import Device, Process
from stalltree.readers.program.timeline.replay import Replay
from stalltree.readers.program.timeline.timeline import Timeline
from stalltree.readers.stream import opened
from trace_reading import vocabulary

PARTS = ("compute", "communication", "copies", "idle")


# Time is conserved


@st.composite
def any_programs(draw):
    """Events that overlap in any way, with launches that are missing, shared, or at odds with the device's clock."""
    names = {
        "kernel": [GEMM, "relu", NCCL],
        "HtoD": ["Memcpy HtoD (Pageable -> Device)"],
        "DtoH": ["Memcpy DtoD", "Memcpy DtoH"],
    }
    names |= {"call": ["cudaLaunchKernel", "cudaStreamSynchronize", "cudaMemcpy", "cudaMalloc", "cudaGraphLaunch"]}
    names |= {"annotation": ["ProfilerStep#1", LOADER, "a (dynamo_timed)", "mine"], "op": ["aten::a", "aten::b"]}
    program, tick = Program(), draw(st.sampled_from([1, 7 * US, MS]))
    program.events.append(Event("kernel", GEMM, 50 * tick, 51 * tick))
    for kind in draw(st.lists(st.sampled_from([*names, "kernel", "call"]), max_size=40)):
        start, length, link = draw(st.integers(1, 100)), draw(st.integers(0, 20)), draw(st.integers(0, 8))
        name, stream = draw(st.sampled_from(names[kind])), draw(st.integers(1, 3))
        program.events.append(Event(kind, name, start * tick, (start + length) * tick, link, stream))
    return program, tick


def counted_tick_by_tick(program, tick):
    work = [event for event in program.events if event.kind in WORK]
    times = dict.fromkeys(PARTS, 0)
    for moment in range(min(event.start for event in work), max(event.end for event in work), tick):
        running = [event for event in work if event.start <= moment < event.end]
        parts = {"copies" if e.kind != "kernel" else "communication" if e.name == NCCL else "compute" for e in running}
        times[next(part for part in PARTS if part in parts or part == "idle")] += tick
    return times


@settings(max_examples=300)
@given(any_programs(), st.integers())
def test_time_is_conserved_whatever_the_overlap_and_the_order(tmp_path, drawn, seed):
    program, tick = drawn
    expected, events = counted_tick_by_tick(program, tick), kineto_events(program)
    checked = None
    for _ in range(2):
        (path := tmp_path / "trace.json").write_text(kineto(program, events))
        if (request := HERE.read(path)) == checked:
            break  # The other order gave the very same facts.
        checked = request
        run, *ops = request.subjects
        measured = {part: run.metrics[f"time.{part}"] for part in PARTS}
        # A lone step can start before the first work, and that lead is idle.
        lead = run.duration_ns - sum(expected.values())
        assert lead == 0 or (lead > 0 and run.metrics["steps"] == 1)
        assert measured == expected | {"idle": expected["idle"] + lead}
        for part in PARTS[:3]:
            assert sum(op.total_ns for op in ops if op.labels["part"] == part) == pytest.approx(expected[part], abs=3)
        idle = [time for name, time in run.metrics.items() if name.startswith("idle.")]
        assert min(idle) >= 0
        assert sum(idle) == run.metrics["steady.idle"] <= run.metrics["time.idle"]
        assert sum(run.metrics[f"steady.{part}"] for part in PARTS) == run.metrics["steady.time"]
        diagnosis = HERE.diagnose(request).diagnoses[0]
        assert {node.id for node in diagnosis.tree.children} == set(PARTS)
        assert sum(node.value for node in diagnosis.tree.children) == pytest.approx(1)
        assert said(diagnosis, "unknown_fact") == ""
        assert "Impossible" not in said(diagnosis, "implausible")
        random.Random(seed).shuffle(events)


def replayed_and_measured(path):
    with opened(path) as stream:
        (events,) = chrome.load(stream, vocabulary())
    timeline = Timeline(Device(Process(events, vocabulary()), np.arange(len(events.work))))
    return Replay(timeline).steady_time(), timeline.steady.length


@given(
    loader=st.sampled_from([0, 5 * MS]),
    python=st.integers(0, 2 * MS),
    kernel=st.integers(US, 2 * MS),
    item=st.booleans(),
    copy=st.sampled_from([0, 5 * US, MS]),
)
def test_an_unchanged_replay_gives_the_traces_own_time(tmp_path, **options):
    (path := tmp_path / "trace.json").write_text(kineto(training(**options)))
    replayed, measured = replayed_and_measured(path)
    assert replayed == measured


@needs_corpus
@pytest.mark.parametrize("name", ["pt19-resnet50-workers0", "ddp4-rocm-rank0", "a100-compile-graphs-nccl", "mlp-eager"])
def test_an_unchanged_replay_of_a_real_trace(name):
    replayed, measured = replayed_and_measured(CORPUS / "timelines" / f"{name}.json.gz")
    assert replayed == pytest.approx(measured, rel=1e-4)


def test_overlapping_kernels_share_their_time_and_hide_a_collective(trace):
    program = Program()
    spans = {"a": (0, 4), "b": (2, 6), NCCL: (5, 8)}
    program.events = [Event("kernel", name, MS + a * MS, MS + b * MS, stream=a) for name, (a, b) in spans.items()]
    assert [op.total_ns / MS for op in HERE.read(trace(program)).subjects[1:]] == [3, 3, 2]


# Steps


def test_steps_are_measured_on_the_device_while_the_host_runs_ahead(trace):
    program = training()
    run = facts(trace(program))
    assert (run["steps"], run["steady.time"] / 5) == (5, program.step_time)
    assert program.step_time > 20 * MS


def test_warm_up_is_kept_apart_and_named(trace):
    path = trace(training(compiling=(0, 1), item=True))
    run, first = facts(path), major(analyze(path))[0]
    assert (run["steps.warm_up"], run["steps"], run["idle.compiling"]) == (2, 4, 0)
    assert run["warm_up.compiling"] == run["before.compiling"] == 500 * MS
    assert (first.rule, first.cause, first.HasField("speedup")) == ("program.cold_start", "compilation", False)


def two_kernels(program, number):
    program.busy(300 * MS if number == 1 else 0)
    program.launch("first", MS)
    program.launch("second", MS)


@pytest.mark.parametrize(
    ("marker", "found_by", "named"),
    [("update {}", "the repeats of 'update N'", 1), ("", "the repeats of the kernel first", 0)],
)
def test_steps_without_markers(marker, found_by, named, trace):
    program = Program().steps(100, two_kernels, marker)
    program.events = [event for event in program.events if event.name]
    run = HERE.read(trace(program)).subjects[0]
    assert (run.labels["steps.found_by"], run.metrics["steps.named"]) == (found_by, named)
    assert run.metrics["steady.time"] / run.metrics["steps"] == 2 * MS + 2 * US


def test_a_loop_whose_trips_get_shorter_is_no_warm_up(trace):
    program = Program().steps(200, lambda program, number: program.launch(GEMM, (201 - number) * 50 * US))
    assert facts(trace(program))["steps.warm_up"] == 1


def test_a_last_step_that_is_cut_short_is_not_steady(trace):
    program = training()
    last = [event for event in program.events if event.kind == "kernel"][-6:]
    program.events = [event for event in program.events if event not in last]
    run = facts(trace(program))
    assert (run["steps"], run["steady.time"] / 4) == (4, program.step_time)


def test_a_lone_step_keeps_its_loader(trace):
    assert major(analyze(trace(training(loader=20 * MS, count=1))))[0].cause == "data_loading"


def test_a_lone_step_ends_with_its_own_work(trace):
    program = training(count=1)
    program.busy(100 * MS)
    program.launch("write_summary", 5 * US)
    run = facts(trace(program))
    assert (run["steps"], run["steady.time"], run["idle.host_work"]) == (1, 20 * MS + 9 * US, 0)
    assert run["time.idle"] > 100 * MS


def test_one_step_that_outweighs_the_others_is_noticed(trace):
    def step(program, number):
        program.busy(90 * MS if number == 4 else 0)
        program.launch(GEMM, MS)
        program.sync()

    assert "the longest takes 91 ms" in said(analyze(trace(Program().steps(30, step))).diagnoses[0], "low_confidence")


def test_start_and_end_choose_ranges(trace):
    path = trace(training())
    assert facts(path, start="ProfilerStep#2", end="ProfilerStep#4")["time.compute"] == 60 * MS
    assert facts(path, start="aten::mm#58")["time.compute"] == 6 * MS
    with pytest.raises(InputError, match=r"no range 'ProfilerStep#9' \(did you mean"):
        HERE.read(path, start="ProfilerStep#9")
