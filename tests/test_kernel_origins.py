"""Advice names only the language that a kernel can be written in, and no edit to a library's kernel."""

import re

import pytest

import amd_writers as amd
from amd_writers import Launch, long_table, rows_of_pass
from compiled import CATALOGUE
from helpers import HERE, TRANSPOSE, as_csv, first, rows_of
from stalltree.engine.engine import Engine
from stalltree.engine.findings import finding_of
from stalltree.engine.rule_tests import case_subject
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import snapshot
from stalltree.readers.nvidia.sass.describe import describe
from stalltree.readers.nvidia.sass.listing import Frame, Instruction, Listing
from stalltree.v1 import Hardware

TRITON_WORDS = r"Triton|\btl\.|num_warps|num_stages|BLOCK_"
OFFLOADED = [
    "nvkernel_smooth_F1L17_2",
    "smooth_17_gpu",
    "smooth_17_gpu__red",
    "__omp_offloading_fd01_2a_cublas_demo_l17",
    "smooth$_omp_fn$0",
    "smooth._omp_fn.1",
    "smooth$grid_$ck_L17_1_cce$noloop$form",
    "__xl_smooth_l17_OL_1",
    "_Z6smoothPfi",
]
BARE = ["smooth_kernel", "_zero_fp16_gpu"]


@pytest.fixture
def on_nvidia(write):
    def report(name, **counters):
        header, units, row = rows_of(TRANSPOSE)
        cells = dict(zip(header, row, strict=True)) | {"Kernel Name": name, "Block Size": "(1024, 1, 1)"} | counters
        cells |= {"launch__block_dim_y": 1, "launch__shared_mem_per_block_static": 0}
        return write("a.csv", as_csv([cells, [*units, *[""] * (len(cells) - len(units))], cells.values()]))

    return report


@pytest.fixture
def on_amd(write):
    def finding(name):
        counters = {"SQ_WAIT_ANY": 800, "SQ_WAIT_INST_ANY": 100, "SQ_ACTIVE_INST_ANY": 100, "VALUBusy": 5}
        counters |= {"SALUBusy": 1, "MfmaUtil": 0, "FETCH_SIZE": 9, "WRITE_SIZE": 9}
        write("1_agent_info.csv", amd.agent_table())
        path = write("1_counter_collection.csv", long_table(rows_of_pass([Launch(name, 10**6)], counters)))
        (found,) = first(path).findings
        assert found.rule == "amd.latency"
        return found

    return finding


@pytest.mark.parametrize("name", OFFLOADED + BARE)
def test_only_a_bare_name_can_be_tritons(name, on_nvidia, on_amd):
    for finding in first(on_nvidia(name)).findings[0], on_amd(name):
        assert bool(re.search(TRITON_WORDS, str(finding))) == (name in BARE)
        assert "not yours to edit" not in finding.message


@pytest.mark.parametrize(
    ("name", "library"),
    [
        ("Cijk_Ailk_Bljk_HHS_BH_MT128x128x32", "hipBLASLt or rocBLAS"),
        ("Custom_Cijk_Alik_Bljk_F8BS_BH", "hipBLASLt or rocBLAS"),
        ("miopenSp3AsmConv_v30_3_1_gfx9_fp32_f2x3_stride1", "MIOpen"),
        ("igemm_fwd_gtcx3_nhwc_fp16_bx0_ex1", "MIOpen"),
        ("_ZN5aiter24fmha_fwd_hd128_bf16_rtnaE", "AITER"),
        ("void at::native::reduce_kernel<512, 1>(int)", "PyTorch"),
    ],
)
def test_an_amd_librarys_kernel_is_advised_on_its_call(name, library, on_amd):
    finding = on_amd(name)
    assert f"The kernel is from {library}, and is not yours to edit." in finding.message
    assert not finding.settings


@pytest.mark.parametrize(
    ("origin", "expected"), [("HIP", {"HIP", "edit"}), ("Triton", {"Triton", "edit"}), ("MIOpen", set())]
)
def test_every_amd_rule_speaks_in_the_kernels_own_words(origin, expected):
    runner, said = Engine(Library(snapshot())).runner("amd.kernel"), ""
    for rule in runner.pack.suggestions:
        for case in rule.tests:
            subject, stated = case_subject(runner.pack, case)
            evaluation = runner.evaluate(subject, Hardware(), stated | {"code.origin": origin})
            said += str(finding_of(evaluation, rule)) if rule.id in evaluation.fired else ""
    words = {"HIP": "__launch_bounds__|rocWMMA", "Triton": f"{TRITON_WORDS}|waves_per_eu"}
    words["edit"] = "Pad the|Prefetch|Unroll|larger tiles|smaller tiles|128 bits|grid_size"
    assert {kind for kind, pattern in words.items() if re.search(pattern, said)} == expected


@pytest.mark.parametrize(
    ("name", "model", "origin"),
    [("flip", "Tile", "cuTile"), ("flip(int *)", "Tile", "cuTile"), ("flip", "SIMT", "Triton")],
)
def test_a_tile_kernel_in_a_python_file_is_not_tritons(name, model, origin, on_nvidia):
    request = HERE.read(on_nvidia(name, launch__execution_model=model))
    code = Listing([Instruction(0, "EXIT", {"instructions": 1}, [Frame("/work/flip.py", 3)])], 0)
    describe(request.subjects[0], code, CATALOGUE)
    message = HERE.diagnose(request).diagnoses[0].findings[0].message
    assert request.subjects[0].labels["code.origin"] == origin
    assert ("ct.transpose" in message, "tl.trans" in message) == (origin == "cuTile", origin == "Triton")
