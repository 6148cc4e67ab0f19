"""Reads Tenstorrent's ops CSV and run summary."""

from stalltree.readers.declaration import FileInFolder, Format, JsonObject, Option, TextLine, cell_pattern

RUN_KIND, OP_KIND = "tenstorrent.run", "tenstorrent.op"
START = Option("start", "--start is for an ops CSV with signposts")
END = Option("end", "--end is for an ops CSV with signposts")

FORMATS = [
    Format(
        "a Tenstorrent ops CSV or run summary",
        [
            TextLine(cell_pattern("OP CODE"), f"{__name__}.ops:read"),
            JsonObject("op_timeline", f"{__name__}.run_summary:read", shown="`op_timeline`"),
            FileInFolder(r"ops_perf_results.*\.csv", shown=("ops_perf_results*.csv",), rank=0),
        ],
        options=[START, END],
        rank=20,
    )
]
