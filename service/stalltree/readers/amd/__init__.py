"""Reads the counters of rocprof-compute, omniperf and rocprofv3."""

from stalltree.readers.declaration import Format, TextLine, WholeFolder, cell_pattern

KIND = "amd.kernel"

FORMATS = [
    Format(
        "rocprof counters",
        [
            TextLine(cell_pattern("Kernel_?Name"), f"{__name__}.counters:read"),
            WholeFolder(
                r"pmc_perf.*\.csv|counter_collection\.csv",
                f"{__name__}.counters:read_folder",
                shown=("pmc_perf.csv", "*counter_collection.csv"),
            ),
        ],
        rank=40,
    )
]
