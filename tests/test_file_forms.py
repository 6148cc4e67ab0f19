"""Tables that stop with no line end, the tables beside a trace, and unusual forms of Zstandard and SQLite."""

import csv
import sqlite3
from contextlib import closing

import pytest

import trace_writers as writers
from helpers import HERE, TRANSPOSE, as_csv, zstd
from simulated import GEMM, MS, training

PROGRAM = training(loader=5 * MS, copy=MS, kernels=2)


def unquoted(text):
    return as_csv(csv.reader(text.splitlines()), quoting=csv.QUOTE_MINIMAL)


def losses(request):
    return [notice.message for notice in request.notices if notice.code == "corrupt" and notice.loses_time]


def kernels(*names):
    rows = [f"{n * MS},1000,{n},1,A100 (0),7,{name}\n" for n, name in enumerate(names, 1)]
    return "Start (ns),Duration (ns),CorrId,GrdX,Device,Strm,Name\n" + "".join(rows)


@pytest.mark.parametrize("last", ["stencil(dou", "stencil", "[CUDA memcpy Host", "triton_po", "", '"scale<a, b'])
def test_a_row_that_is_cut_in_its_name_is_no_new_kernel(last, write):
    names = "stencil(double*)", "stencil(double*)"
    request = HERE.read(write("a.csv", kernels(*names, last).removesuffix("\n")))
    assert losses(request) == ["a.csv has no line end after its last row, which looks cut off and is left out."]
    assert request.subjects == HERE.read(write("b.csv", kernels(*names))).subjects


@pytest.mark.parametrize("last", ["triton_poi_0", "other(int)", "[CUDA memset]", '"a, b"'])
def test_a_whole_table_needs_no_last_line_end(last, write):
    table = kernels("triton_poi_0", "stencil(double*)", last)
    assert HERE.read(write("a.csv", table.removesuffix("\n"))) == HERE.read(write("b.csv", table))


def test_a_side_table_that_is_cut_in_a_timestamp(write):
    files = {name: unquoted(text) for name, text in writers.rocprof_csv(PROGRAM).items()}
    whole = HERE.read([write(name, text) for name, text in files.items()][0])  # noqa: RUF015
    folder = write("1_hip_api_trace.csv", files["1_hip_api_trace.csv"][:-1]).parent
    assert HERE.read(folder) == whole
    write("1_hip_api_trace.csv", files["1_hip_api_trace.csv"][:-3])
    assert [message.partition(" ")[0] for message in losses(HERE.read(folder))] == ["1_hip_api_trace.csv"]


@pytest.mark.parametrize(
    "table",
    [
        "OP CODE,DEVICE KERNEL DURATION [ns]\nAdd,52000\nMul,71000\n",
        "Dispatch_ID,Kernel_Name,SQ_WAVES\n0,a,52000\n1,b,71000\n",
        "ID,Kernel Name,gpu__time_duration.sum\n,,ns\n0,a,52000\n1,b,71000\n",
    ],
    ids=["Tenstorrent", "AMD", "ncu"],
)
def test_a_number_that_may_lack_digits_is_lost_time(table, write):
    (message,) = losses(HERE.read(write("a.csv", table[:-3])))
    assert message.endswith("= 710.")


@pytest.mark.parametrize(
    "table",
    [
        "Dispatch_ID,Kernel_Name,SQ_WAVES\n0,a,52.000000\n1,b,7100.000000\n",
        "Dispatch_ID,Kernel_Name,SQ_WAVES,Start_Timestamp,End_Timestamp\n0,a,52,481052000100,481052009000\n",
    ],
)
def test_a_number_with_all_its_digits_is_whole(table, write):
    assert HERE.read(write("a.csv", table[:-1])) == HERE.read(write("b.csv", table))


@pytest.mark.parametrize("options", ["_nvtx-name", ":nvtx-name:base", "_mangled"])
def test_a_reports_options_in_its_name_do_not_hide_the_other_tables(options, write):
    files = writers.nsys_csv(PROGRAM)
    plain = [write(f"plain/{name}", text) for name, text in files.items()]
    paths = [write(f"run/{name.replace('gpu_trace', f'gpu_trace{options}')}", text) for name, text in files.items()]
    request = HERE.read(paths[0])
    assert request.subjects[0].metrics["idle.loading"] == pytest.approx(5 * MS, rel=0.02)
    assert request == HERE.read(paths[0].parent) == HERE.read(plain[0])


@pytest.mark.parametrize("prefix", ["step/", "train/nccl (1)/"])
@pytest.mark.parametrize("kernel", ["solve(float *, int)", "void apply<operator/>(int)"])
def test_the_range_that_nvtx_name_puts_before_a_kernel_is_no_part_of_its_name(prefix, kernel, write):
    name, table = next(iter(writers.nsys_csv(PROGRAM).items()))
    prefixed, plain = (
        write(f"{n}/{name}", table.replace(GEMM, text)) for n, text in enumerate((prefix + kernel, kernel))
    )
    assert HERE.read(prefixed) == HERE.read(plain)
    assert kernel in [site.name for op in HERE.read(prefixed).subjects for site in op.sites]


def test_a_named_side_table_of_another_run_is_noted(write):
    kernel_table, calls, _ = writers.nsys_csv(PROGRAM).values()
    request = HERE.read(write("a_cuda_gpu_trace.csv", kernel_table), write("b_cuda_api_trace.csv", calls))
    assert [notice.message[:17] for notice in request.notices] == ["Not read: 1 table"]


@pytest.mark.parametrize("cell", ["10.000 MB", "10MB", "10000 kB", "10000000 B"])
def test_a_unit_in_a_cell_is_applied(cell, write):
    table = writers.nsys_csv(PROGRAM)["a_cuda_gpu_trace.csv"]
    typed = table.replace('"10.000"', f'"{cell}"')
    assert typed != table
    assert HERE.read(write("a.csv", typed)).subjects[0].metrics["transfers.to_device"] == 6 * 10**7


def test_zstandard_that_starts_with_a_skippable_frame(write):
    frame = b"\x50\x2a\x4d\x18" + (4).to_bytes(4, "little") + b"size"
    assert HERE.read(write("a", frame + zstd.compress(TRANSPOSE.read_bytes()))) == HERE.read(TRANSPOSE)


@pytest.mark.parametrize("pack", [bytes, zstd.compress], ids=["plain", "Zstandard"])
def test_the_content_tells_the_compression_and_the_suffix_does_not(pack, write):
    assert HERE.read(write("a.csv.gz", pack(TRANSPOSE.read_bytes()))) == HERE.read(TRANSPOSE)


def test_zstandard_with_a_long_window(write):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    packed = packer.compress(TRANSPOSE.read_bytes()) + packer.flush()
    assert HERE.read(write("a", packed)) == HERE.read(TRANSPOSE)


def test_rows_in_a_write_ahead_log_are_read_and_the_users_files_stay_as_they_are(write):
    live = write("live/a.sqlite", writers.nsys_sqlite(PROGRAM)["report.sqlite"])
    with closing(sqlite3.connect(live, isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = start + 1000")
        files = {name: (live.parent / name).read_bytes() for name in ("a.sqlite", "a.sqlite-wal")}
    copy, _ = (write(f"left/{name}", content) for name, content in files.items())
    request = HERE.read(copy)
    assert request.subjects[0].metrics["time.compute"] == 12 * 1000
    assert request == HERE.read(live)
    assert {path.name: path.read_bytes() for path in copy.parent.iterdir()} == files
