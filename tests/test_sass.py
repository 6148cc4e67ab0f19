"""The instruction analysis, on kernels that nvcc compiles for four architectures."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from compiled import (
    ARCHITECTURES,
    CATALOGUE,
    INSTRUCTION,
    START,
    TRIPS,
    WARPS,
    WITH_LINES_AND_ENCODINGS,
    after,
    find,
    functions,
    line,
    listing,
    sections,
)
from stalltree.readers.nvidia.sass.blame import blame
from stalltree.readers.nvidia.sass.cubins import _function_that_ran
from stalltree.readers.nvidia.sass.decoded_kernel import DecodedKernel
from stalltree.readers.nvidia.sass.dependences import indices_in
from stalltree.readers.nvidia.sass.describe import describe
from stalltree.readers.nvidia.sass.listing import Frame, Instruction, Listing
from stalltree.readers.nvidia.sass.nvdisasm import Function
from stalltree.readers.nvidia.sass.opcodes import Opcodes
from stalltree.v1 import Subject

LONG, SHORT, BARRIER, MIO = "stall.long_scoreboard", "stall.short_scoreboard", "stall.barrier", "stall.mio_throttle"
STALLS = [name for name in CATALOGUE.facts if name.startswith("stall.")]

everywhere = pytest.mark.parametrize("architecture", ARCHITECTURES)
with_mbarriers = pytest.mark.parametrize("architecture", [90, 120])


def decoded(code, architecture=None):
    return DecodedKernel(code, Opcodes(CATALOGUE, architecture))


def described(code, architecture=86):
    subject = Subject(metrics={"cc.major": architecture // 10, "cc.minor": architecture % 10})
    describe(subject, code, CATALOGUE)
    return subject


def by_line(subject, fact):
    amounts = Counter()
    for site in subject.sites:
        if site.kind == "line" and fact in site.metrics:
            amounts[site.name] += site.metrics[fact]
    return dict(amounts)


def regions(subject):
    return {site.name: site.metrics for site in subject.sites if site.kind == "region"}


def written(*rows):
    """Returns a listing of (text, times run) pairs, with addresses from 0."""
    return Listing([Instruction(16 * n, text, {"instructions": runs}) for n, (text, runs) in enumerate(rows)], 0)


@everywhere
def test_the_registers_read_and_written_are_those_that_nvdisasm_marks(architecture):
    checked = 0
    for kernel, text in sections(architecture, "-plr", "-lrm", "narrow").items():
        operations = decoded(listing(kernel, architecture), architecture).operations
        at = {operation.instruction.address - START: operation for operation in operations}
        for match in filter(None, map(INSTRUCTION.match, text.splitlines())):
            operation, marks = at.get(int(match[1], 16)), re.search(r"// \|\s*\d+ ([^|]*)", match[3])
            # A call's registers are set by convention, and before 8.0 an address does not say that it is a pair.
            if not operation or not marks or operation.flow in ("call", "return"):
                continue
            ours = [{name for name in names if name[0] == "R"} for names in (operation.reads, operation.writes)]
            reads, writes = ({f"R{n}" for n, mark in enumerate(marks[1]) if mark in signs} for signs in ("vx", "^x"))
            assert ours[1] == writes, match[2]
            assert ours[0] <= reads if architecture < 80 and "[" in match[2] else ours[0] == reads, match[2]
            checked += 1
    assert checked > 800


@everywhere
def test_a_load_is_first_needed_where_the_hardware_waits_for_its_scoreboard(architecture):
    """Each instruction's encoding names the scoreboard that it sets, and those that it waits for."""
    checked = 0
    for kernel, text in sections(architecture, *WITH_LINES_AND_ENCODINGS).items():
        program = decoded(listing(kernel, architecture), architecture)
        controls = [int(word, 16) >> 41 for word in re.findall(r"/\* (0x[0-9a-f]{16}) \*/", text)[1::2]]
        for waiter, dependences in enumerate(program.dependences):
            for load in indices_in(dependences.results):
                scoreboard = controls[load] >> 5 & 7
                if program.operations[load].role == "global_load" and load < waiter and scoreboard < 6:
                    assert any(control >> 11 & 1 << scoreboard for control in controls[load + 1 : waiter + 1])
                    checked += 1
    assert checked > 20


