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

# The headers of the tools' other files. They are tried first, since some have an OP CODE column too.
REFUSED_HEADERS = {
    "device log": rf"CHIP_FREQ\[MHz\]|core_y{BETWEEN_CELLS}RISC processor type",
    "device report": rf'^[ "]{{0,9}}(?:DEVICE ID{BETWEEN_CELLS})?GLOBAL CALL COUNT{BETWEEN_CELLS}(?!.*OP CODE)',
    "host times": rf"zone_text{BETWEEN_CELLS}ns_since_start",
    "host messages": rf"MessageName{BETWEEN_CELLS}total_ns",
    "clock log": rf"host_tracy{BETWEEN_CELLS}host_real",
    "stacked report": rf"OP Code(?: Joined)?{BETWEEN_CELLS}Device[ _]Time[ _]Sum",
    "printed report": r"Total % {1,9}Bound {1,9}OP Code",
}

FORMATS = [
    Format(
        "a Tenstorrent ops CSV or run summary",
        [
            TextLine("|".join(REFUSED_HEADERS.values()), f"{__name__}.refusals:refuse"),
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
