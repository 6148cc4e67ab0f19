"""Reports with instructions, from the file to the answer. NVIDIA's own reader opens the binary ones."""

import math
import re
from collections import Counter
from contextlib import closing

import pytest
from pytest import approx

from compiled import (
    ARCHITECTURES,
    HEADER,
    ROW,
    SAMPLES,
    TOTALS,
    WARPS,
    cubin,
    executed,
    find,
    functions,
    line,
    listing,
    report,
    transpose,
)
from helpers import HERE, TRANSPOSE, analyze, as_csv, first, launches, nodes, rules, said, zstd
from stalltree import InputError
from stalltree.readers.nvidia.report_subjects import subjects_from
from stalltree.readers.nvidia.report_worker import _Report
from stalltree.readers.nvidia.sass import cubins


@pytest.fixture
def in_process(monkeypatch):
    """Calls NVIDIA's reader without a child process, and reuses the disassembly of the compiled kernels."""

    def with_package(stream, path, errors, context):
        worker = _Report(str(path))
        with closing(cubins.Cubins(path)) as binaries:
            return subjects_from(lambda name, *rest: getattr(worker, name)(*rest), binaries, stream, context)

    def disassemble(binary, symbols, nvdisasm):
        known = (functions(each) for each in (86, *ARCHITECTURES) if binary == cubin(each))
        return next(known, None) or real(binary, symbols, nvdisasm)

    real = cubins.disassemble
    monkeypatch.setattr("stalltree.readers.nvidia.report._with_package", with_package)
    monkeypatch.setattr(cubins, "disassemble", disassemble)


@pytest.fixture(scope="module", params=ARCHITECTURES)
def transpose_request(request, tmp_path_factory):
    """Is read as a user's report is, by the worker and by nvdisasm."""
    (path := tmp_path_factory.mktemp("report") / "a.ncu-rep").write_bytes(transpose(request.param))
    return HERE.read(path)


def inlined(architecture):
    code = listing("inlined", architecture)
    samples = {f"{SAMPLES}long_scoreboard": {each.address: 10 for each in code.instructions if "FADD" in each.text}}
    return report("inlined", architecture, TOTALS, executed(code) | samples)


def test_a_compressed_report_is_read_as_the_plain_one(write, in_process):
    content = transpose(86)
    packed = write("run/a.ncu-repz", zstd.compress(content))
    assert HERE.read(packed) == HERE.read(packed.parent) == HERE.read(write("a.ncu-rep", content))
    # Its launch lies whole before the break.
    answer = analyze(write("b.ncu-repz", zstd.compress(content) + zstd.compress(content)[:20]))
    assert [(notice.loses_time, "only in part" in notice.message) for notice in answer.notices] == [(True, True)]


def test_a_finding_starts_with_the_line_to_change(transpose_request):
    diagnosis = HERE.diagnose(transpose_request).diagnoses[0]
    finding = diagnosis.findings[0]
    assert (finding.cause, finding.sites[0].name, finding.sites[0].text[:3]) == (
        "bank_conflicts",
        line("transpose_read"),
        "LDS",
    )
    assert nodes(diagnosis.tree)["stall.barrier"].sites[0].name == line("transpose_barrier")
    assert all(each.sites[0].name.startswith("kernels.cu:") for each in diagnosis.findings)
    assert "Triton" not in finding.message
    assert not diagnosis.notices


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_nvdisasm_follows_a_header_to_its_caller(architecture, write, in_process):
    subject = HERE.read(write("a.ncu-rep", inlined(architecture))).subjects[0]
    loads = {site.name for site in subject.sites if "ops.global_load" in site.metrics}
    assert {line("ldg"), line("wrapper")} <= loads
    assert subject.metrics["code.without_caller"] == 0


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_nvdisasm_and_the_reports_own_reader_give_the_same_facts(architecture, write, monkeypatch, in_process):
    code = listing("divide", architecture)
    samples = {f"{SAMPLES}long_scoreboard": {each.address: 1 for each in code.instructions}}
    path = write("a.ncu-rep", report("divide", architecture, TOTALS, executed(code) | samples))
    from_binary = HERE.read(path).subjects[0]
    monkeypatch.setattr(cubins, "find_nvdisasm", lambda: None)
    assert any(site.kind == "region" for site in from_binary.sites)
    assert HERE.read(path).subjects[0] == from_binary


def test_the_facts_do_not_depend_on_guessing_the_symbols(write, monkeypatch, in_process):
    path = write("a.ncu-rep", inlined(86))
    with closing(cubins.Cubins(path)) as binaries:
        assert "inlined" in set(binaries.guess_symbols())
    guessed = HERE.read(path)
    monkeypatch.setattr(cubins.Cubins, "guess_symbols", lambda _: ["transpose", "absent"])
    assert HERE.read(path) == guessed