@everywhere
def test_each_stall_moves_to_its_cause(architecture):
    code = listing("transpose", architecture)
    find(code, "STS").counters |= {LONG: 70, "shared.wavefronts": WARPS}
    after(code, find(code, "BAR")).counters |= {BARRIER: 50}
    find(code, "LDS").counters |= {"shared.wavefronts": 97 * WARPS}
    find(code, "STG").counters |= {SHORT: 30}
    find(code, "S2R").counters |= {MIO: 1000}
    subject = described(code, architecture)
    assert by_line(subject, LONG) == {line("transpose_load"): 70}
    assert by_line(subject, BARRIER) == {line("transpose_barrier"): 50}
    assert by_line(subject, SHORT) == {line("transpose_read"): 30}
    assert by_line(subject, MIO)[line("transpose_read")] == approx(970)
    assert subject.metrics["code.blamed"] == 1
    (load,) = (site for site in subject.sites if LONG in site.metrics)
    assert load.labels["text"].endswith(f"awaited at {line('transpose_fill')}")


@everywhere
def test_blame_is_shared_by_the_loads_that_ran(architecture):
    code = listing("either", architecture)
    find(code, "FMUL", "either_use").counters |= {LONG: 100}
    assert by_line(described(code, architecture), LONG) == {line("near"): 50, line("far"): 50}
    find(code, "LDG", "far").counters["instructions"] = WARPS / 4
    assert by_line(described(code, architecture), LONG) == {line("near"): 80, line("far"): 20}


@everywhere
def test_a_load_is_waited_for_in_the_next_trip(architecture):
    program = decoded(listing("chase", architecture), architecture)
    (load,) = (place for place, operation in enumerate(program.operations) if operation.role == "global_load")
    waiters = [place for place, each in enumerate(program.dependences) if load in indices_in(each.results)]
    assert [program.operations[place].opcode.split(".")[0] for place in waiters] == ["IMAD", "STG"]
    assert waiters[0] < load


def test_only_the_first_reader_waits():
    code = written(("LDG.E R0, [R2.64]", 1), ("LDG.E R1, [R4.64]", 1), ("FADD R6, R0, 1", 1), ("FADD R7, R0, R1", 1))
    code.instructions[3].counters |= {LONG: 9}
    assert [each.get(LONG) for each in blame(decoded(code)).counters] == [None, 9, None, None]


def test_overwriting_an_operand_waits_for_the_store_that_reads_it():
    code = written(("LDG.E R9, [R2.64]", 1), ("STG.E.128 [R2.64], R4", 1), ("MOV R7, RZ", 1))
    code.instructions[2].counters |= {LONG: 9}
    assert [each.get(LONG) for each in blame(decoded(code)).counters] == [None, 9, None]


def test_a_load_that_never_ran_is_not_blamed_and_the_sample_stays():
    code = written(("@P0 BRA 0x20", 5), ("LDG.E R0, [R2.64]", 0), ("FADD R6, R0, 1", 5))
    code.instructions[2].counters |= {LONG: 9}
    blamed = blame(decoded(code))
    assert ([each.get(LONG) for each in blamed.counters], blamed.traced) == ([None, None, 9], 0)


