"""The trace reader's figures, worked out by hand, and both sides of each threshold that it applies.

A simulated launch takes the host 8 us. Its call ends after 7 us, and its kernel starts after 11 us or 1 us after the
last kernel.
"""

import math

import pytest
from pytest import approx

from helpers import HERE, facts
from simulated import GEMM, MS, NCCL, US, WORK, Event, Program, kineto, kineto_events, training
from stalltree import kernel_names


def two_kernels(between):
    """The first kernel runs from 11 to 21 us, and `between` starts at 8 us."""
    program = Program()
    program.launch("first", 10 * US)
    between(program)
    program.launch("second", 10 * US)
    return program


def pausing(us):
    return two_kernels(lambda program: program.busy(us * US))


def calling(name):
    return lambda us: two_kernels(lambda program: program.call(name, us * US))


def reading_back(us):
    return two_kernels(lambda program: program.copy("DtoH", us * US))


def queued_for(us):
    return two_kernels(lambda program: setattr(program, "free", program.free + (us - 1) * US))


def without_launches(us):
    program = Program()
    program.events = [Event("kernel", "a", MS, 2 * MS), Event("kernel", "b", 2 * MS + us * US, 3 * MS)]
    return program


def syncing_after_a_copy(us):
    return two_kernels(lambda each: (each.copy("HtoD", MS), each.busy((us - 1) * US), each.sync()))


