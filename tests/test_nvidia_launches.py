"""Which of ncu's launches are alike, and what else its logs and pages can hold."""

import re

import pytest
from pytest import approx

from helpers import HERE, analyze, as_csv, causes, figures, first, launches, nodes, said
from stalltree import InputError

HEADER = ["ID", "Kernel Name", "CC", "Metric Name", "Metric Unit", "Metric Value"]
DRAM = "dram__throughput.avg.pct_of_peak_sustained_elapsed"


def report(*launches, name="k"):
    """Each launch is its nanoseconds and its other counters."""
    rows = [HEADER]
    for id, (ns, counters) in enumerate(launches):
        rows.append([id, name, "9.0", "gpu__time_duration.sum", "ns", ns])
        rows += [[id, name, "9.0", counter, "", value] for counter, value in counters.items()]
    return as_csv(rows)


def timed(path):
    return [(subject.count, subject.total_ns) for subject in HERE.read(path).subjects]


def test_a_long_launch_does_not_hide_among_short_namesakes(write):
    answer = analyze(write("a", report((3000, {DRAM: 2}), (3500, {DRAM: 2}), (6_000_000, {DRAM: 93}))))
    finding = answer.summary.findings[0]
    assert (finding.rule, finding.subject_ids) == ("nvidia.dram_roof", ["2"])
    assert [node.value for node in answer.summary.tree.children] == approx([6e6 / 6006500, 6500 / 6006500])


@pytest.mark.parametrize("times", [[2000, 9000], [100_000, 110_000, 290_000]], ids=["start-up", "a cold cache"])
def test_noise_does_not_part_launches(times, write):
    assert timed(write("a", report(*((ns, {}) for ns in times)))) == [(len(times), sum(times))]


def test_a_range_of_times_gives_few_subjects(write):
    groups = timed(write("a", report(*((ns * 20_000, {}) for ns in range(1, 501)))))
    assert (len(groups), sum(count for count, _ in groups)) == (8, 500)


@pytest.mark.parametrize("counter", ["launch__registers_per_thread", "launch__shared_mem_per_block_dynamic"])
def test_an_autotuners_builds_stay_apart(counter, write):
    path = write("a", report((500, {counter: 96}), (600, {counter: 128}), (700, {counter: 96})))
    assert timed(path) == [(2, 1200), (1, 600)]


@pytest.mark.parametrize(
    "form", [lambda name: report((500, {}), name=name), lambda name: launches({"Kernel Name": name})]
)
def test_a_cell_can_hold_a_line_end(form, write):
    assert HERE.read(write("a", form("first\nsecond"))) == HERE.read(write("b", form("first second")))


def test_a_quote_in_the_programs_output_swallows_no_launch(write):
    header, *rows = report((500, {}), (600, {})).splitlines(keepends=True)
    assert timed(write("a", "".join([header, '3,4,"open\n', *rows, '5" long\n']))) == [(2, 1100)]


def test_a_last_value_that_may_be_cut_short(write):
    unquoted = report((500, {DRAM: 93})).replace('"', "")
    assert f"may be cut short: {DRAM} = 9." in said(analyze(write("a", unquoted[:-2])), "corrupt")
    assert not analyze(write("a", unquoted)).notices


def test_ncus_warnings_are_passed_on(write):
    warning = "==WARNING== Data collection happened without fixed GPU frequencies.\n"
    answer = analyze(write("a", warning * 2 + report((500, {}))))
    assert said(answer, "profiler_warning") == "ncu warned: Data collection happened without fixed GPU frequencies."
    assert not any(notice.loses_time for notice in answer.notices)


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        ("Profiling is not supported on device 1.", "This GPU is not supported by this ncu"),
        ("Profiling failed because a driver resource was unavailable.", "dcgmi profile --pause"),
        ("Cuda driver is not compatible with Nsight Compute.", "Update the driver"),
        ("Something new.", r"Something new; No kernels were profiled\.$"),
        ("", "Check the kernel's name"),
    ],
)
def test_the_remedy_is_that_of_the_cause(error, remedy, write):
    log = (f"==ERROR== {error}\n" if error else "") + "==WARNING== No kernels were profiled.\n"
    with pytest.raises(InputError, match=remedy):
        analyze(write("a", log))


