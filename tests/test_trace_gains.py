"""Why the device waits in a trace, and what each fix is worth."""

import csv

import pytest

from helpers import (
    CORPUS,
    analyze,
    causes,
    facts,
    major,
    needs_corpus,
    said,
)
from simulated import GEMM, LOADER, MS, US, WORK, Event, Program, training
from stalltree.figures import figure


def round_trip(*, copies):
    def step(program, number):
        if copies:
            program.copy("HtoD", 4 * MS)
        program.launch(GEMM, MS)
        if copies:
            program.copy("DtoH", 4 * MS)

    return Program().steps(6, step)


def with_host_time(activity):
    def step(program, number):
        activity(program)
        program.launch(GEMM, 4 * MS)
        program.sync()

    return Program().steps(6, step)


def graphed():
    return Program().steps(6, lambda program, number: program.graph([(GEMM, 10 * US)] * 100))


def sync_each(*, syncs):
    def step(program, number):
        for _ in range(100):
            program.launch(GEMM, 10 * US)
            if syncs:
                program.sync()

    return Program().steps(6, step)


NOTHING = with_host_time(lambda program: None)
FIXES = {
    "program.data_loading": (training(loader=15 * MS, item=True), training(item=True), "train.py:41"),
    "program.launch_bound": (training(python=30 * US, kernel=10 * US, kernels=100), graphed(), "aten::mm"),
    "program.syncs": (sync_each(syncs=True), sync_each(syncs=False), "cudaDeviceSynchronize"),
    "program.round_trips": (round_trip(copies=True), round_trip(copies=False), "aten::to"),
    "program.transfers": (training(copy=20 * MS), training(), "aten::to"),
    "program.compiling": (training(compiling=range(6), item=True), training(item=True), "_compile.compile_inner"),
    "program.allocations": (with_host_time(lambda program: program.call("cudaMalloc", 4 * MS)), NOTHING, "cudaMalloc"),
    "program.host_work": (with_host_time(lambda program: program.busy(4 * MS, "log")), NOTHING, "log"),
}


@pytest.mark.parametrize("rule", FIXES)
def test_the_cause_comes_first_and_its_range_ends_at_the_gain_of_removing_it(rule, trace):
    before, after, site = FIXES[rule]
    first = major(analyze(trace(before)))[0]
    assert (first.rule, first.sites[0].name[: len(site)]) == (rule, site)
    assert first.speedup_high == pytest.approx(before.step_time / after.step_time, rel=0.03)
    assert 1 < first.speedup_low < first.speedup <= first.speedup_high
    assert rule not in [finding.rule for finding in major(analyze(trace(after)))]


def test_a_saving_is_given_for_one_step_however_many_were_traced(trace, cli):
    for count in (4, 9):
        path = trace(training(loader=20 * MS, item=True, count=count))
        first, run = major(analyze(path))[0], facts(path)
        step = run["steady.time"] / run["steps"]
        assert (first.per, first.saving_per_ns) == ("step", pytest.approx(step * (1 - 1 / first.speedup)))
        assert first.saving_ns == pytest.approx(first.saving_per_ns * (count - 1))
        assert f" of {figure(step, 'ns')} a step" in cli("analyze", path).out


def test_what_the_device_hides_is_worth_nothing(trace):
    assert causes(analyze(trace(training(loader=15 * MS, python=100 * US))).diagnoses[0]) == ["kernel_time"]


def test_a_loader_without_a_range_is_told_by_the_copy_that_follows_it(trace):
    program = training(loader=30 * MS, copy=MS)
    program.events = [event for event in program.events if event.name != LOADER]
    first = major(analyze(trace(program)))[0]
    assert (first.cause, first.sites[0].name) == ("data_loading", "train.py:41")
    assert "The trace does not mark the loader" in first.message


def test_data_that_is_copied_in_and_out_once_is_not_told_to_stay(trace):
    program = Program()
    program.copy("HtoD", 4 * MS)
    program.launch(GEMM, MS)
    program.copy("DtoH", 4 * MS)
    assert major(analyze(trace(program)))[0].rule == "program.transfers"


def test_graphs_are_not_promised_what_syncs_cost(trace):
    answer = analyze(trace(training(python=200 * US, kernel=10 * US, item=True)))
    assert [finding.rule for finding in major(answer)] == ["program.syncs"]
    assert major(answer)[0].sites[0].name == "train.py:57"


def test_a_copy_and_the_sync_behind_it_are_one_wait(trace):
    def step(program, number):
        program.launch(GEMM, MS)
        program.copy("DtoH", 2 * US)
        program.sync("cudaStreamSynchronize")

    assert facts(trace(Program().steps(6, step)))["syncs"] == 5


def test_faster_kernels_reach_the_step_across_streams_that_interleave(trace):
    program = training()
    kernels = [event for event in program.events if event.kind == "kernel"]
    program.events += [event._replace(start=event.start + MS, end=event.end + MS, stream=8) for event in kernels]
    assert facts(trace(program))["kernels.critical"] == pytest.approx(1, abs=0.01)


def test_faster_kernels_reach_the_step_past_a_sync_that_is_not_recorded(trace):
    program = with_host_time(lambda program: None)
    program.events = [event for event in program.events if "Synchronize" not in event.name]
    assert facts(trace(program))["kernels.critical"] == pytest.approx(1, abs=0.01)


def test_gaps_between_pages_of_managed_memory_belong_to_the_copies(trace):
    program = Program()
    program.events = [Event("HtoD", "Memcpy HtoD (Managed)", n * 50 * US, (n * 50 + 10) * US) for n in range(1, 99)]
    program.events.append(Event("kernel", GEMM, 4910 * US, 5000 * US))
    first = major(analyze(trace(program)))[0]
    assert (first.cause, "MemPrefetchAsync" in first.message) == ("host_transfer", True)
    assert facts(trace(program))["idle.transfers"] == 97 * 40 * US


def test_a_device_clock_that_is_ahead_changes_no_gain(trace):
    program = sync_each(syncs=True)
    right = facts(trace(program))["saved.syncs"]
    program.events = [
        e._replace(start=e.start + 12 * US, end=e.end + 12 * US) if e.kind in WORK else e for e in program.events
    ]
    assert facts(trace(program))["saved.syncs"] == pytest.approx(right, rel=0.01)
    assert "clocks disagree" in said(analyze(trace(program)).diagnoses[0], "low_confidence")


def test_idle_time_without_launches_gets_no_cause_and_no_gain(trace):
    program = training(python=MS, kernel=100 * US)
    program.events = [event for event in program.events if event.kind in WORK]
    first = major(analyze(trace(program)))[0]
    assert (first.cause, first.HasField("speedup")) == ("idle_device", False)


def test_a_graph_whose_kernels_are_missing_is_noticed(trace):
    program = graphed()
    program.events = [event for event in program.events if event.kind != "kernel" or event.link != 3]
    assert "The work of 1 graph" in said(analyze(trace(program)).diagnoses[0], "implausible")


@needs_corpus
def test_the_measured_fixes():
    with (CORPUS / "timeline-cases.tsv").open() as table:
        cases = list(csv.DictReader(table, delimiter="\t"))
    for case in cases:
        findings, measured = major(analyze(CORPUS / case["file"])), float(case["speedup"])
        if measured < 1.05:
            assert case["cause"] not in [finding.cause for finding in findings]
        else:
            assert findings[0].cause == case["cause"]
            assert findings[0].speedup_low <= measured <= findings[0].speedup_high
    assert len(cases) == 6
