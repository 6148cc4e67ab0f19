"""Files that hold several processes: merged ranks, and processes that share a device."""

import json

import pytest

import trace_writers as writers
from helpers import HERE, analyze, as_csv
from simulated import GEMM, LOADER, MS, NCCL, US, Event, Program, job, kineto, kineto_events

KERNEL = 5 * MS - 5 * US
WORK = "start end globalPid deviceId streamId correlationId"


def working(lasts, loader=0):
    def step(program):
        program.busy(loader, LOADER if loader else "")
        program.launch(GEMM, lasts)

    return step


def ranks():
    return job(working(2 * MS, loader=9 * MS), working(2 * MS, loader=100 * US))


def merged(programs, moved, *, by_time=False):
    events = [moved(event, program.rank) for program in programs for event in kineto_events(program)]
    return kineto(programs[0], sorted(events, key=lambda event: event["ts"]) if by_time else events)


def with_arguments(event, **arguments):
    return event | {"args": event["args"] | arguments}


def on_own_device(event, rank):
    if "device" in event["args"]:
        return with_arguments(event, device=rank) | {"pid": rank}
    return event | {"pid": 100 + rank}


LABELLED = {
    "SGLang": lambda event, rank: event | {"pid": f"[TP{rank:02}] {event['pid']}"},
    "SGLang's stages": lambda event, rank: event | {"pid": f"[TP{rank % 2:02}-PP{rank // 2:02}] {event['pid']}"},
    "a rank in the pid": lambda event, rank: event | {"pid": f"rank{rank}_{event['pid']}"},
    "a rank in the arguments": lambda event, rank: with_arguments(event, rank=rank),
}
UNLABELLED = {
    "own devices": on_own_device,
    "moved pids": lambda event, rank: event | {"pid": event["pid"] + 1000 * rank},
    "all on device 0": lambda event, rank: event | {"pid": event["pid"] and 100 + rank},
}


@pytest.mark.parametrize("by_time", [False, True])
@pytest.mark.parametrize("moved", LABELLED.values(), ids=LABELLED)
def test_a_merged_file_has_the_subjects_of_its_ranks_own_files(moved, by_time, write):
    programs = ranks()
    apart = HERE.read(*(write(f"job/{program.rank}.json", kineto(program)) for program in programs))
    assert HERE.read(write("merged.json", merged(programs, moved, by_time=by_time))).subjects == apart.subjects


@pytest.mark.parametrize(
    ("how", "by_time", "late"),
    [
        ("own devices", False, "GPU 2"),
        ("own devices", True, "GPU 2"),
        ("moved pids", False, "GPU 0#3"),
        ("all on device 0", False, "GPU 0#3"),
    ],
)
def test_merged_ranks_without_labels_keep_their_own_launches(how, by_time, late, write):
    programs = ranks()
    apart = analyze(*(write(f"job/{program.rank}.json", kineto(program)) for program in programs))
    answer = analyze(write("merged.json", merged(programs, UNLABELLED[how], by_time=by_time)))
    assert answer.diagnoses[0].subject.name == late
    assert answer.summary.findings[0].speedup == apart.summary.findings[0].speedup > 2


def taking_turns(first_start):
    """A process that runs one kernel in each step of 10 ms, and waits for it."""
    program = Program()
    for number in range(6):
        start, link = first_start + number * 10 * MS, 2 * number + 1
        program.events += [
            Event("annotation", "step", start - 20 * US, start + 10 * MS - 30 * US),
            Event("call", "cudaLaunchKernel", start - 10 * US, start - 4 * US, link),
            Event("kernel", GEMM, start, start + KERNEL, link),
            Event("call", "cudaStreamSynchronize", start - 2 * US, start + KERNEL + 3 * US, link + 1),
        ]
    return program


def nsys(programs, devices=None, **more):
    names = sorted({event.name for program in programs for event in program.events})
    rows = {"kernel": [], "HtoD": [], "call": [], "annotation": []}
    for number, program in enumerate(programs):
        process = (1 << 48) + (100 + number << 24)
        for e in program.events:
            device = 0 if e.kind == "HtoD" or not devices else devices[number]
            owner = (process, device, 7) if e.kind in ("kernel", "HtoD") else (process + 1,)
            rows.get(e.kind, []).append((e.start, e.end, *owner, e.link, names.index(e.name)))
    tables = {
        "StringIds": ("id value", list(enumerate(names))),
        "CUPTI_ACTIVITY_KIND_KERNEL": (f"{WORK} demangledName", rows["kernel"]),
        "CUPTI_ACTIVITY_KIND_MEMSET": (f"{WORK} bytes", rows["HtoD"]),
        "CUPTI_ACTIVITY_KIND_RUNTIME": ("start end globalTid correlationId nameId", rows["call"]),
        "NVTX_EVENTS": ("start end globalTid rangeId textId", rows["annotation"]),
    }
    return {"a.sqlite": writers.database(tables | more)}


def nsys_csv(programs):
    work = [["Start (ns)", "Duration (ns)", "CorrId", "GrdX", "Device", "Strm", "Name"]]
    calls = [["Start (ns)", "Duration (ns)", "CorrID", "Name", "Pid", "Tid", "T-Pri"]]
    ranges = [["Start (ns)", "Duration (ns)", "Lvl", "Name", "PID", "TID", "DurNonChild (ns)"]]
    for e, pid in sorted(((e, pid) for pid, own in enumerate(programs) for e in own.events), key=lambda p: p[0].start):
        table, cells = (work, [1, "H100 (0)", 7, e.name]) if e.kind == "kernel" else (calls, [e.name, pid, pid, 0])
        (ranges if e.kind == "annotation" else table).append([e.start, e.end - e.start, e.link, *cells])
    reports = {"cuda_gpu_trace": work, "cuda_api_trace": calls, "nvtx_pushpop_trace": ranges}
    return {f"a_{name}.csv": as_csv(rows) for name, rows in reports.items()}


