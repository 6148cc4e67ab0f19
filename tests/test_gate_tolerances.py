"""Both sides of each tolerance of a diff, a gate and a summary, worked out by hand. A pack can move each one."""

import math
from functools import cache

import pytest
from pytest import approx

import stalltree
from gate_runs import CANNOT_JUDGE, PASSES, SLOWER, gated, loop
from helpers import said
from stalltree.v1 import DiagnoseRequest, Subject

TOY = """
subject: [toy.run, toy.op]
facts:
  grid: {doc: Grid., unit: count, optional: true}
  work: {doc: Work., unit: flops, optional: true}
  clock: {doc: Clock., unit: hz, optional: true}
  waste: {doc: Waste., unit: fraction, optional: true}
  excess: {doc: Excess., unit: fraction, optional: true}
  steps: {doc: Steps., unit: count, optional: true}
  loops: {doc: Loops., unit: count, optional: true}
  warm_up: {doc: Warm-up., unit: ns, optional: true}
  rank.time: {doc: Time., unit: ns, optional: true}
derive:
  busy: {doc: Busy., unit: fraction, value: 1}
  gate.computed: {doc: Work., unit: flops, value: work}
  gate.left_out: {doc: Warm-up., unit: ns, value: warm_up}
branches:
  - {id: time, label: Time, value: duration_ns, unit: ns}
  - {id: wasted, under: time, label: Wasted, value: waste}
---
subject: toy.run
kind:
  doc: A run.
  run: true
  compare: [{per: step, count: steps, time: duration_ns}, {per: repeat, count: loops, time: duration_ns, alike: loops}]
---
subject: toy.op
kind: {doc: An op., size: grid, must_match: [clock], units: {memory: {load: busy, reach: 1}}}
suggestions:
  - {id: toy.waste, cause: padding, when: waste > 0, say: x, after: {busy: now * (1 - waste)}}
  - {id: toy.excess, cause: fp64, when: excess > 0, say: x, after: {busy: now * (1 - excess)}}
"""


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    @cache
    def with_setting(setting=""):
        folder = tmp_path_factory.mktemp("pack")
        (folder / "toy.yaml").write_text(TOY + (setting and f"---\nset: {{{setting}}}"))
        return stalltree.Local(rules=[folder])

    return with_setting


def op(name, time, count=1, *, median=None, spread=None, fastest=None, parent="", **facts):
    """`time` is the mean launch."""
    facts |= {"spread.launch": spread, "spread.launch_fastest": fastest}
    fields = {"duration_ns": median or time, "total_ns": time * count, "count": count, "parent": parent}
    metrics = {fact: value for fact, value in facts.items() if value is not None}
    return Subject(kind="toy.op", id=name, name=name, metrics=metrics, **fields)


def run(time, spread=None, ranks=(), **facts):
    facts |= {} if spread is None else {"spread.step": spread}
    sites = [{"name": f"rank {n}", "kind": "rank", "metrics": {"rank.time": each}} for n, each in enumerate(ranks)]
    return Subject(kind="toy.run", id="run", name="rank 0", duration_ns=time, metrics=facts, sites=sites)


def request(subjects):
    return DiagnoseRequest(subjects=subjects, omit_dot=True)


def outcome(before, after):
    """`before` and `after` return a run's subjects for the case's one variable."""
    return lambda here, x: gated(request(before(x)), request(after(x)), 5, here)[0]


def diff(before, after, look):
    return lambda here, x: look(here.diff(request(before(x)), request(after(x))))


def summary(subjects, look):
    return lambda here, x: look(here.diagnose(request(subjects(x))))


def fixed(*subjects):
    return lambda _: subjects


def warns(answer):
    return "Clock changed" in said(answer, "not_comparable")


A, B = op("a", 1000), op("b", 1000)
NOISY = op("a", 1000, 10, spread=300, fastest=900)
TWO_WITH_FLOPS = fixed(op("a", 1000, work=100), op("b", 1000, work=100))