def table(*rows):
    ruler = f"    {'-' * 24} {'-' * 14} {'-' * 12}\n"
    return ruler + "".join(f"    {name:24} {unit:>14} {value:>12}\n" for name, unit, value in rows) + ruler


TITLE = "  k (8, 1, 1)x(64, 1, 1), Context 1, Stream 7, Device 0, CC 8.6\n    Section: Speed Of Light\n"


def test_a_rules_own_table_holds_no_counters(write):
    timing, sizes = table(("Duration", "ms", 2.5)), "    Section: Launch\n" + table(("Waves Per SM", "", 0.5))
    details = "\n    OPT   The grid is small.\n\n" + table(("launch__grid_size", "8.000000", "8 < 84"))
    assert HERE.read(write("a", TITLE + timing + details + sizes)) == HERE.read(write("b", TITLE + timing + sizes))


def test_the_labels_of_2020(write):
    loads = {"SOL FB": 94, "SOL L2": 40, "SOL TEX": 30, "SM [%]": 9}
    path = write("a", TITLE + table(("Duration", "usecond", 300), *((name, "%", n) for name, n in loads.items())))
    metrics = HERE.read(path).subjects[0].metrics
    assert [metrics[name] for name in ("dram.busy", "l2.busy", "l1.busy_active", "sm.busy")] == [0.94, 0.4, 0.3, 0.09]
    assert causes(first(path)) == ["at_roof"]


@pytest.mark.parametrize("column", ["# Samples", "Warp Stall Sampling (All Samples)", "smsp__pcsamp_sample_count"])
def test_a_source_page_without_stall_columns_still_gives_its_lines(column, write):
    page = write("page", f"```\n#,Source,{column}\n,k.cu\n4,int i;,10\n5,out[i] = in[i];,30\n```\n")
    diagnosis = first(write("a", report((10**6, {DRAM: 93}))), source=page)
    assert [(site.name, site.share) for site in nodes(diagnosis.tree)["samples"].sites] == [
        ("k.cu:5", 0.75),
        ("k.cu:4", 0.25),
    ]
    assert (causes(diagnosis), "no stall columns" in said(diagnosis, "no_stall_columns")) == (["at_roof"], True)