def chrome(programs):
    events = [e | {"pid": e["pid"] and 100 + pid} for pid, own in enumerate(programs) for e in kineto_events(own)]
    return {"a.json": kineto(Program(), events)}


def rocprof_json(programs):
    files = [json.loads(writers.rocprof_json(program)["1_results.json"]) for program in programs]
    return {"a.json": json.dumps({"rocprofiler-sdk-tool": [file["rocprofiler-sdk-tool"][0] for file in files]})}


def rocprof_csv(programs):
    times = ["Thread_Id", "Correlation_Id", "Start_Timestamp", "End_Timestamp"]
    tables = {"kernel": [["Kind", "Agent_Id", "Kernel_Name", *times]]}
    tables |= {kind: [["Domain", "Process_Id", "Function", *times]] for kind in ("call", "annotation")}
    for pid, program in enumerate(programs, 100):
        for e in program.events:
            first = ["KERNEL_DISPATCH", 1] if e.kind == "kernel" else ["API", pid]
            tables[e.kind].append([*first, writers.hip(e.name), pid, e.link, e.start, e.end])
    names = {"kernel": "kernel", "call": "hip_api", "annotation": "marker_api"}
    return {f"a_{names[kind]}_trace.csv": as_csv(rows) for kind, rows in tables.items()}


def rocpd(programs, nodes=(1, 1)):
    kernels, regions = [], []
    for pid, program in enumerate(programs):
        for e in program.events:
            row = (nodes[pid], pid, e.start, e.end, e.link, writers.hip(e.name))
            if e.kind == "kernel":
                kernels.append((*row, 0, 1))
            else:
                regions.append((*row, pid, "HIP_RUNTIME_API" if e.kind == "call" else "MARKER_CORE_API"))
    columns = "nid pid start end stack_id name"
    tables = {
        "rocpd_string": ("id", []),
        "kernels": (f"{columns} agent_type_index queue_id", kernels),
        "regions": (f"{columns} tid category", regions),
    }
    return {"a.db": writers.database(tables)}


@pytest.fixture
def run_of(write):
    def read(files, **options):
        paths = [write(name, content) for name, content in files.items()]
        return HERE.read(paths[0], **options).subjects[0]

    return read


def devices_in(run):
    return [site.name for site in run.sites if site.kind == "rank"] or [run.name]


@pytest.mark.parametrize("writer", [nsys, nsys_csv, chrome, rocprof_json, rocprof_csv, rocpd])
def test_processes_that_take_turns_are_one_busy_device_with_whole_steps(writer, run_of):
    run = run_of(writer([taking_turns(10 * MS), taking_turns(15 * MS)]))
    assert len(devices_in(run)) == 1
    assert (run.metrics["time.compute"], run.metrics["time.idle"]) == (12 * KERNEL, 11 * 5 * US)
    assert run.metrics["steady.time"] / run.metrics["steps"] == 10 * MS
    assert run.metrics["launches"] == 2 * run.metrics["steps"]


def cards(*gpus):
    return {"TARGET_INFO_CUDA_DEVICE": ("pid cudaId gpuId", [(100 + n, 0, gpu) for n, gpu in enumerate(gpus)])}


def test_the_export_tells_whether_device_0_is_one_card(run_of):
    together = [taking_turns(10 * MS), taking_turns(11 * MS)]
    assert run_of(nsys(together, **cards(3, 3))).metrics["time.compute"] == 6 * (KERNEL + MS)
    assert devices_in(run_of(nsys([taking_turns(10 * MS), taking_turns(15 * MS)], **cards(2, 3)))) == ["GPU 2", "GPU 3"]


def test_processes_that_give_one_card_different_numbers_share_it(run_of):
    mapping = {"TARGET_INFO_CUDA_DEVICE": ("pid cudaId gpuId", [(100, 0, 1), (101, 1, 1)])}
    run = run_of(nsys([taking_turns(10 * MS), taking_turns(15 * MS)], devices=(0, 1), **mapping))
    assert (devices_in(run), run.metrics["time.compute"]) == (["GPU 1"], 12 * KERNEL)


def test_ranks_that_each_see_a_device_0_stay_apart(run_of):
    assert len(devices_in(run_of(nsys(ranks())))) == 4
    assert len(devices_in(run_of(nsys([taking_turns(10 * MS), taking_turns(11 * MS)])))) == 2
    assert len(devices_in(run_of(rocpd([taking_turns(10 * MS), taking_turns(15 * MS)], nodes=(1, 2))))) == 2


def test_stray_work_on_the_first_gpu_does_not_join_the_ranks(run_of):
    programs = ranks()
    clean = run_of(nsys(programs, devices=range(4)))
    for program in programs[1:]:
        start = 11 * MS + program.rank * 10 * US
        program.events += [
            Event("call", "cudaMemsetAsync", start - 8 * US, start - 2 * US, 999),
            Event("HtoD", NCCL, start, start + US, 999),
        ]
    run = run_of(nsys(programs, devices=range(4)))
    assert devices_in(run) == ["GPU 0", "GPU 1", "GPU 2", "GPU 3"]
    assert (run.name, run.metrics["idle.loading"]) == ("GPU 2", clean.metrics["idle.loading"])
    assert run_of(nsys(programs, devices=range(4)), select="GPU 0").metrics["all.copies"] == 3 * US