def sending(size):
    def step(program, number):
        program.busy(5 * MS)
        program.copy("HtoD", size // 10)
        program.launch(GEMM, MS)

    return Program().steps(4, step)


def lasting(*milliseconds, marker="ProfilerStep#{}"):
    def step(program, number):
        program.launch(GEMM, round(milliseconds[number] * MS) - US)

    return Program().steps(len(milliseconds), step, marker)


def launching(*counts, marker="ProfilerStep#{}"):
    return Program().steps(len(counts), lambda each, n: [each.launch(GEMM, MS) for _ in range(counts[n])], marker)


def loop_after_a_kernel_of(ms):
    program = Program()
    program.launch("set_up", round(ms * MS))
    return program.steps(10, lambda each, number: each.launch(GEMM, MS), "update")


def unmarked_loop_after(ms):
    """The steady repeats are 18 of 20 kernels of 1 ms."""
    program = Program()
    program.launch("set_up", US)
    program.busy(round(ms * MS))
    for _ in range(20):
        program.launch(GEMM, MS)
    return program


def launched_by_collectives(inside):
    program = Program()
    for number in range(10):
        program.launch("exchange", MS, op="c10d::allreduce_" if number < inside else "mine::step")
    return program


def loading_a_kernel(us):
    return two_kernels(lambda each: each.queue("kernel", "new", US, each.call("cudaLaunchKernel", us * US)))


def lone_step_of(kernel):
    return lambda us: Program().steps(1, lambda each, number: (each.busy(us * US), each.launch(GEMM, kernel)))


def capturing_after(kernels):
    program = Program()
    for number in range(kernels):
        program.launch(f"kernel{number}", MS)
    for call in ("cudaStreamBeginCapture", "cudaLaunchKernel", "cudaStreamEndCapture"):
        program.call(call, 5 * US)
    return program


def ranges_apart(ms):
    program = Program()
    for _ in range(5):
        with program.within("annotation", "update"):
            program.launch(GEMM, 8 * MS)
            program.sync()
        program.busy(round(ms * MS))
    return program


def ending_with_one_kernel_of(ms):
    kernels = [(1, 1), (1, 1), (1, 1), (15, 15), (ms,)]
    return Program().steps(5, lambda each, n: [each.launch(GEMM, round(own * MS)) for own in kernels[n]])


def replaying_two_of_eight_kernels(ms):
    program = Program()
    program.graph([(f"layer{n}", MS) for n in range(8)])
    program.sync()
    program.graph([(f"layer{n}", MS) for n in range(2)])
    program.busy(round((2 + ms) * MS))
    program.launch(GEMM, MS)
    return program


# By threshold: a program, a fact, and the fact's value for an argument on each side of the threshold.
THRESHOLDS = {
    # The stretch runs from the window's start at 11 us to 8 + 997 + 7 us, and the device is idle from 21 us.
    "host.long": (pausing, "idle.host_work", {996: 0, 997: 991 * US}),
    # The call ends at 8 + 100,001 us.
    "call.start_up": (calling("cudaFree"), "idle.compiling", {100_000: 0, 100_001: 99_988 * US}),
    # The sync goes on for 8 + 514 - 21 us after the kernel.
    "call.long": (calling("cudaDeviceSynchronize"), "lost.time", {513: 0, 514: 501 * US}),
    "call.prompt": (syncing_after_a_copy, "syncs", {99: 0, 100: 1}),
    "copy.short": (reading_back, "transfers", {29: 0, 30: 1}),
    "gap.queued": (queued_for, "idle.unexplained", {500: 0, 501: 501 * US}),
    "gap.short": (without_launches, "idle.unexplained", {10: 0, 11: 11 * US}),
    # The window runs from 11 to 8 + 100 + 21 us. A replay takes one launch's latency, two kernels and one gap.
    "gap.usual": (pausing, "saved.launching", {100: (118 - (4 + 20 + 1)) * US}),
    "batch.least": (sending, "idle.loading", {1020: 0, 1030: approx(3 * 4 * MS, rel=0.01)}),
    "steps.slow": (lambda ms: lasting(10, ms, 10, 10), "steps.warm_up", {15: 1, 15.1: 2}),
    # 16 is over 1.5 times 10, unless the step of 100 is among the next ten.
    "steps.ahead": (lambda n: lasting(10, 16, *[10] * (n - 1), 100), "steps.warm_up", {10: 1, 11: 2}),
    "steps.alike": (lambda last: launching(20, 20, 20, last), "steps", {18: 3, 17: 2}),
    # The loop holds 10 of 14.2 ms, which is 70.4%, or 10 of 14.4 ms, which is 69.4%.
    "steps.hold": (loop_after_a_kernel_of, "steps.named", {4.2: 1, 4.4: 0}),
    # Of the ten repeats before the last, two or three differ.
    "steps.regular": (lambda n: launching(*[2] * n, *[1] * (11 - n), marker="a"), "steps.named", {2: 1, 3: 0}),
    "steps.sliver": (lambda ms: lasting(*[10, ms, 10] * 4, marker="a"), "steps.named", {1.1: 1, 0.9: 0}),
    # 18 of 22 ms is 82%, and 18 of 23 ms is 78%.
    "steps.guess_most": (unmarked_loop_after, "steps", {2: 0, 3: 18}),
    # 18 of 350 ms is 5.1%, and 18 of 370 ms is 4.9%.
    "steps.guess_least": (unmarked_loop_after, "steps", {330: 18, 350: 0}),
    # The last step launches less, and counts only if it takes over 1.1 times the median step's 2 ms.
    "steps.alike, in time": (ending_with_one_kernel_of, "steps", {2.1: 3, 2.3: 4}),
    # Ranges that fill 40 of 49.6 ms are whole steps. At 40 of 50.4 ms, the end of the last step is unknown.
    "steps.regular, in time": (ranges_apart, "steps", {2.4: 4, 2.6: 3}),
    "host.long, in a first launch": (loading_a_kernel, "idle.compiling", {1000: 0, 1001: (8 + 1001 - 21) * US}),
    # The kernel starts 12 us after the pause. The host's time counts if it is over 2% of the step, or over 1 ms.
    "notable, before a lone step": (lone_step_of(10 * MS), "steady.time", {188: 10 * MS, 189: 10_201 * US}),
    "host.long, before a lone step": (lone_step_of(100 * MS), "steady.time", {988: 100 * MS, 989: 101_001 * US}),
    # The kernels count as lost if the device is then idle for over half of their 6 ms.
    "most, of a replay": (replaying_two_of_eight_kernels, "lost.replays", {2.9: 0, 3.1: 1}),
    "large, of a capture": (capturing_after, "capture.only", {9: 0, 8: 1}),
    "collectives.launched_inside": (launched_by_collectives, "time.communication", {5: 0, 6: 10 * MS}),
}


@pytest.mark.parametrize("threshold", THRESHOLDS)
def test_each_side_of_a_threshold(threshold, trace):
    program, fact, expected = THRESHOLDS[threshold]
    assert {argument: facts(trace(program(argument))).get(fact, 0) for argument in expected} == expected


def assert_facts(metrics, expected, rel=1e-9):
    assert {name: metrics.get(name) for name in expected} == approx(expected, rel=rel)


def test_an_ops_times_and_their_spread(trace):
    program = Program().steps(4, lambda each, n: each.launch(GEMM, (4, 2, 3, 7)[n] * MS, blocks=12))
    run, op = HERE.read(trace(program)).subjects
    # The steady steps take 2, 3 and 7 ms, which differ from their mean by 2, 1 and 3 ms.
    spread = {"spread.step": math.sqrt((4 + 1 + 9) / 2) * MS, "spread.step_median": 3 * MS}
    spread["spread.step_fastest"] = 2 * MS
    assert_facts(run.metrics, spread | {"step.longest": 7 * MS, "kernels": 3, "launches": 3}, rel=0.001)
    assert_facts(run.metrics, {"costliest.time": 12 * MS, "costliest.count": 1, "launches.made": 4})
    times = {"steady_ns": 12 * MS, "summed_ns": 16 * MS, "run.critical_share": 12 / 16}
    assert_facts(op.metrics, spread | times | {"launches": 4, "spread.launch": math.sqrt((0 + 4 + 1 + 9) / 3) * MS})
    assert_facts(op.sites[0].metrics, times | {"total_ns": 16 * MS, "count": 4, "steady.launches": 3, "blocks": 12})
    assert (op.count, op.duration_ns, op.total_ns) == (4, 4 * MS, 16 * MS)


def test_the_costliest_ops_and_kernels_come_first(trace):
    program = Program()
    for kernel, op, ms in (("a", "x", 1), ("b", "y", 2), ("c", "y", 4), ("d", "z", 3), (NCCL, "w", 5)):
        program.launch(kernel, ms * MS, op=op)
    run, *ops = HERE.read(trace(program)).subjects
    assert [(op.id, op.total_ns / MS) for op in ops] == [("op1", 6), ("op2", 5), ("op3", 3), ("op4", 1)]
    assert [site.name for site in ops[0].sites if site.kind == "kernel"] == ["c", "b"]
    assert (run.labels["costliest.names"], run.metrics["costliest.time"]) == ("c|d|b", 9 * MS)
    assert ops[1].metrics["run.critical_share"] == 0


def test_the_copies_with_the_host(trace):
    program = Program()
    for direction, ms in (("HtoD", 1), ("HtoD", 2), ("DtoH", 4), ("HtoD", 8), ("DtoH", 16)):
        program.copy(direction, ms * MS)
    program.events = [
        e._replace(name=e.name.replace("Pageable", "Pinned")) if e.size == 80 * MS else e for e in program.events
    ]
    # A simulated copy moves 10 bytes a nanosecond.
    sizes = {"transfers.to_device": (1 + 2 + 8) * 10 * MS, "transfers.to_host": (4 + 16) * 10 * MS}
    times = {"transfers.time": 31 * MS, "transfers.pageable": (31 - 8) * MS, "time.host_copies": 31 * MS}
    assert_facts(facts(trace(program)), sizes | times | {"transfers": 5, "transfers.turns": 1})


def test_the_cost_of_a_sync_in_each_step(trace):
    program = Program().steps(4, lambda each, number: (each.launch(GEMM, 100 * US), each.sync()))
    # The sync returns after 3 us, the markers take 2 us and the launch 11 us. Queued kernels are 1 us apart.
    expected = {"idle.syncs": 3 * 16 * US, "saved.syncs": 3 * (16 - 1) * US, "steady.idle": 3 * 16 * US, "syncs": 3}
    assert_facts(facts(trace(program)), expected)


def test_the_cost_of_a_blocking_copy_in_each_step(trace):
    program = Program().steps(4, lambda each, number: (each.copy("HtoD", MS), each.launch(GEMM, 2 * MS)))
    # The copy's op ends after 4 us, and the launch takes 11 us. Without the copy, a kernel starts every 2,001 us.
    expected = {"idle.transfers": 3 * 15 * US, "idle.between_kernels": 3 * US, "steady.time": 3 * 3016 * US}
    assert_facts(facts(trace(program)), expected | {"saved.transfers": 3 * (3016 - 2001) * US})


def test_five_call_sites_are_named_and_the_rest_are_summed(trace):
    program = Program()
    program.launch("first", US)
    for ms in (3, 8, 2, 5, 7, 4, 6):
        program.busy(ms * MS, f"phase {'abcdefghi'[ms]}")
        program.launch(f"after{ms}", US)
    run = HERE.read(trace(program)).subjects[0]
    times = {site.name: site.metrics["at.host_work"] / MS for site in run.sites if "at.host_work" in site.metrics}
    expected = {"phase i": 8, "phase h": 7, "phase g": 6, "phase f": 5, "phase e": 4, "elsewhere": 3 + 2}
    assert (times, run.labels["where.host_work"]) == (approx(expected, rel=0.01), "phase i")


@pytest.mark.parametrize(("kernel", "sites"), [(MS, [500 * MS]), (20_000 * MS, [])])
def test_compiling_in_the_warm_up_has_a_site_unless_it_is_under_half_a_percent(kernel, sites, trace):
    run = HERE.read(trace(training(compiling=[1], kernel=kernel, kernels=1, item=True))).subjects[0]
    assert [site.metrics["at.warm_up"] for site in run.sites if "at.warm_up" in site.metrics] == sites


def between_host_phases():
    """The kernels run from 3,011 to 5,012 us. The sync returns at 5,015 us, and the host ends 8,000 us later."""
    program = Program()
    program.busy(3 * MS, "parse")
    program.launch("first", MS)
    program.launch("second", MS)
    program.sync()
    program.busy(8 * MS, "write")
    return program


# A kernel can start with its launch, 10 us earlier than it did, and can end with its sync, 3 us later.
@pytest.mark.parametrize(("shift", "left"), [(0, 0), (-30, -10), (12, 3)])
def test_the_hosts_time_before_and_after_a_device_whose_clock_is_off(shift, left, trace):
    program = between_host_phases()
    program.events = [
        e._replace(start=e.start + shift * US, end=e.end + shift * US) if e.kind in WORK else e for e in program.events
    ]
    expected = {"clock.skew": abs(shift - left), "host.before": 3011 + left, "host.after": 8003 - left}
    assert_facts(facts(trace(program)), {name: us * US for name, us in expected.items()})


def test_the_hosts_time_before_and_after_is_the_first_and_the_last_devices(write):
    program = between_host_phases()
    events = kineto_events(program)
    second = next(event for event in events if event["name"] == "second")
    second["pid"] = second["args"]["device"] = 1
    runs = [facts(write("a.json", kineto(program, events)), select=device) for device in ("GPU 0", "GPU 1")]
    assert [("host.before" in run, "host.after" in run) for run in runs] == [(True, False), (False, True)]


def test_hidden_work_counts_only_in_the_totals(trace):
    program = Program()
    spans = (("kernel", GEMM, 1, 5), ("kernel", NCCL, 3, 8), ("DtoH", "Memcpy DtoD", 7, 13))
    program.events = [Event(kind, name, start * MS, end * MS, stream=start) for kind, name, start, end in spans]
    exposed = {"time.compute": 4 * MS, "time.communication": 3 * MS, "time.copies": 5 * MS, "time.host_copies": 0}
    assert_facts(facts(trace(program)), exposed | {"all.communication": 5 * MS, "all.copies": 6 * MS})


def test_the_share_of_the_time_that_is_lost(trace):
    program = Program()
    for ms in (2, 3, 5):
        program.launch(GEMM, ms * MS)
        program.sync()
    program.events = [event for event in program.events if (event.kind, event.link) != ("kernel", 3)]
    assert_facts(facts(trace(program)), {"lost.share": 3 / 10, "lost.launches": 1, "launches.made": 3}, rel=0.01)


def test_a_loss_after_the_last_recorded_kernel(trace):
    program = Program()
    for _ in range(10):
        program.launch(GEMM, 10 * MS)
        program.sync()
    program.events = [event for event in program.events if event.kind != "kernel" or event.link < 12]
    expected = {"launches.unrecorded": 4 / 10, "lost.outside": 40 * MS, "lost.share": 40 / (60 + 40)}
    assert_facts(facts(trace(program)), expected, rel=0.01)


SCALE = "void lib::(anonymous namespace)::scale<float, (int)4, true, Pair<8ul, false>>(float*, Other<int>)"


@pytest.mark.parametrize(
    ("parse", "name", "expected"),
    [
        (kernel_names.stem, SCALE, "lib::scale"),
        (kernel_names.stem, "std::enable_if<(N > 1), void>::type <unnamed>::f<2>(int)", "f"),
        (kernel_names.function_name, SCALE, "scale"),
        (kernel_names.without_arguments, "void (anonymous namespace)::f<8>(int)", "void ::f"),
        (kernel_names.without_parameters, "f<8>(int, float*)", "f<8>"),
        (kernel_names.without_parameters, "Memcpy HtoD (Pinned)", "Memcpy HtoD (Pinned)"),
        (kernel_names.template_words, SCALE, {"float", "4", "1", "Pair", "8", "0"}),
        (kernel_names.template_words, "f(Other<int>)", set()),
        (kernel_names.snake_case, "RingAllReduce.3", "ring_all_reduce_3"),
        (kernel_names.is_mangled, "_ZN5aiter4fmhaE", True),
        (kernel_names.is_mangled, "_Zero", False),
    ],
)
def test_the_parts_of_a_kernels_name(parse, name, expected):
    assert parse(name) == expected