# The gate is 5%. Each case: the result for x, its value just below and just above the edge, and a setting that
# moves the edge above both values.
CASES = {
    # 30 < 0.03 * 1030 = 30.9, and 32 > 0.03 * 1032 = 30.96
    "an unchanged time": (
        diff(fixed(A), lambda x: [op("a", x)], lambda answer: answer.comparisons[0].unchanged),
        {1030: True, 1032: False},
        "diff.noise: 0.04",
    ),
    # 0.03 * 1000 = 30
    "an unchanged clock": (
        diff(fixed(op("a", 1, clock=1000)), lambda x: [op("a", 1, clock=x)], warns),
        {1029: False, 1031: True},
        "diff.noise: 0.04",
    ),
    # x = 0.09 * (1000 + x) at x = 98.9
    "a change worth naming": (
        diff(fixed(A, B), lambda x: [op("a", 2000), op("b", 1000 + x)], lambda answer: "; b," in answer.verdict),
        {98: False, 100: True},
        "diff.notable_share: 0.1",
    ),
    "a branch worth showing": (
        diff(*[lambda x: [op("a", 1000, waste=x)]] * 2, lambda answer: len(answer.comparisons[0].branches)),
        {0.0099: 0, 0.0101: 1},
        "diff.least_branch: 0.02",
    ),
    # 0.1 * 1000 = 100
    "the clock of a short kernel": (
        diff(lambda x: [A, op("b", x, clock=1)], lambda x: [A, op("b", x, clock=2)], warns),
        {99: False, 101: True},
        "diff.clock_share: 0.2",
    ),
    # x - 100 = 0.2 * x at x = 125
    "the same loop": (
        diff(fixed(run(1000, loops=100)), lambda x: [run(1000, loops=x)], lambda answer: answer.per),
        {124: "repeat", 126: ""},
        "diff.alike: 0.3",
    ),
    # 0.01 * 1000 = 10, and the total grows by under 1%.
    "a small kernel that slowed": (
        outcome(fixed(A, op("b", 4)), lambda x: [A, op("b", x)]),
        {9.9: PASSES, 10.1: SLOWER},
        "gate.least_share: 0.02",
    ),
    "a small kernel that vanished": (
        outcome(lambda x: [A, op("b", x)], fixed(A)),
        {9.9: PASSES, 10.1: CANNOT_JUDGE},
        "gate.least_share: 0.02",
    ),
    # 10 * x = 0.01 * (10,000 + 1000 + 10 * x) at x = 11.1, which the spread of 50 explains.
    "a noisy kernel that adds little": (
        outcome(
            fixed(op("a", 10_000), op("b", 100, 10, spread=1)),
            lambda x: [op("a", 10_000), op("b", 100 + x, 10, spread=50)],
        ),
        {11: PASSES, 11.2: CANNOT_JUDGE},
        "gate.least_share: 0.02",
    ),
    # 0.1 * 200 = 20 FLOPs may go.
    "a fusion with fewer FLOPs": (
        outcome(TWO_WITH_FLOPS, lambda x: [op("c", 1500, work=200 - x)]),
        {19: PASSES, 21: CANNOT_JUDGE},
        "gate.same_work: 0.2",
    ),
    # 0.1 * 4 * 100 = 40 blocks may go.
    "four launches as one": (
        outcome(fixed(op("a", 1000, 4, grid=100)), lambda x: [op("a", 3900, grid=400 - x)]),
        {39: PASSES, 41: SLOWER},
        "gate.same_work: 0.2",
    ),
    # 0.1 * 1000 = 100
    "a new kernel in place of an old one": (
        outcome(fixed(A, B), lambda x: [A, op("c", x)]),
        {99: CANNOT_JUDGE, 101: PASSES},
        "gate.replacing: 0.2",
    ),
    # 0.5 * 2000 = 1000
    "one kernel in place of all": (
        outcome(fixed(A, B), lambda x: [op("c", x)]),
        {990: CANNOT_JUDGE, 1010: PASSES},
        "gate.replacing_all: 0.6",
    ),
    # 200 / 0.5 = 400
    "a fusion with more FLOPs": (
        outcome(TWO_WITH_FLOPS, lambda x: [op("c", 1500, work=x)]),
        {398: PASSES, 402: CANNOT_JUDGE},
        "gate.replacing_all: 0.4",
    ),
    # 0.25 * 1000 = 250, which is between the noise and the gate of 6000.
    "a kernel that absorbed another": (
        outcome(fixed(op("a", 6000), B), lambda x: [op("a", 6000 + x)]),
        {245: CANNOT_JUDGE, 255: PASSES},
        "gate.absorbing: 0.3",
    ),
    # x = 0.5 * (x + 1000) at x = 1000
    "smaller grids for most of the time": (
        outcome(lambda x: [op("a", x, grid=64), B], lambda x: [op("a", x, grid=32), B]),
        {990: PASSES, 1010: CANNOT_JUDGE},
        "gate.majority: 0.6",
    ),
    # x of 4 kernels have one launch in place of two, and 0.5 * 4 = 2.
    "slower launches in a shorter profile": (
        outcome(
            fixed(*(op(f"k{n}", 1000, 2) for n in range(4))),
            lambda x: [op(f"k{n}", 1500) if n < x else op(f"k{n}", 1000, 2) for n in range(4)],
        ),
        {2: CANNOT_JUDGE, 3: SLOWER},
        "gate.majority: 0.8",
    ),
    # Two of three kernels double their launches, and have 6 * x of 6 * x + 3000 ns: half at x = 500.
    "more launches for most of the time": (
        outcome(
            lambda x: [run(3000 + 6 * x), op("a", 1000, 3), op("b", x, 3), op("c", x, 3)],
            lambda x: [run(3000 + 12 * x), op("a", 1000, 3), op("b", x, 6), op("c", x, 6)],
        ),
        {490: SLOWER, 510: CANNOT_JUDGE},
        "gate.majority: 0.6",
    ),
    "twice the launches of a loop": (
        outcome(lambda x: [run(1000 * x), op("a", 1000, x)], lambda x: [run(2000 * x), op("a", 1000, 2 * x)]),
        {2: SLOWER, 3: CANNOT_JUDGE},
        "gate.loop_launches: 4",
    ),
    # 2.5 sigmas leave a tail of 0.62%, as t = 2.78 does with 18 degrees of freedom. 2.78 * 100 * sqrt(2 / 10) = 124.3
    "growth beyond chance": (
        outcome(fixed(op("a", 1000, 10, spread=100)), lambda x: [op("a", 1000 + x, 10, spread=100)]),
        {123: CANNOT_JUDGE, 126: SLOWER},
        "gate.sigmas: 2.6",
    ),
    # 12 samples each give 22 degrees of freedom and t = 2.72. 2.72 * 100 * sqrt(2 / 12) = 111.2
    "a thousand samples": (
        outcome(fixed(op("a", 1000, 1000, spread=100)), lambda x: [op("a", 1000 + x, 1000, spread=100)]),
        {110: CANNOT_JUDGE, 113: SLOWER},
        "gate.most_samples: 11",
    ),
    # 9 degrees of freedom give t = 3.12. 3.12 * sqrt(10 ** 2 / 10 + (4 * 10) ** 2) = 125.2
    "a single step": (
        outcome(fixed(run(10_000, 10, steps=10)), lambda x: [run(1000 + x, steps=1)]),
        {123: CANNOT_JUDGE, 127: SLOWER},
        "gate.lone_sample: 5",
    ),
    # 2 * 40 = 80
    "a mean near the baseline": (
        outcome(
            fixed(op("a", 1000, 10, spread=40, fastest=900)),
            lambda x: [op("a", 1000 + x, 10, median=1000, spread=300, fastest=900)],
        ),
        {79: PASSES, 81: CANNOT_JUDGE},
        "gate.usual_deviations: 3",
    ),
    # Rank 1 has 600 ns a step, and 2 * 50 = 100 is more than 5% of that.
    "another rank near its baseline": (
        outcome(fixed(run(4000, 50, [4000, 2400], steps=4)), lambda x: [run(4000, 50, [4000, 4 * (600 + x)], steps=4)]),
        {99: PASSES, 101: CANNOT_JUDGE},
        "gate.usual_deviations: 3",
    ),
    # 1000 * (1.05 + 0.05) = 1100
    "a mean lifted by outliers": (
        outcome(fixed(NOISY), lambda x: [op("a", x, 10, median=1000, spread=300, fastest=900)]),
        {1099: PASSES, 1101: CANNOT_JUDGE},
        "gate.stray_share: 0.06",
    ),
    # Half a step is 500, and 4 steps allow only 200.
    "a longer warm-up": (
        outcome(fixed(run(4000, steps=4, warm_up=0)), lambda x: [run(4000, steps=4, warm_up=x)]),
        {490: PASSES, 510: CANNOT_JUDGE},
        "gate.left_out_noise: 0.6",
    ),
    # Without steps, the noise is half of the shorter time: 0.5 * min(1000, 400) = 200.
    "a longer warm-up without steps": (
        outcome(fixed(run(1000, warm_up=400)), lambda x: [run(1000, warm_up=400 + x)]),
        {195: PASSES, 205: CANNOT_JUDGE},
        "gate.left_out_noise: 0.6",
    ),
    # One launch of 600 is gone, but the kernel has lost x in all, and 0.01 * 100,000 = 1000.
    "fewer and shorter launches": (
        outcome(fixed(op("a", 100_000), op("b", 600, 2)), lambda x: [op("a", 100_000), op("b", 1200 - x)]),
        {990: PASSES, 1010: CANNOT_JUDGE},
        "gate.least_share: 0.02",
    ),
    # Half of b is 0.01 of the whole at x = 20.
    "a finding that is minor for the whole": (
        summary(
            lambda x: [op("a", 1000 - x), op("b", x, waste=0.5)],
            lambda answer: (answer.summary.findings[0].minor, len(answer.summary.plan)),
        ),
        {19.9: (True, 0), 20.1: (False, 1)},
        "ranking.minor_in_whole: 0.02",
    ),
    "a part longer than its parent": (
        summary(lambda x: [A, op("b", x, parent="a")], lambda answer: bool(said(answer, "implausible"))),
        {1009: False, 1011: True},
        "parts.slack: 1.02",
    ),
}