@everywhere
@settings(max_examples=15)
@given(st.data())
def test_samples_are_conserved_in_the_lines_and_in_the_regions(architecture, data):
    code = listing(data.draw(st.sampled_from(list(functions(architecture)))), architecture)
    places = st.integers(0, len(code.instructions) - 1)
    for place in data.draw(st.lists(places, max_size=3)):
        code.instructions[place].counters["instructions"] = 0
    sampled = Counter()
    for place, stall, count in data.draw(st.lists(st.tuples(places, st.sampled_from(STALLS), st.integers(1, 999)))):
        counters = code.instructions[place].counters
        counters[stall] = counters.get(stall, 0) + count
        sampled[stall] += count
    subject = described(code, architecture)
    for kinds in (("line", "rest"), ("region",) if regions(subject) else ("line", "rest")):
        found = {stall: sum(s.metrics.get(stall, 0) for s in subject.sites if s.kind in kinds) for stall in sampled}
        assert found == approx(dict(sampled))


@everywhere
def test_nested_loops_have_their_lines_trips_and_shares(architecture):
    code = listing("nested", architecture)
    find(code, "LDG", "inner_load").counters |= {"stall.wait": 70}
    find(code, "MUFU").counters |= {"stall.wait": 20}
    find(code, "STG").counters |= {"stall.wait": 10}
    found = regions(described(code, architecture))
    inner, outer = found[line("inner")], found[line("outer")]
    assert len(found) == 3
    assert (inner["loop.trips"], outer["loop.trips"]) == (TRIPS, TRIPS)
    assert (inner["loop.time"], outer["loop.time"], outer["region.time"]) == approx((0.7, 0.9, 0.2))
    assert found["outside the loops"]["region.time"] == approx(0.1)


@everywhere
def test_the_copies_that_unrolling_makes_of_a_loop_are_one_loop(architecture):
    code = listing("copied", architecture)
    loads = [each for each in code.instructions if "LDG" in each.text]
    for load in loads:
        load.counters |= {"stall.wait": 25}
    find(code, "STG").counters |= {"stall.wait": 25}
    assert len(loads) == 3
    loop = regions(described(code, architecture))[line("copied")]
    assert (loop["stall.wait"], loop["loop.time"], loop["loop.trips"]) == (75, 0.75, TRIPS)


@everywhere
def test_a_subroutine_belongs_to_the_loop_and_line_that_call_it(architecture):
    code = listing("divide", architecture)
    find(code, "RET").counters |= {"stall.wait": 5}
    subject = described(code, architecture)
    assert regions(subject)[line("divide_loop")]["region.time"] == 1
    assert by_line(subject, "stall.wait") == {line("divide"): 5}
    assert subject.metrics["ops.division"] > 0


def test_a_loop_that_is_skipped_by_most_warps_counts_the_trips_of_those_that_enter():
    code = written(("@P0 BRA 0x40", 100), ("FADD R0, R0, 1", 60), ("@P1 BRA 0x10", 60), ("EXIT", 10), ("EXIT", 90))
    assert decoded(code).loops[1].trips == 6


def test_a_loop_that_tests_at_its_top_makes_as_many_trips_as_its_body():
    code = written(("MOV R0, RZ", 1), ("@P0 BRA 0x40", 5), ("FADD R0, R0, 1", 4), ("BRA 0x10", 4), ("EXIT", 1))
    assert decoded(code).loops[2].trips == 4


def test_a_loop_that_is_left_by_a_call_before_its_jump_back_keeps_its_last_trip():
    code = written(("NOP", 1), ("FADD R0, R0, 1", 4), ("@P0 CALL.REL.NOINC 0x40", 4), ("BRA 0x10", 3), ("EXIT", 1))
    assert [loop and loop.trips for loop in decoded(code).loops] == [None, 4, 4, 4, None]


def test_without_lines_an_instruction_that_stands_out_keeps_its_own_address():
    code = written(*[("BAR.SYNC 0x0", 1), ("NOP", 1)] * 20)
    for place in range(1, 40, 2):
        code.instructions[place].counters |= {BARRIER: {7: 50, 11: 3}.get(place, 1)}
    sites = {
        site.name: (site.metrics[BARRIER], site.labels["text"])
        for site in described(code).sites
        if BARRIER in site.metrics
    }
    assert sites == {"0x60": (50, "BAR.SYNC 0x0"), "0xa0": (21, "19 x BAR.SYNC")}


