"""A trace beside a kernel report, or beside another trace."""

from contextlib import nullcontext

import pytest

import stalltree
from helpers import EXAMPLES, HERE, TRANSPOSE, analyze, launches, nodes, rules, said
from simulated import GEMM, MS, US, Program, kineto, training
from simulated import TRANSPOSE as TRANSPOSE_KERNEL
from stalltree import InputError
from trace_reading import with_thresholds

# Down into the kernels


def transposing(*, python=0, name=TRANSPOSE_KERNEL, ops=("mine",)):
    def step(program, number):
        for op in ops:
            program.busy(python)
            program.launch(name, 1400 * US, op=op, blocks=65536)
        program.launch(GEMM, 1400 * US * len(ops))

    return Program().steps(6, step)


def conflicts_in(answer):
    return next(finding for finding in answer.summary.findings if finding.cause == "bank_conflicts")


def test_a_kernels_finding_is_worth_its_share_of_the_step(trace):
    alone = analyze(TRANSPOSE).diagnoses[0].findings[0]
    answer = analyze(trace(transposing(ops=("one", "other"))), TRANSPOSE)
    finding, tree = conflicts_in(answer), nodes(answer.summary.tree)
    assert finding.stake == pytest.approx(alone.stake / 2, rel=0.01)
    assert sorted(finding.subject_ids) == ["2:0", "2:0#2"]
    assert finding.node in nodes(tree["1:run/compute"])
    assert (tree["2:0"].value, rules(answer.diagnoses[0])) == (1, [])


def test_a_kernels_finding_is_worth_nothing_while_the_device_waits_for_the_host(trace):
    assert conflicts_in(analyze(trace(transposing(python=20 * MS)), TRANSPOSE)).speedup == pytest.approx(1, abs=0.001)


def test_kernels_are_matched_by_template_and_grid(trace, write):
    def kernel(name, blocks):
        return {"Kernel Name": name, "launch__grid_size": blocks}

    traced = "void lib::(anonymous namespace)::scale<float, 4, true>(float*)"
    kernels = [kernel("scale<double, 4, 1>(T1 *)", 65536), kernel("scale<float, 4, 1>(T1 *)", 8)]
    kernels.append(kernel("void unnamed>::scale<float, (int)4, (bool)1>(T1 *)", 65536))
    request = HERE.read(trace(transposing(name=traced)), write("a.csv", launches(*kernels)))
    assert [(s.id, s.count) for s in request.subjects if s.kind == "nvidia.kernel"] == [("2:2", 6)]
    assert "scale (ID 2:0), scale (ID 2:1)" in said(request, "skipped")


def lasting(*microseconds):
    """The first launch has a grid of its own, and no launch has the report's."""
    return Program().steps(4, lambda each, n: each.launch(TRANSPOSE_KERNEL, microseconds[n] * US, blocks=8 if n else 4))


def report_of(write, *microseconds):
    return write("a.csv", launches(*({"gpu__time_duration.sum": us / 1000} for us in microseconds)))


def test_a_joined_kernel_has_the_traces_count_and_times(trace, write):
    kernel = HERE.read(trace(lasting(1000, 1000, 1000, 2000)), report_of(write, 1100)).subjects[-1]
    assert (kernel.count, kernel.total_ns, kernel.duration_ns) == (4, 5 * MS, pytest.approx(1100 * US))
    assert kernel.metrics["traced.mean_ns"] == 5 * MS / 4
    assert kernel.metrics["run.critical_share"] == pytest.approx(4 / 5)  # The first step is warm-up.


def test_of_two_profiled_launches_the_nearer_in_time_is_joined(trace, write):
    kernels = HERE.read(trace(lasting(*[2000] * 4)), report_of(write, 500, 1900, 8000)).subjects[2:]
    assert [kernel.duration_ns for kernel in kernels] == [pytest.approx(1900 * US)]


@pytest.mark.parametrize(("traced", "is_noticed"), [(790, True), (810, False), (1240, False), (1260, True)])
def test_a_kernel_that_takes_another_time_in_the_trace_is_noticed(traced, is_noticed, trace, write):
    kernel = analyze(trace(lasting(*[traced] * 4)), report_of(write, 1000)).diagnoses[-1]
    assert ("A launch takes 1 ms in the report and " in said(kernel, "low_confidence")) == is_noticed


def test_a_pack_sets_how_far_the_two_times_may_differ(trace, write):
    lenient = with_thresholds(write, {"traced.like_time": 2})
    kernel = lenient.diagnose(lenient.read(trace(lasting(*[1500] * 4)), report_of(write, 1000))).diagnoses[-1]
    assert "A launch takes" not in said(kernel, "low_confidence")


