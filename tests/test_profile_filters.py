"""Which launches `stalltree profile` asks ncu for. Python's `re` stands in for Boost's, whose syntax it shares here."""

import re
import shlex

import pytest

from helpers import TRANSPOSE, as_csv, rows_of
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import snapshot

# As ncu matches them: demangled, and not yet simplified.
KERNELS = {
    "nccl": "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)",
    "deep_ep": "void deep_ep::intranode::dispatch<(int)8, (int)768>(int4 *, float *)",
    "two_shot": "void comm::TwoShotAllReduceKernel<float>(Params)",
    "cutlass": "void cutlass::Kernel<Gemm<(int)64>>(T1::Params)",
    "dispatch": "dispatch(const float *, int)",
    "wide": "void tiles::gemm<(unsigned int)128, (int)64, (bool)1>(const T1 *)",
    "narrow": "void tiles::gemm<(unsigned int)12, (int)-1, (bool)0>(const T1 *)",
    "fill": "void at::native::<unnamed>::apply<(int)4, at::native::Fill<const float *>>(int, T2)",
    "lambda": "void run<void at::add<float>(T1 &)::[lambda(int) (instance 1)]>(T1)",
    "gemv": "std::enable_if<!T7, void>::type internal::gemvx::kernel<int>(T13)",
    "triton": "matmul_kernel",
}
COLLECTIVES = {"nccl", "deep_ep", "two_shot"}


@pytest.fixture
def command(cli):
    return lambda *flags: shlex.split(cli("profile", "--dry-run", *flags, "--", "program").out)


def value_of(flag, words):
    return words[words.index(flag) + 1]


def selected(words, kernels=KERNELS):
    assert value_of("--kernel-name-base", words) == "demangled"
    pattern = value_of("--kernel-name", words).removeprefix("regex:")
    return {key for key, name in kernels.items() if re.search(pattern, name)}


def test_by_default_all_kernels_but_the_collectives_are_selected(command):
    assert selected(command()) == KERNELS.keys() - COLLECTIVES


def test_no_kernel_that_a_trace_counts_as_communication_is_selected(command):
    classes = Library(snapshot()).pack("program.run").catalogue.tables["work.classes"]
    parts = [key.lstrip("^") for key, value in classes.items() if value == "communication" and not set(key) & set("[-")]
    kernels = {part: f"void {part.upper()}_kernel<(int)2>(int)" for part in parts}
    assert len(kernels) > 10
    assert selected(command(), kernels) == selected(command("--kernel", "kernel"), kernels) == set()


@pytest.mark.parametrize(
    ("name", "is_collective"),
    [
        ("void ring::all_gather_kernel<float>(T1 *)", True),
        ("void <unnamed>::fusedReduceScatter<(int)2, Prepare>(int)", True),
        ("customAllToAll(int)", True),
        ("void ALLREDUCE_LL(int)", True),
        ("void collective_permute<int>(T1)", True),
        ("void block_all_reduce_sum<(int)256>(float *)", False),
        ("small_reduce(float *)", False),
        ("void softmax<WarpAllReduce, AllGather>(float *)", False),
        ("scan_psum_kernel(int)", False),
    ],
)
def test_a_collective_is_also_known_by_the_words_of_its_function(name, is_collective, command):
    assert selected(command(), {"kernel": name}) == (set() if is_collective else {"kernel"})