def test_conflicts_are_shared_among_matrix_loads_too(write):
    counters = {"smsp__sass_inst_executed_op_shared_ld.sum": 10, "smsp__inst_executed_op_ldsm.sum": 40}
    counters |= {"smsp__sass_inst_executed_op_shared_st.sum": 5, "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum": 400}
    counters |= {f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{op}.sum": 150 for op in ("ld", "st")}
    assert figures(first(write("a", report((10**6, counters)))))["shared.conflicts_per_load"] == 3


@pytest.mark.parametrize(("name", "value"), [("pct_of_peak_sustained_active", 25), ("per_cycle_active", 0.25)])
def test_a_few_chosen_metrics_give_the_root_and_the_occupancy(name, value, write):
    counters = {f"smsp__issue_active.avg.{name}": value, "sm__warps_active.avg.pct_of_peak_sustained_active": 12.5}
    diagnosis = first(write("a", report((10**6, counters))))
    assert (diagnosis.tree.value, figures(diagnosis)["warps.achieved"]) == (0.75, 8)


@pytest.mark.parametrize(("cells", "counts"), [(18, [2]), (17, [1])])
def test_a_wide_row_needs_nine_tenths_of_its_cells(cells, counts, write):
    header = ["ID", "Kernel Name", "gpu__time_duration.sum [ns]", *(f"other_{n}" for n in range(17))]
    request = HERE.read(write("a.csv", as_csv([header, [0, "k", *[5] * (cells - 2)], [1, "k", *[5] * 18]])))
    assert ([subject.count for subject in request.subjects], bool(said(request, "corrupt"))) == (counts, cells == 17)


def test_the_sizes_beside_a_launchs_name(write):
    header = ["ID", "Kernel Name", "Block Size", "Grid Size", "CC", "gpu__time_duration.sum [ns]"]
    facts = (
        HERE.read(write("a.csv", as_csv([header, [0, "k", "(32, 4, 2)", "(7, 5, 3)", "8.6", 9]]))).subjects[0].metrics
    )
    assert [facts[f"launch.block{side}"] for side in ("", "_x", "_y")] == [32 * 4 * 2, 32, 4]
    assert [facts[f"launch.grid{side}"] for side in ("", "_x", "_y")] == [7 * 5 * 3, 7, 5]
    assert (facts["cc.major"], facts["cc.minor"]) == (8, 6)


# The details page's labels: the fact, the label, its unit, and what 50 of that unit are in the fact's unit.
LABELS = """
    clock|SM Frequency|Mhz|50e6   dram.clock|DRAM Frequency|Ghz|50e9   dram.clock|Memory Frequency|Ghz|50e9
    cycles|Elapsed Cycles|cycle|50   sm.cycles|SM Active Cycles|cycle|50   device.sms|# SMs|SM|50
    launch.waves|Waves Per SM||50   launch.registers|Registers Per Thread|register/thread|50
    launch.shared_static|Static Shared Memory Per Block|Kbyte/block|50e3
    launch.shared_dynamic|Dynamic Shared Memory Per Block|byte/block|50
    launch.shared_driver|Driver Shared Memory Per Block|byte/block|50
    limit.registers|Block Limit Registers|block|50   limit.shared|Block Limit Shared Mem|block|50
    limit.warps|Block Limit Warps|block|50   limit.blocks|Block Limit SM|block|50
    limit.barriers|Block Limit Barriers|block|50   warps.theoretical|Theoretical Active Warps per SM|warp|50
    warps.achieved|Achieved Active Warps Per SM|warp|50   occupancy.reported|Achieved Occupancy|%|0.5
    ipc|Executed Ipc Active|inst/cycle|50   ipc.issued|Issued Ipc Active|inst/cycle|50
    issue.active|One or More Eligible|%|0.5   issue.per_cycle|Issued Warp Per Scheduler||50
    instructions|Executed Instructions|inst|50   threads.live|Avg. Not Predicated Off Threads Per Warp||50
    branches.uniform|Branch Efficiency|%|0.5   sm.busy|Compute (SM) Throughput|%|0.5
    issue.reported|SM: Issue Active|%|0.5   pipe.alu|SM: Pipe Alu Cycles Active|%|0.5
    pipe.fma|SM: Pipe Fma Cycles Active|%|0.5   pipe.fp64|SM: Pipe Fp64 Cycles Active|%|0.5
    pipe.xu|SM: Inst Executed Pipe Xu|%|0.5   pipe.lsu|SM: Inst Executed Pipe Lsu|%|0.5
    pipe.tensor|SM: Pipe Tensor Cycles Active|%|0.5   dram.busy|DRAM Throughput|%|0.5
    l2.busy|L2 Cache Throughput|%|0.5   l1.busy_active|L1/TEX Cache Throughput|%|0.5
    l1.data_busy|L1: Data Pipe Lsu Wavefronts|%|0.5   memory.busy|Memory Throughput|%|0.5
    l1.hit_rate|L1/TEX Hit Rate|%|0.5   l2.hit_rate|L2 Hit Rate|%|0.5   l2.compression|L2 Compression Success Rate|%|0.5
"""


def test_the_labels_of_the_details_page(write):
    rows = [entry.split("|") for entry in re.split(r"\s{2,}", LABELS.strip())]
    table = [[id, f"k{id}", "9.0", label, unit, 50] for id, (_, label, unit, _) in enumerate(rows)]
    subjects = HERE.read(write("a.csv", as_csv([HEADER, *table]))).subjects
    found = [(fact, subject.metrics.get(fact)) for subject, (fact, *_) in zip(subjects, rows, strict=True)]
    assert found == [(fact, float(value)) for fact, _, _, value in rows]