def test_of_two_binaries_with_one_kernel_name_the_one_that_ran_is_read(write, in_process):
    code, opcodes = listing("tensor", 86), Counter()
    for each in code.instructions:
        opcodes[re.match(r"(@\S+ )?(\w+)", each.text)[2]] += int(each.executed)
    counters = executed(code) | {"sass__inst_executed_per_opcode": opcodes}
    alone, beside = (
        HERE.read(write("a.ncu-rep", report("tensor", 86, TOTALS, counters, namesake=other))).subjects[0]
        for other in (None, cubin(75))
    )
    assert (beside, beside.metrics["code.without_caller"]) == (alone, 0)


def test_without_nvdisasm_a_guessed_line_says_so(write, monkeypatch):
    path = write("a.ncu-rep", report("tensor", 86, TOTALS, executed(listing("tensor", 86))))
    monkeypatch.setattr(cubins, "find_nvdisasm", lambda: None)
    assert "pip install nvidia-cuda-nvdisasm" in said(analyze(path), "missing_tool")
    texts = [site.labels["text"] for site in HERE.read(path).subjects[0].sites]
    assert any("of mma.hpp" in text and "called near here" in text for text in texts)


def test_advice_on_the_launch_is_at_the_line_that_defines_the_kernel(write, in_process):
    code = listing("transpose", 86)
    small = TOTALS | {"launch__grid_size": 4}
    findings = first(write("a.ncu-rep", report("transpose", 86, small, executed(code)))).findings
    assert next(each for each in findings if each.rule == "nvidia.small_grid").sites[0].name == line("transpose")


def test_a_finding_names_its_loop_and_gains_no_more_than_the_loops_time(write, in_process):
    code = listing("nested", 86)
    load = find(code, "LDG", "inner_load").address
    counters = executed(code) | {
        f"{SAMPLES}wait": {load: 10, find(code, "STG").address: 90},
        "derived__memory_l1_wavefronts_shared_excessive": {load: 1},
    }
    diagnosis = first(write("a.ncu-rep", report("nested", 86, TOTALS, counters)))
    finding = next(each for each in diagnosis.findings if each.cause == "bank_conflicts")
    assert f"in the loop at {line('inner')}, which makes 8 trips and takes 10% of the time" in finding.message
    assert (finding.speedup, finding.speedup_high) == approx((1 / 0.9, 1 / 0.9))
    assert sum(child.value for child in nodes(diagnosis.tree)["loops"].children) == approx(1)


def test_without_lines_the_sites_are_addresses_and_a_notice_asks_for_them(write, in_process):
    diagnosis = first(write("a.ncu-rep", transpose(86, line_info=False)))
    assert diagnosis.findings[0].sites[0].name == hex(find(listing("transpose", 86), "LDS").address)
    assert [(notice.code, "-lineinfo" in notice.message) for notice in diagnosis.notices] == [("no_lines", True)]


@pytest.mark.parametrize("totals", [TOTALS, {"gpu__time_duration.sum": 1e6}], ids=["all totals", "few totals"])
def test_a_report_of_totals_gets_one_notice_with_the_options(totals, write, in_process):
    answer = analyze(write("a.ncu-rep", report("transpose", 86, totals, {})))
    (notice,) = (*answer.notices, *answer.diagnoses[0].notices)
    assert "ncu --set full --import-source yes" in notice.message


def test_a_report_that_is_cut_off_is_refused_or_read_up_to_the_cut(write):
    whole = transpose(86)
    with pytest.raises(InputError, match="cut off"):
        analyze(write("a.ncu-rep", whole[:-100]))
    blocks = whole[10:]
    answer = analyze(write("b.ncu-rep", whole + blocks[:-100]))
    assert (answer.diagnoses[0].subject.count, said(answer, "corrupt")) == (1, "The report is cut off after 1 launch.")


@pytest.mark.parametrize(
    ("module", "reason"),
    [("import os\nprint('noise')\nos.kill(os.getpid(), 9)", "signal 9"), ("1 / 0", "division by zero")],
)
def test_a_failure_of_nvidias_reader_is_only_an_error(module, reason, write, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(write("ncu_report.py", module).parent))
    with pytest.raises(InputError, match=f"ncu-report could not read it: .*{reason}"):
        analyze(write("a.ncu-rep", b"NVR\0\0\0"))


def test_a_launch_that_failed_is_not_diagnosed(write, in_process):
    failed = {name: value if name.startswith(("launch", "device")) else math.nan for name, value in TOTALS.items()}
    diagnosis = first(write("a.ncu-rep", report("transpose", 86, failed | {"launch__grid_size": 4}, {})))
    assert (diagnosis.verdict, rules(diagnosis)) == ("The launch failed.", ["nvidia.failed_launch"])
    assert not (diagnosis.notices or diagnosis.plan or diagnosis.tree.children)