@pytest.mark.parametrize(
    ("traced", "profiled", "is_same"),
    [
        ("NVIDIA GeForce RTX 4070", "RTX 4070", True),
        ("Tesla V100-SXM2-16GB", "V100", True),
        ("NVIDIA Graphics Device", "NVIDIA B200", True),
        ("AMD Instinct Radeon MI50", "MI50", True),
        ("NVIDIA A100", "NVIDIA A10", False),
        ("RTX 4070", "RTX 4070 Ti", False),
        ("RTX 4070 SUPER", "RTX 4070", False),
        ("RTX 4070 Laptop GPU", "RTX 4070", False),
        ("RTX 6000", "RTX 6000 Ada Generation", False),
    ],
)
def test_a_report_is_joined_only_on_the_traces_model_of_chip(traced, profiled, is_same, write):
    device = {"id": 0, "name": traced, "totalGlobalMem": 1}
    paths = [write("a.json", kineto(lasting(*[1400] * 4), deviceProperties=[device]))]
    paths.append(write("a.csv", launches({"device__attribute_display_name": profiled})))
    with nullcontext() if is_same else pytest.raises(InputError, match=f"ran on {traced}, and the counters are of"):
        assert HERE.read(*paths).subjects[-1].kind == "nvidia.kernel"


def test_a_report_of_another_program_is_refused(trace):
    with pytest.raises(InputError, match=r"the trace ran no kernel of the report \(transpose\)"):
        HERE.read(trace(training()), TRANSPOSE)


def test_the_command_for_the_costliest_kernels_stands_on_one_line_and_holds_only_plain_words(trace, cli):
    lines = [line.strip() for line in cli("analyze", trace(transposing(name="evil'$(reboot)"))).out.splitlines()]
    command = next(line for line in lines if line.startswith("ncu "))
    assert command.endswith(f"-k 'regex:^(evil.*|{GEMM})$' COMMAND")


# Comparing and leaving out


def test_a_diff_is_of_steps_however_many_each_trace_has(trace):
    before, after = training(loader=20 * MS, item=True, count=4), training(item=True, count=9)
    answer = HERE.diff(HERE.read(trace(before, "a")), HERE.read(trace(after, "b")))
    run, *ops = answer.comparisons
    assert (answer.speedup, run.per) == (pytest.approx(before.step_time / after.step_time), "step")
    assert (run.branches[0].id, run.branches[0].before_ns, run.branches[0].after_ns) == ("idle.loading", 20 * MS, 0)
    assert [op.unchanged for op in ops] == [True, True]


def test_a_diff_of_the_same_unmarked_loop_leaves_its_warm_up_out(trace):
    def looping(kernel):
        def step(program, number):
            program.busy(300 * MS if number == 1 else 0)
            program.launch(GEMM, kernel)

        program = Program().steps(50, step, "")
        program.events = [event for event in program.events if event.name]
        return HERE.read(trace(program))

    assert HERE.diff(looping(3 * MS), looping(MS)).speedup == pytest.approx(3, rel=0.01)


def test_a_diff_counts_what_the_ops_were_promised(trace):
    def multiplying(name, lasts):
        return HERE.read(trace(Program().steps(6, lambda program, number: program.launch(name, lasts))))

    run = HERE.diff(multiplying("ampere_sgemm_64x32_nn", 4 * MS), multiplying(GEMM, 2 * MS)).comparisons[0]
    assert (run.after.kind, run.gone[0].cause) == ("program.run", "matrix_unit_unused")
    assert run.promised == pytest.approx(2, rel=0.01)


def test_without_steps_a_diff_counts_all_of_an_ops_calls(trace, cli):
    def copying(times):
        program = Program()
        for _ in range(times):
            program.copy("HtoD", MS)
        return program

    paths = trace(copying(1), "a"), trace(copying(2), "b")
    assert "(1 ms to 2 ms a trace)" in cli("diff", *paths).out
    assert cli("diff", *paths, "--fail-above", "5").status == 3


def test_exclude_leaves_out_an_op_with_its_kernel_and_keeps_the_time(trace):
    answer = analyze(trace(transposing()), TRANSPOSE, exclude="mine")
    assert [diagnosis.subject.name for diagnosis in answer.diagnoses] == ["GPU 0", "aten::mm"]
    assert nodes(answer.summary.tree)["1:run/compute/rest"].value == pytest.approx(0.5)
    assert "mine, taking 8.4 ms" in said(answer, "skipped")


def test_exclude_works_on_any_input(cli):
    ops = EXAMPLES / "tenstorrent-ops.csv"
    names = [subject.name for subject in stalltree.read(ops, exclude=["matmul", "layernorm"]).subjects]
    assert 1 < len(names) < len(stalltree.read(ops).subjects)
    assert not any("matmul" in name.lower() for name in names)
    assert "Not excluded: nothing has the id or name 'zzz'" in cli("analyze", ops, "--exclude", "zzz").out
    assert cli("analyze", TRANSPOSE, "--exclude", "0").err == "stalltree: --exclude leaves nothing to diagnose\n"
