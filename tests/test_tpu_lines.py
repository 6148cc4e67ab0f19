"""A TPU finding names the line that it is about, and speaks of the code that the user wrote."""

import pytest

from helpers import CORPUS, EXAMPLES, FIXTURES, HERE, analyze, first, needs_corpus
from tpu_writers import (
    ANALYSIS,
    LISTING,
    MOVE,
    Loop,
    analysis,
    call,
    folder_of,
    joined,
    kernel,
    speaks_of_pallas,
    top_level,
)

PALLAS, FUSION = "%attend.1 = custom-call(%q)", "%fusion = fusion(%x, %w)"
LIBRARY = "/venv/lib/python3.12/site-packages/jax/experimental/pallas/ops/flash.py"
# A product, a reduction across lanes and an exponential, each of which the next op waits for.
OPS = [
    "%1 = vmatmul.f32.vlgmr.mxu0 %v0_v0",
    "%v2_v1 = vpop.f32.mrf.mxu0",
    "%3 = vadd.xlane.f32.xlu0 %v2_v1",
    "%v4_v2 = vpop.xlane.xlu0 %3",
    "%5 = vpow2.f32 %v4_v2",
    "%v6_v3 = vpop.eup %5",
]
MODULE = """HloModule jit_step

FileNames
1 "/home/ada/model.py"
2 "/venv/site-packages/flax/linen/linear.py"

FunctionNames
1 "step"

FileLocations
1 {file_name_id=1 function_name_id=1 line=90 end_line=91 column=2 end_column=8}
2 {file_name_id=1 function_name_id=1 line=12 end_line=12 column=2 end_column=8}
3 {file_name_id=2 function_name_id=1 line=287 end_line=287 column=2 end_column=8}
4 {file_name_id=1 function_name_id=1 line=14 end_line=14 column=2 end_column=8}

StackFrames
1 {file_location_id=1 parent_frame_id=1}
2 {file_location_id=2 parent_frame_id=2}
3 {file_location_id=4 parent_frame_id=2}
4 {file_location_id=3 parent_frame_id=3}

%inner (p: f32[8,128]) -> f32[8] {
  ROOT %reduce.1 = f32[8]{0:T(128)} reduce(%p, %zero), dimensions={1}, metadata={op_name="sum" stack_frame_id=3}
}

%fused (a: f32[8,128], b: f32[128,128]) -> f32[8] {
  %convolution.1 = f32[8,128]{1,0:T(8,128)} convolution(%a, %b), metadata={op_name="dot" stack_frame_id=4}
  ROOT %fusion.9 = f32[8]{0:T(128)} fusion(%convolution.1), kind=kLoop, calls=%inner
}

ENTRY %main (x: f32[8,128], w: f32[128,128]) -> f32[8] {
  %attend.1 = f32[8]{0} custom-call(%q), custom_call_target="tpu_custom_call", frontend_attributes={kernel_metadata={
"tag":"a"
}}, metadata={op_name="pallas_call" stack_frame_id=3}
  ROOT %fusion = (f32[8]{0:T(128)}, f32[]) fusion(%x, /*index=1*/%w), calls=%fused, metadata={stack_frame_id=1}
}
"""


def located(path="/home/ada/kernels.py"):
    return [f'{op} /* loc("{path}":{line}:4 to :20) */' for line, op in enumerate(OPS, 21)]


def dump(instruction, ops, module=MODULE):
    name = instruction.split()[0][1:]
    return {f"1-TLP-{LISTING}": top_level([call(instruction)]), "1-TLP-hlo": module} | {
        f"2-{name}-{LISTING}": kernel(instruction, ops)
    }


def places(path):
    return {each.rule: (each.sites[0].name, each.sites[0].text) for each in first(path).findings if each.sites}


def test_a_wait_lies_at_the_line_of_the_op_that_is_waited_for(write):
    found = places(write("a", kernel(PALLAS, located())))
    assert found["tpu.few_rows"] == ("kernels.py:21", "bundles 0-0x5")
    assert found["tpu.cross_lane"] == ("kernels.py:23", "bundles 0-0x5")
    assert found["tpu.tiny_kernel"] == ("kernels.py:21", "in the kernel, bundles 0-0x5")


def test_a_spill_lies_at_the_line_whose_value_it_stores(write):
    ops = ['%v7_v1 = vmov 1.0 /* loc("k.py":7:0) */ ;; %v8_v2 = vmov 2.0 /* loc("k.py":8:0) */']
    ops += ["%9 = vst [vmem:[#allocation2_spill] sm:$0xff] /*vst_source=*/%v8_v2"] * 30
    found = places(write("a", kernel(PALLAS, [MOVE, Loop(50, ops), MOVE])))
    assert found["tpu.spills"] == ("k.py:8", "bundles 0x1-0x25, loop, 50 trips")


def test_of_a_call_site_the_users_frame_is_named(write):
    ops = [f'{op} /* loc(callsite("{LIBRARY}":5:1 at "C:\\ada\\mine.py":33:2)) */' for op in OPS]
    assert places(write("a", kernel(PALLAS, ops)))["tpu.few_rows"][0] == "mine.py:33"


