"""What each format's rows become: names, times, sizes and owners, on cases that are worked out by hand."""

import json

import pytest

import trace_writers as writers
from helpers import EXAMPLES, as_csv, facts
from stalltree.readers.program.events import NONE, Range, Trace
from stalltree.readers.program.formats import chrome, nsys_csv, rocprof_csv, rocprof_json, sqlite, xplane
from stalltree.readers.program.formats.lost_times import without_lost_times
from stalltree.readers.program.formats.nvtx import add_marked_range
from stalltree.readers.program.formats.processes import Stream, by_process
from stalltree.readers.program.formats.shared_devices import Card, Certainty, ProcessTrace, one_trace_per_device
from stalltree.readers.stream import opened
from trace_reading import vocabulary
from trace_writers import PROCESS, THREAD, field

WORK = "start end globalPid deviceId streamId correlationId"


@pytest.fixture
def load(write):
    def traces(format, content, name="a"):
        with opened(write(name, content)) as stream:
            return format.load(stream, vocabulary())

    return traces


def work_of(trace, *columns):
    """Returns these columns of each kernel or copy, with names and devices as text."""
    keys = {"name": list(trace.names), "op": list(trace.names), "device": list(trace.devices)}
    return [tuple(keys[each][row[each]] if each in keys else row[each] for each in columns) for row in trace.work]


# Nsight Systems


def export(**tables):
    return writers.database({"StringIds": ("id value", [(0, "k")]), **tables})


@pytest.mark.parametrize(
    ("kinds", "name"),
    [
        ((1, 0, 2), "HtoD (Pageable -> Device)"),
        ((2, 2, 1), "DtoH (Device -> Pinned)"),
        ((3, 1, 3), "HtoD (Pinned -> Array)"),
        ((4, 3, 0), "DtoH (Array -> Pageable)"),
        ((8, 5, 4), "DtoD (Device -> Managed)"),
        ((9, 6, 7), "HtoH (Managed -> Unknown)"),
        ((10, 2, 2), "PtoP (Device -> Device)"),
        ((11, 0, 2), "HtoD (Managed)"),
        ((12, 2, 0), "DtoH (Managed)"),
        ((13, 2, 2), "DtoD (Managed)"),
    ],
)
def test_cuptis_kinds_of_copy_and_of_memory(kinds, name, load):
    copies = (f"{WORK} bytes copyKind srcKind dstKind", [(5, 9, PROCESS, 1, 7, 3, 64, *kinds)])
    (trace,) = load(sqlite, export(CUPTI_ACTIVITY_KIND_MEMCPY=copies))
    assert work_of(trace, "name", "device", "size") == [(f"Memcpy {name}", "GPU 1", 64)]


@pytest.mark.parametrize(
    ("type", "name"),
    [
        (2, "Driver Compiler"),
        (6, "Runtime Triggered Module Loading"),
        (7, "Lazy Function Loading"),
        (8, "Command Buffer Full"),
        (1, "k"),
    ],
)
def test_an_exports_grid_and_overhead(type, name, load):
    kernels = (f"{WORK} demangledName gridX gridY gridZ", [(5, 9, PROCESS, 0, 7, 3, 0, 2, 3, 5)])
    overhead = ("start end globalTid nameId overheadType", [(1, 2, THREAD, 0, type)])
    (trace,) = load(sqlite, export(CUPTI_ACTIVITY_KIND_KERNEL=kernels, PROFILER_OVERHEAD=overhead))
    assert work_of(trace, "size") == [(2 * 3 * 5,)]
    assert trace.ranges[["name", "type"]].tolist() == [(trace.names[name], Range.OVERHEAD)]


def gpu_trace(time="ns", size="B", grid=("", "", ""), name="k"):
    header = [f"Start ({time})", f"Duration ({time})", "CorrId", "GrdX", "GrdY", "GrdZ", f"Bytes ({size})"]
    return as_csv([[*header, "Device", "Name"], [2, 3, 1, *grid, "1.5", "A100 (0)", name]])


