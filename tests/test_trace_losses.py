"""No gain rests on time that the profiler lost, or spent itself."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import trace_writers as writers
from helpers import HERE, analyze, facts, major, nodes, said
from simulated import GEMM, MS, US, Event, Program, job, kineto, kineto_events, training


def synced(program, number):
    for _ in range(3):
        program.launch(GEMM, 2 * MS)
    program.sync()


def replayed(program, number, sync=True):
    program.launch("index_kernel", 20 * US)
    program.graph([(f"layer{n}", MS) for n in range(8)])
    if sync:
        program.sync("cudaStreamSynchronize")
    program.launch("argmax_kernel", 20 * US)


def without_kernels(program, is_lost):
    """Drops the kernels whose number, from 0, is chosen."""
    kernels = [event for event in program.events if event.kind == "kernel"]
    lost = {kernel for number, kernel in enumerate(kernels) if is_lost(number)}
    program.events = [event for event in program.events if event not in lost]
    return program


def corrupt(answer):
    return said(answer, "corrupt")


def assert_the_loss_leads(answer, step_ns):
    assert answer.summary.findings[0].rule == "program.lost_records"
    assert [each.rule for each in major(answer) if each.speedup_high > 1.05] == []
    assert answer.summary.step_ns == approx(step_ns, rel=0.01)
    assert "Idle, or not recorded" in nodes(answer.diagnoses[0].tree)["idle"].label


@pytest.mark.parametrize("writer", writers.WRITERS)
def test_launches_without_a_kernel_are_counted_and_gain_nothing(writer, write):
    program = without_kernels(Program().steps(6, synced), lambda number: 5 <= number < 13)
    first, *_ = [write(name, content) for name, content in writer(program).items()]
    answer = analyze(first)
    assert_the_loss_leads(answer, program.step_time)
    assert "No kernel is recorded for 8 of 18 launches" in corrupt(answer)


@pytest.mark.parametrize("sync", [True, False], ids=["with a sync", "queued ahead"])
@pytest.mark.parametrize("kept", [[], [1], [8], [3, 4]], ids=["none", "first", "last", "middle"])
def test_replays_that_lost_their_kernels_gain_nothing(kept, sync, trace):
    program = Program().steps(6, lambda program, number: replayed(program, number, sync))
    without_kernels(program, lambda number: number > 9 and number % 10 not in (0, 9, *kept))
    answer = analyze(trace(program))
    assert_the_loss_leads(answer, program.step_time)
    assert ("5 replays of a graph" if kept else "5 of 18 launches") in corrupt(answer)


def test_a_replay_that_lost_a_few_kernels_is_told_by_its_place_in_the_step(trace):
    def step(program, number):
        program.graph([(f"layer{n}", MS) for n in range(10)])
        program.busy(12 * MS)

    program = without_kernels(Program().steps(6, step), lambda number: number > 9 and number % 10 > 6)
    assert facts(trace(program))["lost.replays"] == 5


def test_the_last_piece_of_a_model_in_several_graphs_is_whole(trace):
    def step(program, number):
        for kernels in (10, 10, 7):
            program.graph([(f"layer{n}", MS) for n in range(kernels)])
            program.busy(12 * MS)

    assert facts(trace(Program().steps(6, step)))["lost.time"] == 0


def test_where_records_are_lost_time_in_the_queue_is_not_idle(trace):
    program = Program().steps(6, lambda program, number: program.graph([(f"layer{n}", MS) for n in range(8)]))
    answer = analyze(trace(without_kernels(program, lambda number: number % 8 > 1)))
    assert (answer.summary.findings[0].rule, "idle for 0%" in answer.summary.verdict) == ("program.lost_records", True)


def test_a_long_sync_shows_work_that_was_lost_with_its_launch(trace):
    program = Program().steps(6, synced)
    links = [event.link for event in program.events if event.kind == "kernel"][8::3]
    program.events = [event for event in program.events if event.link not in links]
    answer = analyze(trace(program))
    assert_the_loss_leads(answer, program.step_time)
    assert "syncs long after the last recorded kernel" in corrupt(answer)


@pytest.mark.parametrize("is_lost", [lambda number: number < 6, lambda number: number > 13], ids=["start", "end"])
def test_a_loss_at_either_end_is_noticed(is_lost, trace):
    program = without_kernels(Program().steps(6, synced), is_lost)
    answer = analyze(trace(program))
    assert answer.summary.findings[0].rule == "program.lost_records"
    assert answer.summary.step_ns == approx(program.step_time, rel=0.01)


def test_a_loss_at_the_end_leads_though_no_sync_follows(trace):
    program = without_kernels(training(python=3 * MS), lambda number: number > 40)
    program.events = [event for event in program.events if "Synchronize" not in event.name]
    assert analyze(trace(program)).summary.findings[0].rule == "program.lost_records"


def test_a_loss_outside_the_chosen_ranges_does_not_count(trace):
    path = trace(without_kernels(Program().steps(6, synced), lambda number: number > 11))
    assert corrupt(analyze(path, end="ProfilerStep#3")) == ""


@given(st.sets(st.integers(10, 49), min_size=1), st.booleans())
def test_no_loss_makes_a_gain_on_a_busy_device(tmp_path, lost, item):
    program = without_kernels(training(item=item), lost.__contains__)
    (path := tmp_path / "trace.json").write_text(kineto(program))
    run = facts(path)
    assert (run["lost.launches"], run["steady.time"] / run["steps"]) == (len(lost), approx(program.step_time, rel=0.01))
    assert max(value for name, value in run.items() if name.startswith("saved.")) < 0.02 * run["steady.time"]


def test_the_loss_of_another_rank_leads_too(folder):
    programs = job(lambda each: each.launch(GEMM, 9 * MS), lambda each: each.launch(GEMM, 4 * MS))
    without_kernels(programs[0], lambda number: number in (4, 6))
    answer = analyze(folder(programs))
    assert (answer.summary.findings[0].rule, "2 of 12 launches on rank 0" in corrupt(answer)) == (
        "program.lost_records",
        True,
    )


def test_a_runtime_call_round_the_drivers_is_one_launch(trace):
    program = training()
    launches = [event for event in program.events if event.name == "cudaLaunchKernel"]
    program.events += [
        each._replace(name="cuLaunchKernel", start=each.start + US, link=-each.link - 1) for each in launches
    ]
    assert facts(trace(program))["lost.launches"] == 0


def test_a_slow_runtime_call_round_a_quick_driver_call_is_one_launch(trace):
    program = training(python=MS)
    launches = [event for event in program.events if event.name == "cudaLaunchKernel"]
    program.events += [
        each._replace(start=each.start - 500 * US, end=each.end + 1, link=-each.link - 1) for each in launches
    ]
    assert facts(trace(program))["lost.launches"] == 0


def test_a_kernel_that_lost_only_its_link_is_not_lost(trace):
    program = Program().steps(6, synced)
    program.events = [
        each._replace(link=0) if each.kind == "kernel" and each.link == 10 else each for each in program.events
    ]
    assert facts(trace(program))["lost.time"] == 0


def test_a_small_graph_beside_a_large_one_is_whole(trace):
    def step(program, number):
        program.graph([(GEMM, MS)] * 8)
        program.graph([("adam", MS)])
        program.sync()
        program.busy(8 * MS)

    assert facts(trace(Program().steps(6, step)))["lost.time"] == 0


# A graph's capture


def capture(program):
    program.launch("at::native::vectorized_elementwise_kernel", 5 * US, op="aten::fill_")
    program.call("cudaStreamBeginCapture", 5 * US)
    for _ in range(30):
        program.busy(600 * US)
        program.call("cudaLaunchKernel", 5 * US)
    program.call("cudaStreamEndCapture", 5 * US)


def test_a_capture_is_no_step_and_has_no_gain(trace):
    answer = analyze(trace(Program().steps(1, lambda program, number: capture(program))))
    assert answer.summary.verdict.startswith("Profile a replay of the graph.")
    assert (answer.summary.HasField("step_ns"), corrupt(answer)) == (False, "")
    assert [each.rule for diagnosis in answer.diagnoses for each in diagnosis.findings] == ["program.capture"]


@pytest.mark.parametrize("captures_in", [0, 3])
def test_the_steps_after_a_capture_are_the_steady_ones(captures_in, trace):
    def step(program, number):
        if number == captures_in:
            capture(program)
        else:
            (synced if number < captures_in else replayed)(program, number)

    answer = analyze(trace(Program().steps(8, step)))
    assert (answer.summary.step_ns, corrupt(answer)) == (approx(8.07 * MS, rel=0.01), "")


# The profiler's pauses


def paused(name):
    def step(program, number):
        program.events.append(Event("op", name, program.now, program.now + 10 * MS))
        program.busy(10 * MS)
        synced(program, number)

    program = Program().steps(6, step)
    overhead = {"cat": "overhead", "pid": -1, "tid": 0}
    return kineto(program, [each | overhead if each["name"] == name else each for each in kineto_events(program)])


@pytest.mark.parametrize("name", ["Buffer Flush", "Instrumentation", "Resource", "Activity Buffer Request"])
def test_no_fix_gains_the_profilers_pause(name, write):
    answer = analyze(write("trace.json", paused(name)))
    assert [each.rule for each in major(answer) if each.speedup_high > 1.02] == []
    assert "profiler's own pauses keep the device idle for 62%" in said(answer.diagnoses[0], "low_confidence")


def test_a_rank_that_only_the_profiler_holds_up_is_not_late(folder):
    def late(program):
        program.busy(10 * MS, "Activity Buffer Request")
        program.launch(GEMM, 5 * MS)

    findings = major(analyze(folder(job(late, lambda program: program.launch(GEMM, 5 * MS)))))
    assert "imbalance" not in [each.cause for each in findings]


def test_the_drivers_compiler_is_compiling(write):
    assert major(analyze(write("trace.json", paused("Driver Compiler"))))[0].cause == "compilation"


def test_a_gate_cannot_judge_a_trace_with_lost_kernels(trace):
    whole, lost = (
        Program().steps(6, synced),
        without_kernels(Program().steps(6, synced), lambda number: 5 <= number < 13),
    )
    gate = HERE.diff(HERE.read(trace(whole, "a")), HERE.read(trace(lost, "b")), fail_above=5).gate
    assert (gate.passed, list(gate.slowdowns), "8 of 18 launches" in " ".join(gate.doubts)) == (False, [], True)
