"""The gate weighs a change against the spread between steps and between launches."""

import statistics

import pytest
from pytest import approx

from gate_runs import CANNOT_JUDGE, PASSES, SLOWER, gated, loop, sent
from helpers import CORPUS, HERE, launches, needs_corpus
from simulated import GEMM, MS, US, Program


def report(**times):
    cells = ({"Kernel Name": name, "gpu__time_duration.sum": time} for name, own in times.items() for time in own)
    return launches(*cells)


def test_a_trace_gives_the_spread_of_its_steps_and_ops(trace):
    adds = [99, 20, 27, 21, 24]
    run, mm, add = HERE.read(trace(loop([[("mm", 2000), ("add", time)] for time in adds]))).subjects
    steady = [time * US for time in adds[1:]]
    spread = [add.metrics[f"spread.step{name}"] for name in ("", "_median", "_fastest")]
    assert spread == approx([statistics.stdev(steady), 22.5 * US, 20 * US])
    assert (run.metrics["spread.step"], mm.metrics["spread.step"]) == approx((statistics.stdev(steady), 0))
    assert add.metrics["spread.launch"] == approx(statistics.stdev(adds) * US)


def test_a_report_gives_the_spread_of_its_launches(write):
    (kernel,) = HERE.read(write("a", report(k=[2, 1, 1.5]))).subjects
    assert (kernel.metrics["spread.launch"], kernel.metrics["spread.launch_fastest"]) == approx((0.5 * MS, MS))


CALM, ROUGH = [100, 101, 99, 100, 101, 99], [100, 140, 100, 140, 100, 140]
TIMES = {
    "calm and a tenth slower": (CALM, [time * 1.1 for time in CALM], SLOWER),
    "calm and within the gate": (CALM, [time * 1.04 for time in CALM], PASSES),
    "rough and the same": (ROUGH, ROUGH[::-1], PASSES),
    "rough, with one more slow sample": ([100, 100, 100, 100, 100, 140], [100, 100, 100, 140, 100, 140], PASSES),
    "rough and a tenth slower": (ROUGH, [time * 1.1 for time in ROUGH], CANNOT_JUDGE),
    "rough and twice as slow": (ROUGH, [time * 2 for time in ROUGH], SLOWER),
    "calm, and then one sample is far slower": (CALM, [*CALM[:5], 250], CANNOT_JUDGE),
    "rough, with far slower strays": ([100, 100, 100, 100, 100, 140], [100, 100, 100, 200, 100, 200], CANNOT_JUDGE),
}


@pytest.mark.parametrize("sample", ["steps", "launches"])
@pytest.mark.parametrize(("before", "after", "outcome"), TIMES.values(), ids=TIMES)
def test_growth_is_weighed_against_the_spread(before, after, outcome, sample, trace, write):
    def run(name, times):
        if sample == "steps":
            return trace(loop([[("mm", 20 * time)] for time in [100, *times]]), name)
        return write(name, report(k=times))

    found, words = gated(run("a", before), run("b", after))
    is_open = sum(after) > 1.05 * sum(before) and outcome != SLOWER
    assert (found, f"within the spread between {sample}" in words) == (outcome, is_open)


@pytest.mark.parametrize(
    ("adds", "outcome"),
    [([20, 27, 20, 27, 21], PASSES), ([20, 50, 51, 50, 51], SLOWER), ([20, 20, 21, 20, 27], PASSES)],
)
def test_a_small_noisy_op_fails_the_gate_only_beyond_its_spread(adds, outcome, trace):
    def run(name, times):
        return trace(loop([[("mm", 2000), ("add", time)] for time in times]), name)

    assert gated(run("a", [22, 20, 21, 27, 20]), run("b", adds))[0] == outcome


@pytest.mark.parametrize(("time", "outcome"), [(18, PASSES), (19, SLOWER)])
def test_a_small_op_may_drift_a_little_however_even_its_steps_are(time, outcome, trace):
    before, after = (trace(loop([[("mm", 1000), ("add", each)]] * 6), str(each)) for each in (17, time))
    assert gated(before, after)[0] == outcome


