"""tt-perf-report's CSV, and the files that lie beside a profile."""

import random
import re

import pytest
from pytest import approx

from helpers import HERE, analyze, as_csv, nodes, said
from stalltree import InputError

OLDEST = (
    "ID,Total %,Bound,OP Code,Device Time,Op-to-Op Gap,Cores,DRAM,DRAM %,FLOPs,FLOPs %,Math Fidelity,Output Datatype,"
    "Input 0 Datatype,Input 1 Datatype,DRAM Sharded,Input 0 Memory,Inner Dim Block Size,Output Subblock H,"
    "Output Subblock W"
)
NEWEST = [*OLDEST.replace("OP Code", "OP Code,Device").split(","), "Global Call Count", "Available Cores", "Advice"]
# 2 x 64 x 1,000 x 500 FLOPs and 4 MB in 20 us.
MATMUL = {"OP Code": "MatmulDeviceOperation 64 x 1000 x 500", "Device Time": 20.0, "FLOPs": 3.2, "DRAM": 200.0}
MATMUL |= {"Cores": 16, "Math Fidelity": "HiFi2 BF16 x BF16 => BF16", "DRAM %": 200 / 2.88, "Op-to-Op Gap": 1.25}


def report(*rows):
    plain = {"OP Code": "UnaryDeviceOperation", "Device": 0, "Input 1 Datatype": "nan", "Total %": 0.5}
    filled = [plain | {"ID": n, "Global Call Count": 1024.0 * n} | row for n, row in enumerate(rows, 2)]
    return [NEWEST, *([row.get(name, "") for name in NEWEST] for row in filled)]


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ",")])
def test_a_reports_times_and_rates_are_read(delimiter, mark, write):
    rows = [[str(cell).replace(".", mark) for cell in row] for row in report({"Device Time": 5.125}, MATMUL)]
    run, product, other = HERE.read(write("a", as_csv(rows, delimiter))).subjects
    assert (run.duration_ns, run.metrics["time.gaps"], other.duration_ns) == (25_125, 1_250, 5_125)
    assert (product.name, product.labels["fidelity"]) == ("Matmul 64x1000 @ 1000x500", "HiFi2")
    assert (product.metrics["flops"], product.metrics["dram.bytes"]) == approx((64e6, 4e6))


@pytest.mark.parametrize(
    ("peak", "cores", "chip"),
    [
        (288, 16, "wormhole_n150"),
        (512, 16, "blackhole_p150"),
        (448, 110, "blackhole_p100"),
        (288, 110, "blackhole_p150"),
    ],
)
def test_the_chip_is_that_of_the_reports_peak_unless_it_has_too_few_cores(peak, cores, chip, write):
    op = analyze(write("a", as_csv(report(MATMUL | {"DRAM %": 20_000 / peak, "Cores": cores})))).diagnoses[1]
    assert op.hardware == chip


def test_the_oldest_report_with_its_unquoted_commas_and_unmarked_signposts(write):
    lines = [
        OLDEST,
        "2,None,,start,None,None,None,None,None,None,None,,nan,nan,nan,False,None,None,None,None",
        "3,None,HOST,(torch) cat,None,None,None,None,None,None,None,,nan,nan,nan,False,None,None,None,None",
        "4,100.0,,Add,7.5,None,8,None,None,None,None,BF16, BF16 => BFP8,BFLOAT8_B,BFLOAT16,BFLOAT16,False,"
        "DEV_0_L1_INTERLEAVED,None,None,None\n",
    ]
    run, op = HERE.read(write("a", "\n".join(lines)), start="start").subjects
    assert (run.duration_ns, run.metrics["host.ops"], "time.host" in run.metrics) == (7_500, 1, False)
    assert (op.id, op.labels["out.dtype"], op.labels["in0.memory"]) == ("4", "BFLOAT8_B", "L1_INTERLEAVED")