def test_a_failed_launch_among_others_is_named(write):
    measured = {name: "nan" for name in HEADER if "__" in name and not name.startswith(("launch", "device"))}
    answer = analyze(write("a.csv", launches({}, measured | {"Kernel Name": "b"})))
    assert said(answer, "failed_launch").endswith("ID 1.")
    assert [(each.cause, each.minor) for each in answer.summary.findings if each.subject_ids == ["1"]] == [
        ("failed_launch", False)
    ]


def page(code, text=None, launches=1):
    """Returns the source page that `--print-source cuda,sass` writes, with the innermost lines only."""
    header = ["Line No", "Source", "Address", "Source", "Instructions Executed", "Address Space", "Access Operation"]
    rows = [["File Path", "kernels.cu"], ["Function Name", ROW[2]], [*header, "stall_long_sb"]]
    for each in code.instructions:
        access = ["Global", "Load"] if "LDG" in each.text else ["-", "-"]
        counts = [int(each.executed), *access, each.counters.get("stall.long_scoreboard", 0)]
        rows.append([each.frames[0].line, "code();", "-", "-", *counts])
        rows.append(["", "", hex(each.address), text or each.text, *counts])
    return as_csv(rows * launches)


def waiting_transpose():
    code = listing("transpose", 86)
    find(code, "STS").counters |= {"stall.long_scoreboard": 70}
    return code


def test_each_instance_of_a_template_gets_its_own_page_however_it_is_spelt(write):
    header = ["Line No", "Source", "Instructions Executed", "stall_long_sb"]
    rows, cells = [], []
    for number, spelling in ((1, "k<1>()"), (2, "k<(int)2>()"), (3, "k<(int)3>()")):
        rows += [["File Path", "k.cu"], ["Function Name", spelling], header, [number, "x = y;", 1000 * number, 9]]
        cells.append({"Kernel Name": f"k<{number}>()", "smsp__inst_executed.sum": 1000 * number})
    subjects = HERE.read(write("a.csv", launches(*cells)), source=write("s.csv", as_csv(rows))).subjects
    assert {each.name: each.sites[0].name for each in subjects} == {f"k<{n}>()": f"k.cu:{n}" for n in (1, 2, 3)}


@pytest.mark.parametrize("times", [1, 2])
def test_a_source_page_with_instructions_is_traced_too(times, write):
    path = write("s.csv", page(waiting_transpose(), launches=times))
    sites = nodes(first(TRANSPOSE, source=path).tree)["stall.long_scoreboard"].sites
    assert [(site.name, site.share) for site in sites] == [(line("transpose_load"), 1)]
    assert HERE.read(path).subjects[0].metrics["stall.long_scoreboard"] == 70


def test_a_kernel_gets_the_page_of_its_own_launch(write):
    small, large = listing("transpose", 86), waiting_transpose()
    for instruction in large.instructions:
        instruction.counters["instructions"] = TOTALS["smsp__inst_executed.sum"] // len(large.instructions)
    both = (page(small) + page(large)).replace("transpose(", "space::transpose(")
    subject = HERE.read(TRANSPOSE, source=write("s.csv", both)).subjects[0]
    assert sum(site.metrics.get("stall.long_scoreboard", 0) for site in subject.sites) == 70


def test_unreadable_instructions_keep_their_samples_and_lines(write):
    path = write("s.csv", page(waiting_transpose(), text="???"))
    diagnosis = first(TRANSPOSE, source=path)
    assert [site.name for site in nodes(diagnosis.tree)["stall.long_scoreboard"].sites] == [line("transpose_fill")]
    assert "as ???. Stalls could not be traced" in said(diagnosis, "untraced")
    sites = HERE.read(TRANSPOSE, source=path).subjects[0].sites
    assert [site.name for site in sites if "ops.global_load" in site.metrics] == [line("transpose_load")]


def test_a_line_has_its_instructions_and_no_sample_is_lost(transpose_request):
    code = {each.site: each for each in transpose_request.subjects[0].code}
    assert sum(each.share for each in code.values()) == approx(1)
    (barrier,) = code[line("transpose_barrier")].instructions
    assert (barrier.text[:3], barrier.executed, barrier.share, barrier.waiting) == ("BAR", WARPS, approx(0.1), 0)
    assert sum(each.waiting for own in code.values() for each in own.instructions if "S2R" in each.text) == approx(0.9)
    diagnosis = HERE.diagnose(transpose_request).diagnoses[0]
    named = {site.name for each in (*diagnosis.findings, *nodes(diagnosis.tree).values()) for site in each.sites}
    assert {each.site for each in diagnosis.code} == named & code.keys() != code.keys()