@pytest.mark.parametrize(("result", "expected", "setting"), CASES.values(), ids=CASES)
def test_both_sides_of_a_tolerance_and_a_pack_that_moves_it(result, expected, setting, local):
    assert {x: result(local(), x) for x in expected} == expected
    below, above = expected
    assert result(local(setting), above) == expected[below]


# The edges that only the gate's own 5% sets.
EDGES = {
    "the total": (fixed(A), lambda x: [op("a", x)], {1049: PASSES, 1051: SLOWER}),
    "one kernel": (fixed(A, B), lambda x: [op("a", x), op("b", 900)], {1049: PASSES, 1051: SLOWER}),
    "the sum of a run's ops": (
        fixed(run(9000), A),
        lambda x: [run(9000), A, op("new", x)],
        {49: PASSES, 51: SLOWER},
    ),
    "the median launch": (
        fixed(NOISY),
        lambda x: [op("a", 1080, 10, median=x, spread=300, fastest=900)],
        {1049: PASSES, 1051: CANNOT_JUDGE},
    ),
    # 900 * 1.05 = 945
    "the fastest launch": (
        fixed(NOISY),
        lambda x: [op("a", 1080, 10, median=1000, spread=300, fastest=x)],
        {944: PASSES, 946: CANNOT_JUDGE},
    ),
    "a median behind an equal mean": (
        fixed(op("a", 1200, 10, median=1000, spread=300, fastest=900)),
        lambda x: [op("a", 1200, 10, median=x, spread=300, fastest=1000)],
        {1049: PASSES, 1051: CANNOT_JUDGE},
    ),
    # 0.05 * 4000 = 200
    "one op of a faster run": (
        fixed(run(9000), A),
        lambda x: [run(4000), op("a", 1000 + x)],
        {199: PASSES, 201: SLOWER},
    ),
    # (1000 + 20 * 1000) * 0.05 = 1050, which is more than half a step.
    "the warm-up of a long run": (
        fixed(run(20_000, steps=20, warm_up=1000)),
        lambda x: [run(20_000, steps=20, warm_up=1000 + x)],
        {1040: PASSES, 1060: CANNOT_JUDGE},
    ),
    "another rank": (
        fixed(run(2000, ranks=[2000, 1000])),
        lambda x: [run(2000, ranks=[2000, x])],
        {1049: PASSES, 1051: CANNOT_JUDGE},
    ),
    # Half the FLOPs in x ns would be all of them in 2 * x.
    "a kernel with less work": (
        fixed(op("a", 1000, work=100)),
        lambda x: [op("a", x, work=50)],
        {524: CANNOT_JUDGE, 526: SLOWER},
    ),
    # Half the work is a fix if x * 1.05 < 0.5 * 1000, so below 476.2.
    "a fix that removes work": (
        fixed(op("a", 1000, work=100, grid=64)),
        lambda x: [op("a", x, work=50, grid=32)],
        {475: PASSES, 477: CANNOT_JUDGE},
    ),
}