def test_a_report_says_what_it_lacks(write):
    answer = analyze(write("a", as_csv([row[:10] + row[11:] for row in report(MATMUL)])))
    assert all(text in said(answer, "missing_facts") for text in ("tt-perf-report's CSV", "no column FLOPs,"))
    assert "compute" not in nodes(answer.diagnoses[1].tree)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("merged", [True, False])
def test_each_replay_counts_once_whether_or_not_the_report_merged_its_devices(seed, merged, write):
    chance = random.Random(seed)
    rows, total, replays, devices = [], 0, chance.randint(1, 4), range(chance.randint(2, 4))
    for number in [*range(1, 13)] * replays:
        times = {device: chance.randint(1_000, 90_000) for device in devices}
        total += max(times.values())
        for device in [max(times, key=times.get)] if merged else times:
            rows.append(
                {"Device": device, "Global Call Count": 1024 * number + device, "Device Time": times[device] / 1000}
            )
    header, *lines = report(*rows)
    run = HERE.read(write("a", as_csv([header, *chance.sample(lines, len(lines))]))).subjects[0]
    assert (run.duration_ns, run.metrics["ops"]) == (approx(total), 12 * replays)


def test_a_report_lists_each_device_although_its_ops_run_unequally_often(write):
    rows = [{"Device": n, "Global Call Count": 1024 * op + n, "Device Time": 1 + n} for op in (1, 2, 2) for n in (0, 1)]
    assert HERE.read(write("a", as_csv(report(*rows)))).subjects[0].duration_ns == 3 * 2000


@pytest.mark.parametrize(
    ("header", "named"),
    [
        ("ARCH: blackhole, CHIP_FREQ[MHz]: 1350, Max Compute Cores: 110", "profile_log_device.csv"),
        ("PCIe slot, core_x, core_y, RISC processor type, timer_id", "profile_log_device.csv"),
        ("GLOBAL CALL COUNT,METAL TRACE ID,DEVICE ID,DEVICE KERNEL DURATION [ns]", "cpp_device_perf_report.csv"),
        ("name,src_file,src_line,zone_name,zone_text,ns_since_start,exec_time_ns", "tracy_ops_times.csv"),
        ("MessageName;total_ns", "tracy_ops_data.csv"),
        ("device id,core_x, core_y,device,host_tracy,host_real", "sync_device_info.csv"),
        ("Total % [%],Op Code,Device Time Sum [μs],Op Count", "stacked summary"),
        ("%,OP Code Joined,Device_Time_Sum_us,Ops_Count", "stacked summary"),
        (f"ID  Total %  Bound  OP Code{' ' * 40}Device  Device Time", "printed table"),
    ],
)
def test_a_side_file_is_named_with_the_file_to_give(header, named, write):
    with pytest.raises(InputError, match=f"{re.escape(named)}.*ops_perf_results"):
        HERE.read(write("a", f"{header}\n1,2,3\n"))


def test_an_ops_csv_whose_columns_were_moved_is_no_side_file(write):
    path = write("a", "GLOBAL CALL COUNT,OP CODE,DEVICE KERNEL DURATION [ns]\n1024,Add,70\n")
    assert HERE.read(path).subjects[0].duration_ns == 70


def test_a_total_and_a_fence_under_a_report_are_no_ops(write):
    total = ["Total" if name == "ID" else 20.0 if name == "Device Time" else "" for name in NEWEST]
    request = HERE.read(write("a", as_csv([*report(MATMUL), total]) + "```\n"))
    assert (request.subjects[0].duration_ns, said(request, "skipped").endswith(": line 3.")) == (20_000, True)


def test_a_run_summary_may_quote_its_numbers_and_lack_a_reading(write):
    text = '{"device_info": {"temp": "N/A", "power": "95"}, "op_timeline": [{"name": "a", "duration_us": "2.5"}]}'
    request = HERE.read(write("a", text))
    run = request.subjects[0]
    assert (run.duration_ns, run.metrics["power"], "temperature" in run.metrics) == (2_500, 95, False)
    assert "device_info.temp" in said(request, "missing_facts")
