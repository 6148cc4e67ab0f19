"""The gate sees what the time of a step does not show: other ranks, time that is left out, and lost records."""

import pytest

from gate_runs import CANNOT_JUDGE, PASSES, SLOWER, gated, loop
from helpers import EXAMPLES, HERE
from simulated import MS, Program
from stalltree.v1 import DiagnoseRequest, Subject

STEP = [("mm", 2000), ("relu", 500)]


def ranks(*times):
    return [loop([[("mm", time)]] * 4, rank=rank) for rank, time in enumerate(times)]


@pytest.mark.parametrize(
    "lose", [lambda path: path.write_text(""), lambda path: path.unlink()], ids=["empty", "absent"]
)
def test_a_rank_that_is_gone_is_named(lose, folder, cli):
    before, after = folder(ranks(3000, 2000, 2000), "before"), folder(ranks(3000, 2000, 2000), "after")
    lose(after / "8.json")
    result = cli("diff", before, after, "--fail-above", 5)
    assert (result.status, "The second run lacks rank 1." in result.err) == (2, True)


def test_exclude_says_that_a_rank_is_gone_on_purpose(folder, cli):
    before, after = folder(ranks(3000, 2000), "before"), folder(ranks(3000), "after")
    assert cli("diff", before, after, "--fail-above", 5).status == 2
    assert cli("diff", after, before, "--fail-above", 5).status == 2
    assert cli("diff", before, after, "--fail-above", 5, "--exclude", "rank 1").status == 0
    assert gated(HERE.read(before), HERE.read(after, exclude="rank 1"))[0] == PASSES


def test_one_rank_of_a_job_of_another_size_is_not_judged(trace, write):
    before = trace(ranks(2000)[0])
    outcome, words = gated(before, write("b", before.read_text().replace('"world_size": 4', '"world_size": 8')))
    assert (outcome, "Ranks in the job changed: 4 before, 8 after" in words) == (CANNOT_JUDGE, True)


def test_a_rank_that_slowed_behind_a_busier_one_does_not_pass(folder, cli):
    before, after = folder(ranks(3000, 1000), "before"), folder(ranks(3000, 2000), "after")
    result = cli("diff", before, after, "--fail-above", 5)
    assert (result.status, "--select 'rank 1'" in result.err) == (2, True)
    assert cli("diff", before, after, "--fail-above", 5, "--select", "rank 1").status == 3
    assert gated(after, before)[0] == PASSES


def test_a_ranks_own_step_outweighs_its_window(folder):
    before, after = (HERE.read(folder(ranks(3000, 1000), name)) for name in "ab")
    for request, step in ((before, MS), (after, 2 * MS)):
        next(site for site in request.subjects[0].sites if site.name == "rank 1").metrics["rank.step"] = step
    outcome, words = gated(before, after)
    assert (outcome, "rank 1 grew from 1 ms to 2 ms a step" in words) == (CANNOT_JUDGE, True)


def test_ranks_in_lockstep_pass_against_themselves():
    assert gated(EXAMPLES / "ranks", EXAMPLES / "ranks")[0] == PASSES


def timed(*times):
    return loop([[("mm", time)] for time in times])


WARM_UPS = {
    "the second and third step": ([2000, 20000, 20000, 2000, 2000, 2000], CANNOT_JUDGE),
    "the second step": ([2000, 8000, 2000, 2000, 2000, 2000], CANNOT_JUDGE),
    "the first step": ([3200, 2000, 2000, 2000, 2000, 2000], CANNOT_JUDGE),
    "the first step, by less than half": ([2900, 2000, 2000, 2000, 2000, 2000], PASSES),
    "the first step of a longer trace": ([9000, *[2000] * 20], CANNOT_JUDGE),
    "the first step, by less than the others gained": ([5000, *[1000] * 5], PASSES),
}


@pytest.mark.parametrize(("times", "outcome"), WARM_UPS.values(), ids=WARM_UPS)
def test_the_warm_up_may_not_grow(times, outcome, trace):
    found, words = gated(trace(timed(*[2000] * 6), "a"), trace(timed(*times), "b"))
    assert (found, "Time that is not compared has grown" in words) == (outcome, outcome == CANNOT_JUDGE)