@pytest.mark.parametrize(
    ("unit", "ns"),
    [("ns", 1), ("us", 1000), ("\u03bcs", 1000), ("\u00b5s", 1000), ("ms", 10**6), ("s", 10**9), ("sec", 10**9)],
)
def test_the_units_of_time_in_a_table(unit, ns, load):
    (trace,) = load(nsys_csv, gpu_trace(time=unit, grid=(2, 3, 5)))
    assert work_of(trace, "start", "end", "size") == [(2 * ns, (2 + 3) * ns, 2 * 3 * 5)]


@pytest.mark.parametrize(
    ("unit", "size"),
    [
        ("kB", 1500),
        ("MB", 1_500_000),
        ("GB", 1_500_000_000),
        ("KiB", 1536),
        ("MiB", 1536 * 1024),
        ("GiB", 1536 * 1024 * 1024),
    ],
)
def test_the_units_of_size_in_a_table(unit, size, load):
    assert work_of(*load(nsys_csv, gpu_trace(size=unit)), "size") == [(size,)]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("[CUDA memcpy Host-to-Array]", "Memcpy HtoD"),
        ("[CUDA memcpy DtoH]", "Memcpy DtoH"),
        ("[CUDA memcpy Peer-to-Peer]", "Memcpy PtoP"),
        ("[CUDA memcpy Unknown]", "Memcpy DtoD"),
        ("[CUDA memcpy Unified Host-to-Device]", "Memcpy HtoD (Managed)"),
        ("[CUDA Unified Memory memcpy DtoH]", "Memcpy DtoH (Managed)"),
        ("[CUDA memset]", "Memset"),
    ],
)
def test_the_copies_in_a_table(written, name, load):
    assert work_of(*load(nsys_csv, gpu_trace(name=written)), "name") == [(name,)]


@pytest.mark.parametrize(
    ("text", "name", "type", "is_doubtful"),
    [
        ("forward", "forward", Range.ANNOTATION, False),
        ("aten::mm", "aten::mm", Range.OP, False),
        ("MmBackward0, seq = 4", "MmBackward0", Range.OP, False),
        ("forward, op_id = 4", "forward", Range.OP, True),
        ("forward, sizes = []", "forward", Range.OP, True),
    ],
)
def test_who_marked_a_range(text, name, type, is_doubtful):
    add_marked_range(trace := Trace(), 1, 2, text, "thread")
    assert (list(trace.names), trace.ranges["type"], bool(trace.doubtful_ops)) == ([name], type, is_doubtful)


# rocprofv3. A grid of 130 x 8 x 3 threads in workgroups of 64 x 4 x 1 is 3 x 2 x 3 = 18 workgroups.

GRID, WORKGROUP = (130, 8, 3), (64, 4, 1)
# From device 1 to device 2: the name, and the device whose time the copy takes.
DIRECTIONS = [
    ("HOST_TO_DEVICE", "HtoD", 2),
    ("DEVICE_TO_HOST", "DtoH", 1),
    ("HOST_TO_HOST", "HtoH", 2),
    ("DEVICE_TO_DEVICE", "DtoD", 2),
]
each_direction = pytest.mark.parametrize(("direction", "name", "device"), DIRECTIONS)


@each_direction
def test_rocprofs_database(direction, name, device, load):
    sides = "grid_x grid_y grid_z workgroup_x workgroup_y workgroup_z"
    copy = (10, 12, f"MEMORY_COPY_{direction}", 1, 2, 64)
    tables = {
        "rocpd_string": ("id", []),
        "kernels": (f"start end name agent_type_index {sides}", [(5, 9, "k", 0, *GRID, *WORKGROUP)]),
        "memory_copies": ("start end name src_agent_type_index dst_agent_type_index size", [copy]),
    }
    (trace,) = load(sqlite, writers.database(tables))
    assert work_of(trace, "name", "device", "size") == [("k", "GPU 0", 18), (f"Memcpy {name}", f"GPU {device}", 64)]