def test_a_jump_back_that_closes_no_loop_is_none():
    code = written(("@P0 BRA 0x30", 10), ("FADD R0, R0, 1", 10), ("EXIT", 10), ("FMUL R0, R0, R0", 2), ("BRA 0x10", 2))
    assert not any(decoded(code).loops)


def test_a_loop_through_a_switch_is_found():
    code = written(
        ("S2R R0, SR_TID.X", 1), ("BRX R2 -0x20", 9), ("FADD R0, R0, 1", 9), ("@P0 BRA 0x10", 9), ("EXIT", 1)
    )
    assert decoded(code).loops[2].trips == 9


@everywhere
def test_a_line_in_a_header_is_followed_to_its_caller(architecture):
    subject = described(listing("inlined", architecture), architecture)
    assert {line("ldg"), line("wrapper"), line("half")} <= by_line(subject, "ops.global_load").keys()
    # A function of the user's with work of its own is where the change is made.
    assert list(by_line(subject, "ops.special")) == [line("helper_exp")]
    assert {site.name.partition(":")[0] for site in subject.sites} == {"kernels.cu", "helpers.cuh"}
    tensor = described(listing("tensor", architecture), architecture)
    assert line("fragment") in by_line(tensor, "ops.global_load")
    assert list(by_line(tensor, "ops.matrix")) == [line("multiply")]


@everywhere
def test_what_a_kernel_does_already_is_recognised(architecture):
    def uses(kernel):
        facts = described(listing(kernel, architecture), architecture).metrics
        names = ("matrix", "shuffle", "wide_global", "shared_load", "async_copy")
        return {name for name in names if facts[f"ops.{name}"]}

    assert uses("nested") == set()
    assert uses("wide") == {"shuffle", "wide_global"}
    assert uses("tensor") - {"shuffle"} == {"matrix"}
    assert uses("copy_then_work") == ({"shared_load", "async_copy"} if architecture >= 80 else {"shared_load"})


@everywhere
def test_pipelining_is_work_while_the_next_tile_is_in_flight(architecture):
    def pipelined(kernel):
        return described(listing(kernel, architecture), architecture).metrics["code.pipelined"]

    assert (pipelined("copy_then_work"), pipelined("nested"), pipelined("load_while_working")) == (0, 0, 1)
    # Before 8.0, the copy is a plain load and store.
    assert pipelined("copy_while_working") == (architecture >= 80)


@pytest.mark.parametrize("architecture", [86, 90, 120])
def test_a_wait_for_copies_is_blamed_on_the_copy(architecture):
    code = listing("copy_then_work", architecture)
    after(code, find(code, "DEPBAR")).counters |= {LONG: 40}
    subject = described(code, architecture)
    assert (by_line(subject, LONG), subject.metrics["blamed.copies"]) == ({line("copy"): 40}, 1)


@with_mbarriers
def test_an_idle_producer_is_told_from_a_starved_consumer(architecture):
    code = listing("specialised", architecture)
    for mark, samples in (("producer_wait", 30), ("consumer_wait", 10)):
        wait = find(code, "SYNCS.PHASECHK", mark)
        branch = next(each for each in code.instructions if each.address > wait.address and " BRA " in each.text)
        branch.counters |= {LONG: samples}
    subject = described(code, architecture)
    assert by_line(subject, "blamed.idle") == {line("producer_wait"): 0.75}
    assert by_line(subject, "blamed.copies") == {line("consumer_wait"): 0.25}
    assert (subject.metrics["blamed.loads"], subject.metrics["code.pipelined"]) == (0, 1)
    assert regions(subject).keys() == {line("producer"), line("consumer"), "outside the loops"}


def test_a_wait_for_a_warpgroup_product_is_no_barrier():
    code = written(
        ("BAR.SYNC 0x0", 1), ("HGMMA.64x128x16.F32 R24, gdesc[UR4], R24", 1), ("WARPGROUP.DEPBAR.LE gsb0, 0x0", 1)
    )
    code.instructions[1].counters |= {BARRIER: 1}
    code.instructions[2].counters |= {BARRIER: 3}
    assert described(code, 90).metrics["blamed.products"] == 0.75