@needs_corpus
def test_one_lucky_step_of_a_real_loader_is_no_baseline(decoded_once):
    path = CORPUS / "timelines" / "nsys-mnist-workers2.sqlite.gz"
    lucky, usual = (HERE.read(path, start=f"Batch {first}", end=f"Batch {first + 3}") for first in (11, 7))
    assert gated(lucky, usual)[0] == CANNOT_JUDGE


@pytest.mark.parametrize(("kernel", "outcome"), [(MS, CANNOT_JUDGE), (2 * MS, SLOWER)])
def test_a_baseline_that_is_mostly_warm_up_shows_only_slower_kernels(kernel, outcome, trace):
    def run(name, waits, lasts):
        def step(program, number):
            program.busy(waits[number] * MS)
            program.launch(GEMM, lasts)
            program.sync()

        return trace(Program().steps(3, step), name)

    assert gated(run("a", [1, 200, 1], MS), run("b", [1, 200, 9], kernel))[0] == outcome


def test_a_stray_step_of_the_first_run_does_not_hide_slower_steps(trace):
    before, after = (loop([[("mm", time)] for time in times]) for times in ([2000] * 5 + [20000], [4000] * 6))
    outcome, words = gated(trace(before, "a"), trace(after, "b"))
    assert (outcome, "the whole grew from 2.02 ms to 4.02 ms a step" in words) == (CANNOT_JUDGE, True)


def test_a_noisy_kernel_that_slowed_does_not_hide_behind_a_gain(write):
    before, after = report(a=ROUGH, b=[600]), report(a=[time * 1.25 for time in ROUGH], b=[300])
    outcome, words = gated(write("a", before), write("b", after))
    assert (outcome, "a, 720 ms to 900 ms: the change is more than the gate allows" in words) == (CANNOT_JUDGE, True)


@pytest.mark.parametrize(("copy", "outcome"), [(80, PASSES), (400, SLOWER)])
def test_a_faster_step_may_cost_one_op_a_little(copy, outcome, trace):
    before, after = loop([[("mm", 2000), ("to", 50)]] * 5, host=2000), loop([[("mm", 2000), ("to", copy)]] * 5)
    assert gated(trace(before, "a"), trace(after, "b"))[0] == outcome


@pytest.mark.parametrize(
    ("spread", "outcome"), [({}, SLOWER), ({"spread.launch": 1e4}, SLOWER), ({"spread.launch": 3e5}, CANNOT_JUDGE)]
)
def test_a_wrapper_sends_its_spread(spread, outcome):
    before, after = (sent("amd.kernel", k={"duration_ns": ns, "count": 10, "metrics": spread}) for ns in (1e6, 1.1e6))
    assert gated(before, after)[0] == outcome


# The name of each step's range, and the numbers that it takes.
TRACES = {
    "mlp-eager.json.gz": ("ProfilerStep#{}", range(3, 10)),
    "mlp-graph-callables.json.gz": ("ProfilerStep#{}", range(3, 10)),
    "mlp-graph-whole.json.gz": ("ProfilerStep#{}", range(3, 10)),
    "pt19-resnet50-workers0.json.gz": ("ProfilerStep#{}", range(5, 11)),
    "pt19-resnet50-workers4.json.gz": ("ProfilerStep#{}", range(5, 11)),
    "nsys-mnist-workers1.sqlite.gz": ("Batch {}", range(58)),
    "nsys-mnist-workers2.sqlite.gz": ("Batch {}", range(58)),
    "jax-tpu-v6e.trace.json.gz": ("jit_f#{}", range(2, 101)),
}


@needs_corpus
@pytest.mark.parametrize("name", TRACES)
def test_no_real_trace_is_slower_than_its_own_other_steps(name, decoded_once):
    marker, numbers = TRACES[name]

    def read(part):
        return HERE.read(CORPUS / "timelines" / name, start=marker.format(part[0]), end=marker.format(part[-1]))

    count, slower = len(numbers), []
    for split in sorted({max(2, count // 3), count // 2, count - max(2, count // 3)}):
        early, late = read(numbers[:split]), read(numbers[split:])
        slower += [
            words for pair in ((early, late), (late, early)) for found, words in [gated(*pair)] if found == SLOWER
        ]
    assert slower == []