@each_direction
def test_rocprofs_tables(direction, name, device, load, write):
    times, sides = "Start_Timestamp,End_Timestamp", [f"{a}_Size_{b}" for a in ("Grid", "Workgroup") for b in "XYZ"]
    copies = f"{times},Direction,Source_Agent_Id,Destination_Agent_Id,Bytes\n10,12,{direction},Agent 1,Agent 2,64\n"
    write("1_memory_copy_trace.csv", copies)
    kernels = as_csv([[*times.split(","), "Kernel_Name", "Agent_Id", *sides], [5, 9, "k", 0, *GRID, *WORKGROUP]])
    (trace,) = load(rocprof_csv, kernels, "1_kernel_trace.csv")
    assert work_of(trace, "name", "device", "size") == [("k", "agent 0", 18), (f"Memcpy {name}", f"agent {device}", 64)]


@each_direction
def test_rocprofs_json(direction, name, device, load):
    grid, workgroup = (dict(zip("xyz", sides, strict=True)) for sides in (GRID, WORKGROUP))
    dispatch = {"agent_id": {}, "queue_id": {}, "kernel_id": 0, "grid_size": grid, "workgroup_size": workgroup}
    copy = {"src_agent_id": {"handle": 1}, "dst_agent_id": {"handle": 2}, "bytes": 64}
    lists = {
        "buffer_records": [{"operations": [direction]}],
        "kernel_symbols": [{"kernel_id": 0, "kernel_name": "k"}],
        "kernel_dispatch": [{"start_timestamp": 5, "end_timestamp": 9, "dispatch_info": dispatch}],
        "memory_copy": [{"start_timestamp": 10, "end_timestamp": 12, **copy}],
    }
    (trace,) = load(rocprof_json, json.dumps(lists))
    assert work_of(trace, "name", "device", "size") == [("k", "agent 0", 18), (f"Memcpy {name}", f"agent {device}", 64)]


# PyTorch


