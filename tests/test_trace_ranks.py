"""Several ranks are one job, read side by side."""

import socket
import subprocess
import sys

import pytest

import trace_writers as writers
from helpers import CORPUS, HERE, analyze, causes, needs_corpus, nodes, said
from simulated import GEMM, LOADER, MS, NCCL, Program, job, kineto, kineto_events, training
from stalltree import InputError, StalltreeError
from stalltree.readers.program import parallel
from trace_reading import with_thresholds


def computing(time):
    return lambda program: program.launch(GEMM, time)


def loading(program):
    program.busy(10 * MS, LOADER)
    program.launch(GEMM, 9 * MS)


def test_the_answer_is_the_slow_rank_and_not_the_collective(folder):
    answer = analyze(folder(job(computing(19 * MS), computing(9 * MS))))
    first, run = answer.summary.findings[0], answer.diagnoses[0]
    assert (first.rule, first.cause, first.sites[0].name, run.subject.name) == (
        "program.slow_rank",
        "imbalance",
        "rank 2",
        "rank 2",
    )
    assert first.speedup_high == pytest.approx(2, rel=0.01)
    assert all(finding.minor for finding in answer.summary.findings if finding.cause == "communication")
    assert len(nodes(run.tree)["ranks"].children) == 4


def test_a_late_rank_says_why_and_the_plan_counts_that_once(folder):
    summary = analyze(folder(job(loading, computing(9 * MS)))).summary
    assert [finding.cause for finding in summary.findings[:2]] == ["imbalance", "data_loading"]
    assert "while it waits for its data loader" in summary.findings[0].message
    assert summary.findings[0].speedup_high == pytest.approx(2, rel=0.01)
    assert summary.plan[0].cause == "imbalance"
    assert "data_loading" not in [step.cause for step in summary.plan]


