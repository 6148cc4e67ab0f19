"""Reads the traces of whole programs.

`formats/` decodes each profiler's file into the same events, `timeline/` measures and replays one device, and the
modules here read a job's files in parallel, compare its ranks and make the subjects. `jobs.read` is the entry point.
"""

from stalltree.readers.signatures import (
    SQLITE_START,
    BytePattern,
    FilesInFolder,
    FirstBytes,
    FirstWords,
    Format,
    Option,
)

OP_KIND = "program.op"

START = Option("start", "--start is for a trace with named ranges")
END = Option("end", "--end is for a trace with named ranges")
SCHEDULER = Option("scheduler", "--scheduler is for traces")

_FORMATS = f"{__name__}.formats"
NSYS_REPORT = f"{_FORMATS}.nsys_report:load"
DATABASE = f"{_FORMATS}.sqlite:load"
ROCPROF_KERNELS = f"{_FORMATS}.rocprof_csv:load"
# A table of calls, copies or ranges, which is read with the table of kernels beside it.
SIDE_TABLE = f"{_FORMATS}.side_tables:refuse"
# `nsys stats` adds the options of a report such as cuda_gpu_trace:nvtx-name:base to its file's name.
REPORT_OPTIONS = r"(?:[_:](?:nvtx-name|base|mangled))+"
TRACE_FILES = FilesInFolder(
    (
        ".xplane.pb",
        ".sqlite",
        ".nsys-rep",
        ".qdrep",
        "_cuda_gpu_trace.csv",
        "_kernel_trace.csv",
        "_results.json",
        "_results.db",
        ".trace.json",
        ".json",
    ),
    shown=("trace",),
    copies=("perfetto_trace",),
    options=rf"{REPORT_OPTIONS}(?=\.csv$)",
)

FORMATS = [
    Format(
        "a trace of PyTorch, Nsight Systems, JAX or rocprofv3",
        [
            FirstBytes(SQLITE_START, DATABASE, proofs=(b"rocpd_", b"StringIds")),
            FirstBytes(b"NVIDIA Tegra Profiler Report", NSYS_REPORT),
            BytePattern(rb"\n.{1,16}\x12.(/host:|/device:|#Chip|Task Environment)", f"{_FORMATS}.xplane:load"),
            FirstWords(('"rocprofiler-sdk-tool"',), f"{_FORMATS}.rocprof_json:load"),
            FirstWords(('"traceevents"',), f"{_FORMATS}.chrome:load"),
            FirstWords(('"schemaversion"', '"distributedinfo"'), f"{_FORMATS}.chrome:load"),
            FirstWords(('"schemaversion"', '"deviceproperties"'), f"{_FORMATS}.chrome:load"),
            FirstWords(('"ph"', '"pid"'), f"{_FORMATS}.chrome:load"),
            FirstWords(("start (", "corrid", "grdx", "strm"), f"{_FORMATS}.nsys_csv:load"),
            FirstWords(("kernel_dispatch", "kernel_name", "start_timestamp"), ROCPROF_KERNELS),
            FirstWords(('"kind","agent_id"', "kernel_name"), ROCPROF_KERNELS),
            FirstWords(("start (", "corrid", "t-pri"), SIDE_TABLE),
            FirstWords(("start (", "durnonchild"), SIDE_TABLE),
            FirstWords(("domain", "function", "correlation_id", "start_timestamp"), SIDE_TABLE),
            FirstWords(("destination_agent_id", "start_timestamp"), SIDE_TABLE),
            TRACE_FILES,
        ],
        options=[START, END, SCHEDULER],
        rank=0,
        together=f"{__name__}.jobs:read",
        # PyTorch's handler for TensorBoard writes HOST_PID.TIME.pt.trace.json, and XLA HOST.xplane.pb.
        after_host=r"(\.pt)?\.trace\.json|\.xplane\.pb",
    ),
    Format(
        "a summary of nsys stats",
        [FirstWords(("time (%)", "total time (", "stddev ("), f"{__name__}.nsys_summary:read")],
        rank=1,
        is_summary=True,
    ),
]