def test_a_kernel_that_is_installed_among_libraries_keeps_its_lines():
    code = written(("LDG.E R0, [R2.64]", 1), ("MUFU.EX2 R0, R0", 1))
    kernel = Frame("/env/site-packages/mine/kernel.cu", 7)
    code.instructions[0].frames = [Frame("/usr/local/cuda/include/sm_32_intrinsics.hpp", 134), kernel]
    code.instructions[1].frames = [Frame("/home/me/math.cuh", 3), kernel._replace(line=8)]
    assert by_line(described(code), "instructions") == {"kernel.cu:7": 1, "kernel.cu:8": 1}


def test_an_opcode_counts_only_from_its_architecture_on():
    assert [Opcodes(CATALOGUE, each).role_of("LDGSTS.E.128") for each in (75, 80, None)] == [
        "other",
        *["async_copy"] * 2,
    ]


def test_a_kernel_past_the_limit_keeps_its_samples_untraced(monkeypatch):
    monkeypatch.setattr("stalltree.readers.nvidia.sass.decoded_kernel.MAX_TRACED", 5)
    code = listing("transpose", 86)
    find(code, "STS").counters |= {LONG: 70}
    subject = described(code)
    assert (by_line(subject, LONG), subject.metrics["code.traced"]) == ({line("transpose_fill"): 70}, 0)


@given(st.lists(st.text("@!PRU01.,[]x;+ BAELDGS", max_size=20), min_size=1, max_size=8))
def test_any_text_keeps_its_samples(texts):
    code = Listing([Instruction(16 * n, text, {"instructions": 1, LONG: 2}) for n, text in enumerate(texts)], 0)
    assert sum(each.get(LONG, 0) for each in blame(decoded(code)).counters) == approx(2 * len(texts))


def test_float_comparisons_count_as_comparisons():
    code = written(("FSETP.GT.AND P0, PT, R1, R2, PT", 1), ("FADD R1, R1, R2", 2), ("EXIT", 1))
    assert described(code).metrics["ops.compare"] == 0.25


def test_idle_lanes_and_excess_accesses():
    code = written(("LDG.E.U16 R0, [R2.64]", 10), ("LDS R1, [R4]", 10), ("STL [R1], R0", 10), ("@P0 EXIT", 10))
    code.instructions[0].counters |= {"threads.executed": 200, "gmem.sectors": 90, "gmem.sectors_ideal": 20, LONG: 4}
    code.instructions[1].counters |= {"shared.wavefronts": 40, "shared.wavefronts_ideal": 10}
    code.instructions[3].counters |= {"threads.executed": 1}
    subject = described(code)
    assert by_line(subject, "lanes.idle") == {"0x0": 10 * 32 - 200}
    assert by_line(subject, "gmem.sectors_excess") == {"0x0": 90 - 20}
    assert by_line(subject, "shared.wavefronts_excess") == {"0x10": 40 - 10}
    facts = ("listed.local", "listed.scattered", "blamed.scattered", "ops.local", "code.size")
    assert [subject.metrics[name] for name in facts] == [1, 1, 1, 10 / 40, 4]
    assert subject.labels["listed.scattered_opcode"] == "LDG.E.U16"


@pytest.mark.parametrize(("runs", "trips"), [(14, None), (15, 1.5)])
def test_a_loop_makes_at_least_one_and_a_half_trips(runs, trips):
    loop = decoded(written(("NOP", 10), ("FADD R0, R0, 1", runs), ("@P0 BRA 0x10", runs), ("EXIT", 10))).loops[1]
    assert (loop and loop.trips) == trips