def test_work_after_the_last_step_may_not_grow(trace):
    after = loop([STEP] * 6)
    after.launch("checkpoint", 30 * MS, op="save")
    outcome, words = gated(trace(loop([STEP] * 6), "a"), trace(after, "b"))
    assert (outcome, "has grown by 30 ms" in words) == (CANNOT_JUDGE, True)


def test_a_long_last_step_with_fewer_launches_does_not_pass(trace):
    outcome, words = gated(trace(loop([STEP] * 6), "a"), trace(loop([*[STEP] * 5, [("mm", 30000)]]), "b"))
    assert (outcome, "2.52 ms to 8.02 ms a step" in words) == (CANNOT_JUDGE, True)


def test_a_lone_step_is_judged_with_its_host_time(trace):
    assert gated(trace(loop([STEP]), "a"), trace(loop([STEP], host=1500), "b"))[0] == SLOWER


def test_a_lone_step_does_not_stand_for_several(trace):
    outcome, words = gated(trace(loop([STEP] * 6), "a"), trace(loop([STEP]), "b"))
    assert (outcome, "a trace of a single step" in words) == (CANNOT_JUDGE, True)


def around_a_kernel(before, after):
    program = Program()
    program.busy(before * MS, "aten::randn", kind="op")
    program.launch("solve", 10 * MS)
    program.sync()
    program.busy(after * MS, "aten::sum", kind="op")
    return program


@pytest.mark.parametrize(("before", "after", "outcome"), [(6, 1, CANNOT_JUDGE), (1, 6, CANNOT_JUDGE), (1, 1, PASSES)])
def test_the_hosts_time_around_a_trace_without_steps_may_not_grow(before, after, outcome, trace):
    assert gated(trace(around_a_kernel(1, 1), "a"), trace(around_a_kernel(before, after), "b"))[0] == outcome


@pytest.mark.parametrize("program", [around_a_kernel(6, 1), loop([STEP] * 6)], ids=["no steps", "steps"])
def test_stored_facts_without_a_spread_are_still_a_baseline(program, trace):
    stored, fresh = HERE.read(trace(program)), HERE.read(trace(program))
    for subject in stored.subjects:
        for name in [name for name in subject.metrics if name.startswith(("spread.", "host.before"))]:
            del subject.metrics[name]
        for site in subject.sites:
            for name in ("steady_ns", "steady.launches"):
                site.metrics.pop(name, None)
    assert gated(stored, fresh, 0)[0] == PASSES


def test_the_stalls_of_a_warm_run_may_not_grow():
    def run(stalls):
        metrics = {"time.gaps": 1e6, "time.stalls": stalls, "stalls": 1, "ops": 100, "host.ops": 0}
        return DiagnoseRequest(subjects=[Subject(kind="tenstorrent.run", duration_ns=9e6, metrics=metrics)])

    outcome, words = gated(run(1e6), run(6e6))
    assert (outcome, "has grown by 5 ms: one-off stalls" in words) == (CANNOT_JUDGE, True)
    assert gated(run(1e6), run(1.2e6))[0] == PASSES


def without_kernels(program, lost):
    kernels = [event for event in program.events if event.kind == "kernel"][lost]
    program.events = [event for event in program.events if event not in kernels]
    return program


@pytest.mark.parametrize(
    "lost", [slice(5, 13), slice(3, 15, 3), slice(12, None)], ids=["a stretch", "one a step", "the end"]
)
def test_lost_records_are_no_slowdown_and_no_pass(lost, trace):
    steps = [[("mm", 2000)] * 3] * 6
    whole, holed = trace(loop(steps), "a"), trace(without_kernels(loop(steps), lost), "b")
    assert (gated(whole, holed)[0], gated(holed, whole)[0]) == (CANNOT_JUDGE, CANNOT_JUDGE)


def test_lost_records_do_not_excuse_slower_launches(trace):
    slower = without_kernels(loop([[("mm", 3000)] * 3] * 6), slice(5, 13))
    outcome, words = gated(trace(loop([[("mm", 2000)] * 3] * 6), "a"), trace(slower, "b"))
    assert (outcome, "The mean launch of mm, 2 ms to 3 ms" in words) == (SLOWER, True)