def span(category, name, ts, dur, pid=0, **arguments):
    return {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": 7, "ts": ts, "dur": dur, "args": arguments}


@pytest.mark.parametrize(
    ("call", "blocks"),
    [("hipLaunchKernel", 130 * 8 * 3), ("hipExtModuleLaunchKernel", 18), ("hipHccModuleLaunchKernel", 18)],
)
def test_a_kernels_launch_tells_what_its_grid_counts(call, blocks, load):
    kernel = span("kernel", "k", 100.25, 2.0016, correlation=1, grid=GRID, block=WORKGROUP)
    events = [kernel, span("cuda_runtime", call, 90, 1, pid=5, correlation=1)]
    (trace,) = load(chrome, json.dumps({"baseTimeNanoseconds": 2 * 10**18, "traceEvents": events}))
    # Times count from the first event's whole microsecond, and 2001.6 ns round up.
    assert work_of(trace, "start", "end", "size") == [(250, 250 + 2002, blocks)]


@pytest.mark.parametrize(("base", "recorded_at"), [(10**18, 10**18 + 100_000), (10**18 - 100_000, None)])
def test_only_a_clock_that_counts_from_1970_dates_a_trace(base, recorded_at, load):
    header = {"baseTimeNanoseconds": base, "distributedInfo": {"rank": 3, "world_size": 8}}
    (trace,) = load(chrome, json.dumps(header | {"traceEvents": [span("kernel", "k", 100, 1)]}))
    assert (trace.rank, trace.ranks, trace.recorded_at) == (3, 8, recorded_at)


@pytest.mark.parametrize(
    ("pids", "ranks"),
    [
        (["Rank 5", "rank=2", "rank:7", "rank_11", "rank-3"], [5, 2, 7, 11, 3]),
        (["[TP04]", "[TP02-EP0]"], [4, 2]),
        # Tensor parallelism counts fastest, then the pipeline, then data parallelism.
        (["[TP0-DP1-PP0]", "[TP0-DP0-PP1]", "[TP1-DP0-PP0]", "[TP0-DP0-PP0]"], [3, 2, 1, 0]),
    ],
)
def test_the_ranks_in_a_merged_files_pids(pids, ranks, load):
    events = [span("kernel", "k", 100, 1, pid=pid, device=device) for device, pid in enumerate(pids)]
    (trace,) = load(chrome, json.dumps(events))
    assert list(trace.device_ranks.values()) == ranks


# XLA


@pytest.mark.parametrize(("offset", "duration", "times"), [(499, 1000, (7, 8)), (500, 999, (8, 8)), (0, 2500, (7, 10))])
def test_picoseconds_round_to_the_nearest_nanosecond(offset, duration, times, load):
    events = field(4, field(1, 1) + field(2, offset) + field(3, duration)) + field(4, field(1, 2))
    line = field(2, "Stream #1") + field(3, 7) + events
    names = field(1, 1) + field(2, field(2, "long name") + field(4, "shown"))
    (trace,) = load(xplane, field(1, field(2, "/device:GPU:0") + field(3, line) + field(4, names)))
    assert (work_of(trace, "name", "start", "end"), trace.dropped) == ([("shown", *times)], 1)


def test_the_planes_before_a_cut_are_read_wherever_the_cut_is(load):
    planes = {f"/device:GPU:{number}": {"Stream #1": [("k", 2000, 3000, {})]} for number in range(2)}
    content = writers.encoded_planes(planes)
    size = (len(content) - len(field(4, "a-secret-host"))) // 2
    for cut in range(size, len(content) + 1):
        (trace,) = load(xplane, content[:cut])
        assert (len(trace.work), trace.is_cut_off) == (cut // size, cut not in (size, 2 * size, len(content)))


@pytest.mark.parametrize(
    ("name", "stats", "work"),
    [
        ("k", {"kernel_details": "regs:8 grid:2,3,5 block:64,1,1"}, ("k", 2 * 3 * 5)),
        (
            "MemcpyH2D",
            {"memcpy_details": "kind_src:pinned kind_dst:device size:64"},
            ("MemcpyH2D (Pinned -> Device)", 64),
        ),
        ("MemcpyD2H", {"memcpy_details": "kind_src:device kind_dst:pinned"}, ("MemcpyD2H (Device -> Pinned)", NONE)),
    ],
)
def test_the_sizes_of_xlas_work_on_a_gpu(name, stats, work, load):
    (trace,) = load(xplane, writers.encoded_planes({"/device:GPU:0": {"Stream #1": [(name, 2000, 3000, stats)]}}))
    assert work_of(trace, "name", "size") == [work]


@pytest.mark.parametrize(
    ("op", "stats", "names"),
    [
        *((f"{enclosing}.1", {}, []) for enclosing in ("while", "call", "conditional")),
        ("%copy-start.1 = f32[8]{0:S(5)} copy-start()", {}, ["copy-start.1 [host copy]"]),
        ("%copy-done.1 = f32[8]{0:S(5)} copy-done()", {}, ["copy-done.1 [host copy]"]),
        ("%copy-done.1 = f32[8]{0:S(1)} copy-done()", {}, ["copy-done.1 [copy-done]"]),
        ("all-gather.1", {"hlo_category": "async-start"}, ["all-gather.1 [async collective]"]),
        ("fusion.1", {"hlo_category": "megacore fusion"}, ["fusion.1 [megacore fusion]"]),
    ],
)
def test_the_category_of_a_tpus_op(op, stats, names, load):
    (trace,) = load(xplane, writers.encoded_planes({"/device:TPU:0": {"XLA Ops": [(op, 2000, 3000, stats)]}}))
    assert work_of(trace, "name") == [(name,) for name in names]


# Lost times


@pytest.mark.parametrize(
    ("launched", "next_kernel", "is_lost"),
    [
        (10**6, (50, 60), False),  # Clocks can disagree by a millisecond.
        (10**6 + 1, (50, 60), True),
        (None, (10**10 - 1, 10**11), False),  # Within ten seconds, the clock may start with the recording.
        (None, (10**10, 10**11), True),
        (None, (5, 10), False),
        (None, (5, 9), True),  # It would enclose another kernel of its stream.
    ],
)
def test_when_a_start_at_0_is_lost(launched, next_kernel, is_lost):
    trace = Trace()
    trace.add_work(0, 10, "k", "GPU 0", 7, link=1)
    trace.add_work(*next_kernel, "k", "GPU 0", 7)
    trace.add_work(10**11, 10**12, "k", "GPU 0", 7)
    if launched:
        trace.add_call(launched, launched + 1, "cudaLaunchKernel", "thread", link=1)
    assert without_lost_times(trace).dropped == is_lost


# Several processes


def process(*work, certainty=Certainty.NAME_ONLY):
    trace = Trace()
    for start, end, name, device in work:
        trace.add_work(start, end, name, device, 7)
    return ProcessTrace(trace, dict.fromkeys(trace.devices, Card(certainty)))


@pytest.mark.parametrize(
    ("start", "name", "certainty", "cards"),
    [
        (1090, "k", Certainty.NAME_ONLY, 1),  # The overlap is 10 ns, a tenth of the shorter kernel.
        (1089, "k", Certainty.NAME_ONLY, 2),
        (1000, "k", Certainty.LIKELY, 1),
        *((2000, name, Certainty.LIKELY, 2) for name in ("ncclDevKernel", "rcclKernel", "mscclKernel")),
        (2000, "ncclDevKernel", Certainty.PROVEN, 1),
    ],
)
def test_when_two_processes_share_a_card(start, name, certainty, cards):
    both = [process((*times, name, "GPU 0"), certainty=certainty) for times in ((1000, 1100), (start, start + 900))]
    assert len(one_trace_per_device(both)) == cards


def test_the_less_certain_process_decides_whether_a_card_is_shared():
    both = [process((1000, 1100, "k", "GPU 0"), certainty=each) for each in (Certainty.NAME_ONLY, Certainty.PROVEN)]
    assert len(one_trace_per_device(both)) == 2


@pytest.mark.parametrize(
    ("length", "name", "is_stray"),
    [(50, "k", True), (51, "k", False), *((900, name, True) for name in ("Memcpy", "Memset", "__amd_rocclr_fill"))],
)
def test_up_to_a_twentieth_of_a_processes_kernels_is_stray_work(length, name, is_stray):
    visitor = process((1000, 2000, "k", "GPU 1"), (1000, 1000 + length, name, "GPU 0"))
    assert visitor.main_devices == (["GPU 1"] if is_stray else ["GPU 1", "GPU 0"])


def test_the_busiest_process_on_a_card_comes_first():
    (trace,) = one_trace_per_device([process((10, 20, "k", "GPU 0")), process((30, 50, "k", "GPU 0"))])
    assert trace.sharers == [1, 0]


def test_launches_with_one_id_share_a_graphs_kernels_in_the_files_order():
    trace = Trace()
    for pid in "ab":
        trace.add_call(1, 2, "cudaGraphLaunch", (pid, 1), link=9)
    for start in (10, 20, 30, 40):
        trace.add_work(start, start + 1, "k", "GPU 0", Stream("GPU 0", 7), link=9)
    parts = by_process(trace, vocabulary())
    assert {pid: part.work["start"].tolist() for pid, part in parts.items()} == {"a": [10, 20], "b": [30, 40]}


@pytest.mark.parametrize("respelt", [float, str])
def test_a_copys_size_is_read_however_its_number_is_spelt(respelt, write):
    original = EXAMPLES / "training.json"
    trace = json.loads(original.read_text())
    for arguments in (event["args"] for event in trace["traceEvents"] if "bytes" in event.get("args", ())):
        arguments["bytes"] = respelt(arguments["bytes"])
    assert (
        facts(write("a.json", json.dumps(trace)))["transfers.to_device"] == facts(original)["transfers.to_device"] > 0
    )