@pytest.mark.parametrize(("first", "reach"), [("STS [R0], R1", 0.6), ("LDGSTS.E [R0], [R2.64]", 1)])
def test_a_region_reaches_as_far_as_the_stalls_that_it_causes(first, reach):
    code = written(("NOP", 1), (first, 4), ("@P0 BRA 0x10", 4), ("EXIT", 1))
    code.instructions[2].counters |= {"stall.wait": 20}
    code.instructions[3].counters |= {"stall.wait": 40, MIO: 40}
    found = regions(described(code))
    assert (found["0x10"]["region.time"], found["0x10"]["region.reach"]) == (20 / 100, reach)
    assert found["outside the loops"]["region.reach"] == 80 / 100


def test_the_twelve_largest_lines_are_sites_and_the_others_are_summed():
    code = written(*(("NOP", runs) for runs in range(1, 16)))
    for number, instruction in enumerate(code.instructions, 1):
        instruction.frames = [Frame("k.cu", number)]
    subject = described(code)
    assert by_line(subject, "instructions") == {f"k.cu:{number}": number for number in range(4, 16)}
    assert [site.metrics["instructions"] for site in subject.sites if site.kind == "rest"] == [1 + 2 + 3]


LIBRARY_FILES = r"""
    /opt/cuda/include/a.h /opt/cuda-12.4/include/a.h C:\CUDA\v12.4\include\a.h /o/targets/x86_64/include/a.h
    /o/bin/../include/a.h /o/include/cuda/a /o/include/crt/a.h /o/include/cuda_fp16.hpp /o/include/sm_32_a.hpp
    /o/include/cooperative_groups.h /o/hpc_sdk/a.h /usr/include/a.h /usr/lib/a.h /o/cub/a.cuh /o/thrust/a.h
    /o/cute/a.hpp /o/include/cutlass/a.h /o/triton/language/a.py /o/site-packages/a.py /o/dist-packages/a.py
    /o/.julia/packages/a.jl /o/share/julia/a.jl int.jl
"""


@pytest.mark.parametrize("path", [*LIBRARY_FILES.split(), "/o/include/a.cuh", "/o/cuda/a.cu", "/o/a.jl", r"C:\o\a.jl"])
def test_a_librarys_line_is_counted_to_the_users_line_before_it(path):
    code = written(("NOP", 3), ("NOP", 1))
    code.instructions[0].frames, code.instructions[1].frames = [Frame("/me/k.cu", 1)], [Frame(path, 2)]
    assert described(code).metrics["code.without_caller"] == (1 / 4 if path in LIBRARY_FILES.split() else 0)


def test_a_wait_for_the_last_register_of_a_multicast_load_goes_to_that_load():
    code = written(("LDGMC.E.F32ADD.BF16x8.RN.STRONG.SYS R8, [RZ.U32+UR6]", 1), ("FADD R1, R11, R2", 1), ("EXIT", 1))
    code.instructions[1].counters[LONG] = 50
    counters, traced, _ = blame(decoded(code, 90))
    assert ([each.get(LONG, 0) for each in counters], traced) == ([50, 0, 0], 1)


@pytest.mark.parametrize(("counted", "is_told"), [(1020, True), (1021, False)])
def test_a_binary_is_taken_for_the_one_that_ran_within_two_percent(counted, is_told):
    """20 of 1,020 instructions are 1.96%, and 21 of 1,021 are 2.06%."""
    code = Listing([Instruction(0, "", {"instructions": 1000})], 0, opcode_counts={"FADD.FTZ": counted})
    candidates = [Function({0: "FMUL R0, R0, R0"}), Function({0: "@P0 FADD R0, R0, R0"})]
    assert _function_that_ran(code, candidates) is (candidates[1] if is_told else None)


@pytest.mark.parametrize(("lines", "site"), [(2, "k.cu:9"), (3, "w.cuh:1")])
def test_a_function_of_two_lines_in_another_file_is_a_wrapper(lines, site):
    code = written(*[("NOP", 1)] * lines)
    for number, instruction in enumerate(code.instructions, 1):
        instruction.frames = [Frame("w.cuh", number), Frame("k.cu", 9)]
    assert site in by_line(described(code), "instructions")