@pytest.mark.parametrize(("before", "after", "expected"), EDGES.values(), ids=EDGES)
def test_both_sides_of_the_gates_percentage(before, after, expected, local):
    assert {x: outcome(before, after)(local(), x) for x in expected} == expected


@pytest.mark.parametrize(("growth", "expected"), [(61, CANNOT_JUDGE), (63, SLOWER)])
def test_the_errors_of_kernels_add_up_in_squares(growth, expected, local):
    # The totals of four kernels vary by 10 * 100 each, so their sum by sqrt(4) * 1000 = 2000, and one kernel's mean
    # launch must grow by 2.78 * 2000 * sqrt(2 / 10) / 40 = 62.1.
    before, after = (request([op(f"k{n}", time, 10, spread=100) for n in range(4)]) for time in (1000, 1000 + growth))
    assert gated(before, after, 5, local())[0] == expected


@pytest.mark.parametrize(("fused", "expected"), [(195, PASSES), (205, SLOWER)])
def test_a_fusion_excuses_only_the_time_of_the_vanished_op(fused, expected, trace):
    # mm may grow by relu's 100 us, and by 0.05 * 2000 = 100 us more.
    shared = [("conv", 4000), ("mm", 2000)]
    before, after = (loop([[*shared, last]] * 4) for last in (("relu", 100), ("mm", fused, 64, "epilogue")))
    assert gated(trace(before, "a"), trace(after, "b"))[0] == expected