def test_a_packs_own_collectives_are_left_out_too(command, write):
    pack = "{subject: program.run, tables: {work.classes: {replace: true, values: {matmul_k: communication}}}}"
    assert "triton" not in selected(command("--rules", write("pack/names.yaml", pack).parent))


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        ("Kernel", {"cutlass"}),
        ("dispatch", {"dispatch"}),
        ("kernel", {"gemv", "triton"}),
        ("gemm", {"wide", "narrow"}),
        ("apply", {"fill"}),
        ("float", set()),
        ("tiles", set()),
        ("regex:^(dispatch|kernel)$", {"dispatch", "gemv"}),
        ("regex:^[^a-z]", {"cutlass"}),
        ("regex:Kernel|dispatch", {"cutlass", "dispatch"}),
        ("regex:^(?!gemm|kernel|run|apply)", {"cutlass", "dispatch", "triton"}),
        ("regex:Kernel<|dispatch<", {"cutlass"}),
        ("tiles::gemm", {"wide", "narrow"}),
        ("dispatch(float const*, int)", {"dispatch"}),
        ("gemm<128, 64", {"wide"}),
        ("gemm<128u", {"wide"}),
        ("gemm<128,64,true>", {"wide"}),
        ("gemm<(unsigned int)128", {"wide"}),
        ("gemm<12", {"narrow"}),
        ("void tiles::gemm<12u, -1, false>(float const*)", {"narrow"}),
        ("void at::<unnamed>::apply<4, at::Fill<const float *>>(int, T2)", {"fill"}),
        ("at::native::(anonymous namespace)::apply<4, at::native::Fill<float const*> >(int, Fill)", {"fill"}),
        ("run<at::add<float>(float&)::{lambda(int)#1}>(int)", {"lambda"}),
    ],
)
def test_a_kernel_is_found_by_its_name_as_ncu_or_a_trace_prints_it(kernel, expected, command):
    assert selected(command("--kernel", kernel)) == expected


def test_a_collective_is_profiled_only_where_the_ranks_are_replayed_together(cli, command):
    refused = cli("profile", "--dry-run", "--kernel", "ncclDevKernel", "--", "program")
    assert (refused.status, "names a collective" in refused.err) == (2, True)
    assert selected(command("--kernel", "ncclDevKernel", "--ncu-arg=--communicator=shmem")) == {"nccl"}
    assert not selected(command("--ncu-arg=--communicator=none")) & COLLECTIVES


def test_count_ends_the_program_unless_it_is_to_keep_running(command):
    assert value_of("--kill", command("--count", 2)) == "yes"
    assert "--kill" not in command("--count", 2, "--keep-running") + command()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("step", "step/"),
        ("step/", "step/"),
        ("train/step", r"train\/step/"),
        ("layers[0]", r"layers\[0\]/"),
        ("a@b,c*d+e", r"a\@b\,c\*d\+e/"),
        ("regex:step[0-9]+", "regex:step[0-9]+/"),
    ],
)
def test_a_range_is_named_as_it_is_and_holds_for_all_threads(name, expected, command):
    words = command("--nvtx", name)
    assert (value_of("--nvtx-include", words), value_of("--nvtx-push-pop-scope", words)) == (expected, "process")


@pytest.mark.parametrize(
    ("passed", "replaced"),
    [
        ("-c 1", {"--launch-count"}),
        ("-fc1", {"--launch-count"}),
        ("--launch-co=1", {"--launch-count"}),
        ("-s 3 --kill=no", {"--launch-skip", "--kill"}),
        ("-k blur", {"--kernel-name", "--kernel-name-base"}),
        ("--kernel-id ::blur:2", {"--kernel-name-base"}),
        ("--kernel-id :::2 --section LaunchStats --target-processes-filter a", set()),
        ("--nvtx", {"--nvtx"}),
        ("--replay-mode app-range", {"--kernel-name", "--kernel-name-base", "--import-source"}),
    ],
)
def test_a_flag_that_is_passed_on_replaces_ours_in_any_of_its_forms(passed, replaced, command):
    flags = ("--skip", 1, "--count", 2, "--nvtx", "step")
    words = command(*flags, *(f"--ncu-arg={word}" for word in passed.split()))
    for word in passed.split():
        words.remove(word)
    assert {word for word in command(*flags) if word.startswith("--")} - set(words) == replaced


def test_the_report_is_named_only_by_its_own_flag(cli):
    result = cli("profile", "--dry-run", "--ncu-arg=-o", "--ncu-arg=mine", "--", "program")
    assert (result.status, "use --report" in result.err) == (2, True)


def test_no_answer_prints_a_bare_ncu_command(cli, write):
    columns = list(zip(*rows_of(TRANSPOSE), strict=True))
    thin = as_csv(zip(*(column for column in columns if "stall" not in column[0]), strict=True))
    for path in TRANSPOSE, write("thin.csv", thin), write("empty.txt", "==PROF== Connected to process 1\n"):
        result = cli("analyze", path)
        said = " ".join((result.out + result.err).split())
        assert re.findall(r"(\w+ \S+ \S+) COMMAND", said) == ["stalltree profile --"]
