"""Reads Tenstorrent's ops CSV, tt-perf-report's CSV and a run summary."""

from stalltree.readers.signatures import (
    BETWEEN_CELLS,
    FileInFolder,
    Format,
    JsonObject,
    Option,
    TextLine,
    cell_pattern,
)

RUN_KIND, OP_KIND = "tenstorrent.run", "tenstorrent.op"
START = Option("start", "--start is for an ops CSV with signposts")
END = Option("end", "--end is for an ops CSV with signposts")

# The headers of the profiler's other files. They are tried first, since some have an OP CODE column too.
_REFUSED = {
    "refuse_device_log": rf"CHIP_FREQ\[MHz\]|core_y{BETWEEN_CELLS}RISC processor type",
    "refuse_device_report": rf'^[ "]{{0,9}}(?:DEVICE ID{BETWEEN_CELLS})?GLOBAL CALL COUNT{BETWEEN_CELLS}(?!.*OP CODE)',
    "refuse_host_times": rf"zone_text{BETWEEN_CELLS}ns_since_start",
    "refuse_host_messages": rf"MessageName{BETWEEN_CELLS}total_ns",
    "refuse_clock_log": rf"host_tracy{BETWEEN_CELLS}host_real",
    "refuse_stacked_report": rf"OP Code(?: Joined)?{BETWEEN_CELLS}Device[ _]Time[ _]Sum",
    "refuse_printed_report": r"Total % {1,9}Bound {1,9}OP Code",
}

FORMATS = [
    Format(
        "a Tenstorrent ops CSV or run summary",
        [
            *(TextLine(header, f"{__name__}.refusals:{reader}") for reader, header in _REFUSED.items()),
            TextLine(cell_pattern("OP CODE"), f"{__name__}.ops_csv:read"),
            JsonObject(
                "op_timeline", f"{__name__}.summary_json:read", shown="`op_timeline`", in_folder=r'.*"op_timeline"\s*:'
            ),
            FileInFolder(r"ops_perf_results.*\.csv", shown=("ops_perf_results*.csv",), rank=0),
        ],
        options=[START, END],
        rank=20,
    )
]