def test_a_fix_that_only_one_of_two_slow_ranks_gains_by_is_not_promised(folder):
    def slow(program):
        return loading(program) if program.rank == 0 else program.launch(GEMM, 189 * MS // 10)

    run = HERE.read(folder(job(slow, slow, ranks=2))).subjects[0]
    assert (run.name, run.metrics["idle.loading"]) == ("rank 0", 50 * MS)
    assert run.metrics["saved.loading"] < MS


def test_ranks_that_take_turns(folder):
    programs = job(computing(19 * MS), computing(9 * MS), ranks=2, late=lambda number: number % 2)
    assert analyze(folder(programs)).summary.findings[0].rule == "program.uneven_ranks"


def test_a_slow_network_is_named_only_with_the_other_ranks(folder):
    path = folder(job(computing(MS), computing(MS), transfer=9 * MS))
    together, alone = (analyze(each).summary.findings[0] for each in (path, path / "9.json"))
    assert (together.rule, together.HasField("speedup")) == ("program.exposed_collectives", True)
    assert (alone.rule, alone.HasField("speedup")) == ("program.mostly_collectives", False)
    assert "Only 2 of 4 ranks" in said(analyze(path / "9.json", path / "8.json").diagnoses[0], "missing_facts")


def test_recordings_that_hold_different_collectives_still_show_the_late_rank(folder):
    programs = job(computing(19 * MS), computing(9 * MS))
    programs[0].events = programs[0].events[8:]
    assert analyze(folder(programs)).summary.findings[0].sites[0].name == "rank 2"


def test_files_and_their_folder_are_the_same_job(folder):
    path = folder(job(loading, computing(9 * MS)))
    assert HERE.read(*path.iterdir()) == HERE.read(path)


def test_a_merged_file_gives_the_answer_of_its_ranks(folder, write):
    programs, events = job(loading, computing(9 * MS)), []
    for program in programs:
        for event in kineto_events(program):
            own = {"rank": program.rank}
            if link := event["args"].get("correlation"):
                own["correlation"] = link + 1000 * program.rank
            events.append(event | {"pid": event["pid"] + 1000 * program.rank, "args": event["args"] | own})
    merged, apart = HERE.read(write("merged.json", kineto(Program(), events))), HERE.read(folder(programs))
    del apart.subjects[0].metrics["ranks.in_job"]
    assert merged == apart


def test_a_rank_that_only_starts_later_is_not_said_to_compute_more(folder):
    programs = job(computing(MS), computing(MS), ranks=2)
    for program in programs:
        program.events = [event for event in program.events[:7] if event.kind != "annotation"]
    programs[0].events = [
        e._replace(start=e.start - 20 * MS, end=e.end - 20 * MS * (e.name != NCCL)) for e in programs[0].events
    ]
    first = analyze(folder(programs)).summary.findings[0]
    assert (first.rule, first.sites[0].name, first.HasField("speedup")) == (
        "program.late_for_no_cause",
        "rank 1",
        False,
    )


@pytest.mark.parametrize("lengths", [(186, 19), (19, 186)])
def test_the_late_rank_waits_least_however_long_each_recording_is(lengths, folder):
    programs = [Program(0), Program(1)]
    for program, length in zip(programs, lengths, strict=True):
        program.launch(GEMM, MS)
        program.busy(10_000 * MS if length == 186 else 0)
        program.launch(NCCL, length * MS)
    assert HERE.read(folder(programs)).subjects[0].labels["late.rank"] == f"rank {lengths.index(19)}"


def test_ranks_are_selected_and_excluded_by_name(folder):
    path = folder(job(computing(19 * MS), computing(9 * MS)))
    other = analyze(path, select="rank 1").diagnoses[0]
    assert nodes(other.tree)["communication"].value > 0.5
    assert [(each.rule, each.HasField("speedup")) for each in other.findings] == [("program.not_the_late_rank", False)]
    assert "imbalance" not in causes(analyze(path, exclude="rank 2").diagnoses[0])


def test_files_without_ranks_are_a_job_if_they_meet_in_collectives(write):
    for n, program in enumerate(job(computing(19 * MS), computing(9 * MS))):
        path = write(f"secret-host{n}.sqlite", writers.nsys_sqlite(program)["report.sqlite"])
    assert HERE.read(path.parent).subjects[0].name == "file 3"


def test_traces_that_are_no_job_are_refused_as_a_folder_and_kept_apart_as_paths(folder):
    path = folder([training(), training(loader=MS)])
    with pytest.raises(InputError, match=r"several traces that are not the ranks of one job; name one of .*8\.json"):
        HERE.read(path)
    assert [s.id for s in HERE.read(*path.iterdir()).subjects if s.kind == "program.run"] == ["1:run", "2:run"]


def test_forms_and_copies_of_one_recording_are_not_ranks(write):
    program = job(loading, loading)[0]
    files = writers.xplane(program) | writers.jax_json(program)
    files["perfetto_trace.json"] = files["host.trace.json"]
    paths = [write(f"log/train/plugins/profile/1/{name}", content) for name, content in files.items()]
    assert HERE.read(paths[0].parents[4]).subjects == HERE.read(paths[0]).subjects
    for other in paths[1:]:
        assert [s.id for s in HERE.read(paths[0], other).subjects if s.kind == "program.run"] == ["1:run", "2:run"]


def test_two_recordings_of_one_host_are_not_ranks(write):
    for time, program in enumerate(job(loading, loading, ranks=2)):
        path = write(f"log/plugins/profile/{time}/host.xplane.pb", writers.xplane(program)["host.xplane.pb"])
    with pytest.raises(InputError, match=r"profile: holds several .* one of 0/host.xplane.pb, 1/host.xplane.pb"):
        HERE.read(path.parents[3])


@pytest.mark.usefixtures("workers")
def test_a_bad_rank_is_named(folder, write):
    path = folder(job(loading, loading))
    write("job/9.json", (path / "9.json").read_text()[:-2000])
    assert "rank 0 is cut off" in said(HERE.read(path), "corrupt")
    write("job/9.json", '{"schemaVersion": 1, "distributedInfo": {"rank": 0')
    with pytest.raises(InputError, match=r"9\.json: the trace is cut off before its first event"):
        HERE.read(path)


def test_a_script_without_a_main_guard_can_read_ranks(folder, write):
    path = folder(job(loading, loading))
    write("job/9.json", (path / "9.json").read_text() + " " * 1_000_000)  # Large enough for a pool of processes.
    script = write("a.py", f"import stalltree\nprint(stalltree.read({str(path)!r}).subjects[0].id)")
    assert subprocess.check_output([sys.executable, script], text=True) == "run\n"


@pytest.mark.usefixtures("workers")
def test_a_dask_cluster_reads_the_ranks_and_gives_the_local_answer(folder, cli):
    import distributed

    path = folder(job(loading, computing(9 * MS)))
    cluster = distributed.LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        remote = cli("analyze", path, "--format", "json", "--scheduler", cluster.scheduler_address)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
        missing = cli("analyze", path, "--start", "nowhere", "--scheduler", cluster.scheduler_address)
    assert sum(executed.values()) == 4
    assert (remote.status, remote.out) == (0, cli("analyze", path, "--format", "json").out)
    assert (missing.status, "no range 'nowhere'" in missing.err) == (2, True)


@pytest.mark.usefixtures("workers")
def test_a_scheduler_that_does_not_answer(folder, monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(StalltreeError, match="no Dask scheduler answers"):
            HERE.read(folder([training()]), scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


@needs_corpus
def test_a_real_jobs_answer_is_its_late_rank():
    findings = analyze(*sorted((CORPUS / "timelines").glob("ddp4-rocm-rank*"))).summary.findings
    assert (findings[0].cause, findings[0].sites[0].name) == ("imbalance", "rank 3")
    assert "its host launches too slowly" in findings[0].message
    assert all(finding.minor for finding in findings if finding.cause == "communication")


@pytest.mark.parametrize(("minutes", "is_refused"), [(1, False), (120, True)])
def test_a_rank_from_hours_before_is_refused_though_it_keeps_the_pace(minutes, is_refused, write, cli):
    for program in job(lambda each: each.launch(GEMM, 9 * MS), lambda each: each.launch(GEMM, 4 * MS)):
        base = 17 * 10**17 - (program.rank == 1) * minutes * 60 * 10**9
        path = write(f"job/{program.rank}.json", kineto(program, baseTimeNanoseconds=base))
    result = cli("analyze", path.parent)
    assert (result.status, "recorded 120 minutes apart" in result.err) == (2 * is_refused, is_refused)


def test_a_gate_judges_every_rank_of_a_lone_step(folder):
    def lone_steps(logging, name):
        programs = [Program(rank) for rank in range(4)]
        for program in programs:
            with program.within("annotation", "ProfilerStep#1"):
                program.launch(GEMM, 9 * MS if program.rank == 2 else 4 * MS)
                program.launch(NCCL, MS if program.rank == 2 else 6 * MS)
                program.sync()
                program.busy(logging if program.rank == 0 else 0)
        return HERE.read(folder(programs, name))

    assert HERE.diff(lone_steps(0, "a"), lone_steps(0, "b"), fail_above=5).gate.passed
    assert "rank 0 grew" in HERE.diff(lone_steps(0, "a"), lone_steps(9 * MS, "b"), fail_above=5).gate.doubts[0]


# Figures worked out by hand


def computing_by_rank(*milliseconds, **options):
    def step(program):
        program.launch(GEMM, round(milliseconds[program.rank] * MS))

    return job(step, step, ranks=len(milliseconds), **options)


def test_the_figures_of_a_job(folder):
    # A step is 19 ms of compute and 1 ms of transfer, so the ranks wait for 16, 9, 0 and 8 of its 20 ms.
    path = folder(computing_by_rank(3, 10, 19, 11))
    run = HERE.read(path).subjects[0]
    expected = {"collectives": 6, "late.last": 6, "late.waiting": 0, "others.waiting": (16 + 9 + 8) / 3 / 20}
    expected |= {"late.part": 19 / 20, "others.part": 10 / 20, "ranks": 4}
    # In each of the 5 steady steps, keeping up with the median rank saves 19 - 10 ms.
    expected |= {"saved.levelling": 5 * 9 * MS, "saved.imbalance": 5 * 9 * MS, "saved.collectives": 5 * MS}
    # Kernels twice as fast save 9.5 ms, of which all reach the step.
    expected["kernels.critical"] = 1
    assert {name: run.metrics[name] for name in expected} == pytest.approx(expected, rel=0.005)
    ranks = [site.metrics for site in run.sites if site.kind == "rank"]
    assert [rank["rank.lateness"] for rank in ranks] == pytest.approx([0, 0, (8 + 9) / 2 / 2 / 20, 0], rel=0.005)
    assert [rank["rank.compute"] for rank in ranks] == pytest.approx([3 / 20, 10 / 20, 19 / 20, 11 / 20], rel=0.005)
    assert [rank["rank.step"] for rank in ranks] == pytest.approx([20 * MS] * 4, rel=0.005)
    waiting = HERE.read(path, select="rank 1").subjects[0].metrics["steady.waiting"]
    assert waiting == pytest.approx(5 * 9 * MS, rel=0.005)


def test_a_rank_is_last_in_the_collectives_that_are_shortest_on_it(folder):
    programs = job(computing(19 * MS), computing(9 * MS), ranks=2, late=lambda number: int(number != 3))
    run = HERE.read(folder(programs)).subjects[0]
    assert (run.name, run.metrics["late.last"], run.metrics["collectives"]) == ("rank 1", 5, 6)
    # Of the 100 ms of the steady steps, rank 1 waits for 10 and rank 0 for 40. They compute for 85 and 55.
    expected = {"late.waiting": 0.1, "others.waiting": 0.4, "saved.levelling": (10 + 85 - 55) * MS}
    assert {name: run.metrics[name] for name in expected} == pytest.approx(expected, rel=0.005)
    assert run.metrics["saved.collectives"] == pytest.approx(5 * MS, rel=0.005)


def test_without_steps_the_others_shares_are_of_the_late_ranks_time(folder):
    programs = [Program(0), Program(1)]
    for program, (compute, collective) in zip(programs, [(2, 8), (19, 1)], strict=True):
        program.launch(GEMM, compute * MS)
        program.launch(NCCL, collective * MS)
    run = HERE.read(folder(programs)).subjects[0].metrics
    assert [run["late.part"], run["others.part"]] == pytest.approx([19 / 20, 2 / 20], rel=0.005)


def test_without_collectives_the_busiest_rank_sets_the_pace(folder):
    programs = [training(rank=0, kernels=1, loader=9 * MS, item=True), training(rank=1, kernels=2)]
    assert HERE.read(folder(programs)).subjects[0].name == "rank 1"


def test_recordings_with_different_collectives_are_compared_by_their_means(folder):
    programs = [Program(0), Program(1)]
    for program, lengths in zip(programs, [(2, 4), (9, 12, 15)], strict=True):
        for ms in lengths:
            program.launch(NCCL, ms * MS)
    # The means are 3 and 12 ms, so 9 of every 12 ms are waiting.
    assert HERE.read(folder(programs), select="rank 1").subjects[0].metrics["steady.waiting"] == 36 * MS * 9 / 12


@pytest.mark.parametrize(("loader", "cause"), [(2.4, "unknown"), (2.6, "loading")])
def test_a_cause_must_explain_a_quarter_of_the_waiting(loader, cause, folder):
    def late(program):
        program.busy(round(loader * MS), LOADER)
        program.busy(round((10 - loader) * MS), "Activity Buffer Request")
        program.launch(GEMM, 9 * MS)

    run = HERE.read(folder(job(late, computing(9 * MS), ranks=2, late=lambda number: 1))).subjects[0]
    assert run.labels["late.cause"] == cause
    # The others wait 10 of 20 ms, less the profiler's pause.
    assert run.metrics["others.waiting"] == pytest.approx(loader / 20, rel=0.01)


def test_a_pack_changes_the_late_ranks_cause_but_not_in_stored_facts(folder, write):
    def late(program):
        program.busy(6 * MS, LOADER)  # This explains 6 of the 10 ms that the others wait.
        program.launch(GEMM, 13 * MS)

    path, strict = folder(job(late, computing(9 * MS))), with_thresholds(write, {"ranks.explained": 0.7})
    stored = HERE.read(path)
    assert strict.diagnose(strict.read(path)).summary.findings[0].rule == "program.late_for_no_cause"
    for engine in (HERE, strict):
        assert engine.diagnose(stored).summary.findings[0].rule == "program.late_rank"


def refuses(path, reader=HERE):
    try:
        reader.read(path)
    except InputError:
        return True
    return False


def test_ranks_of_another_pace_are_refused_unless_a_pack_allows_it(folder, write):
    def paced(ms):
        return folder([computing_by_rank(9, 9)[0], computing_by_rank(ms - 1, ms - 1)[1]], f"job{ms}")

    assert [refuses(paced(ms)) for ms in (10.9, 11.1)] == [False, True]
    assert not refuses(paced(11.1), with_thresholds(write, {"ranks.like_pace": 1.2}))


def pytorch_at(program, ns):
    return kineto(program, baseTimeNanoseconds=ns)


def nsys_at(program, ns):
    return writers.nsys_sqlite(program, TARGET_INFO_SESSION_START_TIME=("utcEpochNs", [(ns,)]))["report.sqlite"]


@pytest.mark.parametrize(
    ("recorded", "suffix", "limit"), [(pytorch_at, "json", 180), (nsys_at, "sqlite", 30)], ids=["ranks", "no ranks"]
)
def test_the_time_within_which_the_files_of_a_job_are_recorded(recorded, suffix, limit, write):
    def apart(seconds):
        for number, program in enumerate(computing_by_rank(9, 9)):
            path = write(f"job{seconds}/{number}.{suffix}", recorded(program, 17 * 10**17 + number * seconds * 10**9))
        return path.parent

    assert [refuses(apart(seconds)) for seconds in (limit - 1, limit + 1)] == [False, True]
