"""The picture of a trace: its slices hold all the time, and its ranks share one axis."""

import math
from statistics import fmean

import pytest
from pytest import approx

from helpers import CORPUS, EXAMPLES, HERE, analyze, needs_corpus, nodes, said
from simulated import GEMM, LOADER, MS, Program, example_job, job, training
from stalltree import export

REAL = sorted(
    path for pattern in ("*.json.gz", "*.sqlite.gz", "*.pb.gz") for path in CORPUS.glob(f"timelines/{pattern}")
)


def times_of(lane):
    return {each.branch: fmean(each.shares) * (lane.end_ns - lane.start_ns) for each in lane.activities}


def assert_conserved(run):
    """The whole trace's lane has the times of the tree, and each of its slices is full."""
    lane = next(lane for lane in run.timelines[-1].lanes if lane.name == run.subject.name)
    tree, times, window = nodes(run.tree), times_of(lane), run.tree.value
    assert lane.end_ns - lane.start_ns == window
    for part in ("compute", "communication", "copies"):
        assert times[part] / window == approx(tree[part].value, abs=2e-5)
    for timeline in run.timelines:
        for each in timeline.lanes:
            filled = [sum(shares) for shares in zip(*(activity.shares for activity in each.activities), strict=True)]
            assert filled == approx([1] * len(filled), abs=1e-4)
    # The tree gives causes only in the steady steps, and the picture everywhere.
    causes = {node.id: node.value * tree["idle"].value * window for node in tree["idle"].children}
    outside = causes.pop("outside", 0)
    for cause, time in causes.items():
        assert time - 2e-5 * window <= times[cause] <= time + outside + 2e-5 * window


def shifted(program, by):
    program.events = [event._replace(start=event.start + by, end=event.end + by) for event in program.events]
    return program


@pytest.mark.parametrize("options", [{"loader": 8 * MS, "copy": MS, "item": True}, {"python": 3 * MS}, {"count": 1}])
def test_no_time_is_lost_or_made(options, trace):
    assert_conserved(analyze(trace(training(**options))).diagnoses[0])


@needs_corpus
@pytest.mark.parametrize("path", [path for path in REAL if "cpu-only" not in path.name], ids=lambda path: path.name)
def test_no_time_is_lost_in_real_traces(path):
    assert_conserved(analyze(path).diagnoses[0])


def test_a_gap_lies_where_it_was():
    (lane,) = analyze(EXAMPLES / "training.json").diagnoses[0].timelines[0].lanes
    (loading,) = (each for each in lane.activities if each.label == "Waiting for the data loader")
    slices = round(len(loading.shares) * 6 / 15.7)
    assert (lane.end_ns, times_of(lane)["loading"]) == (approx(15.7 * MS, rel=0.01), approx(6 * MS, rel=0.01))
    assert (min(loading.shares[: slices - 1]) > 0.99, max(loading.shares[slices + 1 :])) == (True, 0)


def test_the_step_that_is_drawn_is_typical_wherever_it_lies(trace):
    waits = [0, 2, 2, 10, 40, 25, 0, 0, 0, 0]

    def step(program, number):
        program.busy(waits[number] * MS, LOADER)
        program.launch(GEMM, 30 * MS)
        program.sync()

    drawn = analyze(trace(Program().steps(len(waits), step))).diagnoses[0].timelines[0]
    assert drawn.lanes[0].end_ns == approx(40 * MS, rel=0.01)
    assert drawn.choice == "Step 3 of 9 (mean 38.8 ms, from 30 ms to 70 ms)."


def test_clocks_that_differ_are_aligned_by_the_collectives(folder):
    together = analyze(folder(example_job())).diagnoses[0].timelines
    apart = analyze(folder([shifted(each, 7000 * MS * each.rank) for each in example_job()])).diagnoses[0].timelines
    assert (apart, "aligned by the ends of their collectives" in apart[0].remark) == (together, True)
    assert [lane.remark for lane in apart[0].lanes] == ["", "", "Late: the others wait for it", ""]


def test_ranks_without_collectives_say_that_they_are_not_aligned(folder):
    whole = analyze(folder([shifted(training(rank=n), 50 * MS * n) for n in range(2)])).diagnoses[0].timelines[-1]
    assert ([lane.start_ns for lane in whole.lanes], "its own first work" in whole.remark) == ([0, 0], True)


def test_no_rank_is_called_late_where_they_keep_pace(folder):
    def step(program):
        program.launch(GEMM, 9 * MS)

    assert {lane.remark for lane in analyze(folder(job(step, step))).diagnoses[0].timelines[0].lanes} == {""}


def test_of_many_ranks_the_late_one_is_always_drawn(folder):
    programs = job(lambda each: each.busy(9 * MS, LOADER), lambda each: None, ranks=20, late=lambda number: 19)
    step = analyze(folder(programs)).diagnoses[0].timelines[0]
    assert (len(step.lanes), step.lanes[-1].name, "16 of 20 devices" in step.remark) == (16, "rank 19", True)


def test_a_trace_of_a_few_nanoseconds_is_drawn(trace):
    program = Program()
    program.launch(GEMM, 3)
    answer = analyze(trace(program))
    assert (
        len(answer.diagnoses[0].timelines[0].lanes[0].activities[0].shares),
        b"Time (ns)" in export(answer, "html"),
    ) == (3, True)


def test_a_diff_has_a_step_of_each_run():
    change = HERE.diff(HERE.read(EXAMPLES / "training.json"), HERE.read(EXAMPLES / "training-workers.json"))
    lanes = change.comparisons[0].timeline.lanes
    assert [(lane.name, lane.end_ns) for lane in lanes] == [
        ("Before: GPU 0", approx(change.before_ns, rel=0.01)),
        ("After: GPU 0", approx(change.after_ns, rel=0.01)),
    ]


FAULTS = {
    "not a number": lambda lane: lane.activities[0].shares.__setitem__(3, math.nan),
    "over-full": lambda lane: lane.activities[0].shares.__setitem__(3, 2),
    "uneven": lambda lane: lane.activities[0].shares.append(0),
    "no length": lambda lane: lane.ClearField("end_ns"),
    "empty": lambda lane: lane.ClearField("activities"),
}


@pytest.mark.parametrize("spoil", FAULTS.values(), ids=FAULTS)
def test_an_impossible_timeline_is_left_out_with_a_notice(spoil):
    request = HERE.read(EXAMPLES / "training.json")
    spoil(request.subjects[0].timelines[0].lanes[0])
    run = HERE.diagnose(request).diagnoses[0]
    assert [timeline.title for timeline in run.timelines] == ["The whole trace"]
    assert "'One steady step' has impossible" in said(run, "implausible")