def test_a_librarys_kernel_is_named_by_the_users_call_where_the_dump_has_it(write):
    files = dump(PALLAS, located(LIBRARY))
    assert places(folder_of(write, files))["tpu.few_rows"] == ("model.py:14", "in flash.py:21, bundles 0-0x5")
    assert places(write("a", files[f"2-attend.1-{LISTING}"]))["tpu.few_rows"][0] == "flash.py:21"


@pytest.mark.parametrize("given", ["folder", "listing", "joined"])
def test_in_a_fusion_each_unit_has_the_line_of_its_instruction(given, write):
    files = dump(FUSION, OPS)
    folder = folder_of(write, files)
    paths = {"folder": folder, "listing": folder / f"2-fusion-{LISTING}.txt", "joined": write("a", joined(files))}
    found = places(paths[given])
    assert found["tpu.few_rows"] == ("model.py:12", "bundles 0-0x5")
    assert found["tpu.cross_lane"] == ("model.py:14", "bundles 0-0x5")
    assert found["tpu.tiny_kernel"] == ("model.py:90", "the fusion as a whole, bundles 0-0x5")


def test_instructions_that_cannot_be_told_apart_are_all_named(write):
    second = "  %reduce.2 = f32[] reduce(%a, %zero), metadata={stack_frame_id=2}\n  %convolution.1"
    found = places(folder_of(write, dump(FUSION, OPS, MODULE.replace("  %convolution.1", second, 1))))
    assert found["tpu.cross_lane"] == ("model.py:12", "or model.py:14, bundles 0-0x5")


def test_the_schedule_analysis_of_older_versions_has_the_line(write):
    quoted = '%fusion = f32[8]{0} fusion(%x, %w), metadata={op_name="dot" source_file="/a/net.py" source_line=57}'
    files = {f"2-fusion-{LISTING}": kernel(FUSION, OPS), f"2-fusion-{ANALYSIS}": analysis(quoted, 6)}
    assert places(folder_of(write, files))["tpu.few_rows"] == ("net.py:57", "the fusion as a whole, bundles 0-0x5")


@pytest.mark.parametrize(
    "files",
    [
        dump(FUSION, OPS, MODULE[MODULE.index("%inner") :]),
        dump("%fusion = fusion(%y)", OPS),
        dump(PALLAS, [f"{op} /* loc(unknown) */" for op in OPS], ""),
        {
            "1-TLP-hlo": MODULE,
            f"2-TLP-{LISTING}": top_level([call(FUSION)]),
            f"3-fusion-{LISTING}": kernel(FUSION, OPS),
        },
    ],
    ids=["no table of frames", "a namesake", "unknown", "another module's text"],
)
def test_without_a_line_the_bundles_are_named(files, write):
    folder = folder_of(write, files)
    for path in (folder, max(folder.iterdir())):
        assert set(places(path).values()) == {("bundles 0-0x5", "")}


def advice(path, rule="tpu.few_rows"):
    return next(each for each in first(path).findings if each.rule == rule)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (dump(FUSION, OPS), (True, False)),
        (dump(PALLAS, OPS), (False, True)),
        (dump(PALLAS, located(), ""), (False, True)),
        (dump(PALLAS, OPS, MODULE.replace("tpu_custom_call", "Cholesky")), (True, False)),
        (dump("%ragged-dot-none = custom-call(%q)", located()), (True, False)),
        (dump(PALLAS, OPS, ""), (True, True)),
    ],
    ids=["fusion", "by its target", "by its locations", "XLA's custom call", "XLA's Mosaic kernel", "not told"],
)
def test_advice_is_for_the_code_that_the_user_wrote(files, expected, write):
    message = advice(folder_of(write, files)).message
    assert ("In JAX code" in message, "In a Pallas kernel" in message) == expected


def test_the_same_schedule_gets_pallas_settings_only_as_a_pallas_kernel(write):
    folder = FIXTURES / "tpu/v5e-pallas_matmul_small_block"
    assert [each.name for each in advice(folder, "tpu.small_blocks").settings] == ["block_shape"]
    as_fusion = write("a", next(folder.glob("*-final_bundles.txt")).read_text().replace("custom-call(", "fusion("))
    assert "in 512 tiles" in advice(as_fusion, "tpu.small_tiles").message
    assert [each.rule for each in first(as_fusion).findings if speaks_of_pallas(each)] == []


@needs_corpus
def test_the_lines_of_a_real_dump():
    diagnoses = analyze(CORPUS / "tpu/v5e/mini_attention_libtpu_0.0.17").diagnoses
    lines = {each.subject.name: each.findings[0].sites[0].name for each in diagnoses}
    assert lines == {"fusion.5": "kernels.py:55", "fusion.2": "kernels.py:57", "fusion": "kernels.py:57"}


def test_each_sites_ops_take_its_cycles():
    (subject,) = HERE.read(EXAMPLES / "tpu/with-lines").subjects
    assert subject.code
    for code in subject.code:
        cycles = sum(site.metrics.get("cycles", 0) for site in subject.sites if site.name == code.site)
        # An empty bundle is a cycle of no op.
        assert 0.9 * cycles <= code.share * subject.metrics["cycles"] <= 1.01 * cycles
        assert sum(each.share for each in code.instructions) <= code.share + 1e-9
