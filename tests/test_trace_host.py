"""What the host did is named on good evidence, and the command for the costliest kernels takes no collective."""

import re

import pytest
from pytest import approx

import trace_writers as writers
from helpers import analyze, facts, major, said
from simulated import GEMM, MS, NCCL, US, Program


def waiting(name, copy=500 * US, marker="ProfilerStep#{}"):
    def step(program, number):
        program.busy(5 * MS, name)
        if copy:
            program.copy("HtoD", copy)
        program.launch(GEMM, 5 * MS)
        program.sync()

    return Program().steps(6, step, marker)


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        (waiting("next_batch"), "data_loading"),
        (waiting("load_batch", copy=0), "data_loading"),
        (waiting(""), "data_loading"),
        (waiting("read_images"), "data_loading"),
        (waiting("next_batch", copy=0), "host_overhead"),
        (waiting("scheduler.get_next_batch_to_run"), "host_overhead"),
        (waiting("get_batch", marker="step[DECODE bs={}]"), "host_overhead"),
        (waiting("", marker="execute_context_0(0)_generation_{}(4)"), "host_overhead"),
        (waiting("write_checkpoint"), "host_overhead"),
        (waiting("", copy=4), "host_overhead"),
    ],
    ids=[
        "named",
        "named beyond doubt",
        "inferred",
        "hinted",
        "no copy",
        "scheduler",
        "SGLang",
        "vLLM",
        "named otherwise",
        "a few bytes",
    ],
)
def test_host_work_is_the_loaders_only_on_good_evidence(program, cause, trace):
    findings = major(analyze(trace(program)))
    assert (findings[0].cause, any(each.cause == "data_loading" for each in findings)) == (
        cause,
        cause == "data_loading",
    )


@pytest.mark.parametrize("call", ["cuMemMap", "cuMemUnmap", "cuMemRelease", "hipMemAddressReserve"])
def test_mapping_memory_is_allocating(call, trace):
    def step(program, number):
        program.call(call, 5 * MS)
        program.launch(GEMM, 5 * MS)
        program.sync()

    assert major(analyze(trace(Program().steps(6, step))))[0].rule == "program.allocations"


@pytest.mark.parametrize("call", ["urEventWait", "urQueueFinish"])
def test_an_xpus_waits_are_syncs(call, trace):
    def step(program, number):
        program.launch(GEMM, 20 * US)
        program.sync(call)

    assert facts(trace(Program().steps(6, step)))["syncs"] == 5


def test_a_copy_without_a_size_changes_no_finding(write):
    def step(program, number):
        program.copy("HtoD", 5 * MS)
        program.launch(GEMM, MS)
        program.copy("DtoH", 5 * MS)

    name, table = next(iter(writers.nsys_csv(Program().steps(6, step)).items()))
    *earlier, later = table.split('"50.000"', 5)
    clean = analyze(write(f"a/{name}", table))
    blank = analyze(write(f"b/{name}", '"50.000"'.join(earlier) + '""' + later))
    assert (blank.summary.verdict, major(blank)[0].rule) == (clean.summary.verdict, "program.round_trips")
    assert "no size for 1 of the " in said(blank.diagnoses[0], "missing_facts")


# Collectives that run on the host


def with_gloo(rank, loader=0, waits=0):
    def step(program, number):
        program.busy(loader, "enumerate(DataLoader)" if loader else "")
        program.launch(GEMM, 3 * MS)
        program.sync()
        with program.within("annotation", "gloo:all_reduce"):
            program.copy("DtoH", MS, op="")
            program.busy(10 * MS + waits)
            program.copy("HtoD", MS, op="")

    program = Program(rank).steps(6, step)
    program.events = [event for event in program.events if event.name]
    return program


def test_a_collective_on_the_host_is_communication_with_its_copies(folder):
    (first, *others) = major(analyze(folder([with_gloo(0), with_gloo(1)])))
    assert (first.rule, first.cause, first.speedup_high) == (
        "program.host_collectives",
        "communication",
        approx(5, rel=0.02),
    )
    assert not {each.cause for each in others} & {"host_transfer", "host_overhead"}


def test_one_rank_with_gloo_is_promised_nothing(trace):
    first = major(analyze(trace(with_gloo(0))))[0]
    assert (first.cause, first.HasField("speedup"), 'backend="nccl"' in first.message) == ("communication", False, True)


def test_waiting_in_gloo_for_a_late_rank_is_that_ranks_fault(folder):
    answer = analyze(folder([with_gloo(0, waits=40 * MS), with_gloo(1, loader=40 * MS)]))
    backend = next(each for each in major(answer) if each.rule == "program.host_collectives")
    assert (major(answer)[0].cause, answer.diagnoses[0].subject.name) == ("imbalance", "rank 1")
    assert backend.speedup_high == approx(55 / 43, rel=0.02)


# The command for the costliest kernels


def selected(names, trace):
    def step(program, number):
        for name in names:
            program.launch(name, 100 * US if "nccl" in name or "deep_ep" in name else 3 * MS)

    message = major(analyze(trace(Program().steps(4, step))))[0].message
    pattern = re.search(r"-k 'regex:(.*)' COMMAND", message)[1]
    functions = [name.partition("<")[0].partition("(")[0].rpartition("::")[2] for name in names]
    return [function for function in functions if re.search(pattern, function)]


def test_the_filter_matches_whole_names(trace):
    assert selected(["void cutlass::Kernel<gemm>(Params)", NCCL], trace) == ["Kernel"]


def test_the_filter_leaves_out_a_name_that_a_collective_has_too(trace):
    assert selected(["moe::dispatch(int)", "deep_ep::intranode::dispatch<8>(int)", GEMM], trace) == [GEMM]


def test_the_filter_matches_a_name_that_it_had_to_cut(trace):
    assert selected(["gemm_" + "tile" * 30, NCCL], trace) == ["gemm_" + "tile" * 30]
