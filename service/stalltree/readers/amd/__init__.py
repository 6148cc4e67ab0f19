"""Reads the counters of rocprof-compute, omniperf and rocprofv3.

`tables.py` and `rocpd.py` decode a file into dispatches, `passes.py` merges the dispatches of one launch, and
`subjects.py` makes subjects of the launches.
"""

from stalltree.readers.signatures import Format, TextLine, WholeFolder, cell_pattern

KIND = "amd.kernel"
# rocprofv3 writes each pass into such a folder.
PASS_FOLDER = r"(pmc|pass)_\d+"

# What the profilers keep beside the counters: the passes, their times, the chip, the log, and what `analyze` writes.
_WORKLOAD_FILES = (
    rf"^(perfmon|(out/)?{PASS_FOLDER})/|^(SQ_\w+|(results_)?pmc_\w+|timestamps|roofline|sysinfo)\.(csv|db)"
    r"|^([^/]*agent_info\.csv|[^/]*_(kernel|domain)_stats\.csv|log\.txt$|profiling_config\.yaml|empirRoof_)"
)
_READER = f"{__name__}.profile_files:read"

FORMATS = [
    Format(
        "rocprof counters",
        [
            TextLine(cell_pattern("Kernel_?Name"), _READER),
            WholeFolder(
                r"(pmc_perf.*|counter_collection)\.csv",
                _READER,
                shown=("pmc_perf.csv", "*counter_collection.csv"),
                parts=PASS_FOLDER,
                members=_WORKLOAD_FILES,
            ),
        ],
        rank=40,
        joins_a_trace=True,
        together=f"{__name__}.profile_files:read_together",
    )
]