def test_the_promise_is_the_best_speedup_of_the_findings_that_are_gone(local):
    (change,) = local().diff(request([op("a", 1000, waste=0.2, excess=0.5)]), request([op("a", 400)])).comparisons
    assert (len(change.gone), change.promised, change.speedup) == (2, approx(1 / (1 - 0.5)), 1000 / 400)


def test_regrouped_launches_keep_their_spread(local):
    # The launches 900, 1000, 1100 and 2000 have the mean 1250, and the variance (350² + 250² + 150² + 750²) / 3.
    before = request([op("a", 1000, 3, spread=100, grid=8), op("a", 2000, grid=8)])
    answer = local().diff(before, request([op("a", 1500, 4, spread=1, grid=8)]), fail_above=5)
    assert (answer.comparisons[0].before_ns, answer.comparisons[0].before.count) == (1250, 4)
    assert f"standard deviation {math.sqrt(770_000 / 3) / 1250:.0%}" in answer.verdict


def test_a_diff_orders_by_the_change_with_a_floor_for_large_kernels(local):
    # The floor of a is 0.03 / 10 * 10,000 = 30.
    before = request([op("a", 10_000), op("b", 100), op("c", 100)])
    answer = local().diff(before, request([op("a", 10_000), op("b", 129), op("c", 69)]))
    assert [each.after.name for each in answer.comparisons] == ["c", "a", "b"]


def test_a_summarys_saving_per_step(local):
    # 0.25 of 2000 ns is 500 ns of the run's 4000, or 125 ns in each of 4 steps.
    summary = local().diagnose(request([run(4000, steps=4), op("a", 2000, waste=0.25)])).summary
    (finding,) = summary.findings
    assert (finding.speedup, finding.saving_ns, finding.saving_per_ns) == approx((4000 / 3500, 500, 125))
    assert (finding.per, summary.step_ns) == ("step", 1000)
