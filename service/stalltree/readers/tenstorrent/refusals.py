"""Refuses the raw logs and summaries that Tenstorrent's tools also write, and says how to get the ops CSV."""

import re
from typing import NoReturn

from stalltree.readers.context import ReadContext
from stalltree.readers.stream import InputStream
from stalltree.readers.tenstorrent import REFUSED_HEADERS

_MAKE_THE_OPS_CSV = (
    "Give ops_perf_results_*.csv, which `python -m tracy -r -p -v -m pytest YOUR_TEST` writes under "
    "generated/profiler/reports. `python -m tracy --process-logs-only` makes it from the logs of such a run"
)
_GIVE_EACH_OP = "Give the ops_perf_results_*.csv that it was made from, or the file that tt-perf-report's --csv names"
_RAW_LOGS = {
    "device log": ("profile_log_device.csv", "each core's time stamps, but no op names or shapes"),
    "device report": ("cpp_device_perf_report.csv", "device times, but no op names or shapes"),
    "host times": ("tracy_ops_times.csv", "the host's times, but not the device's"),
    "host messages": ("tracy_ops_data.csv", "the ops' names and shapes, but no device times"),
    "clock log": ("sync_device_info.csv", "the offsets between clocks, but no ops"),
}
_REPORTS = {
    "stacked report": "stacked summary, which has sums but no single ops",
    "printed report": "printed table, whose times are rounded",
}


def refuse(stream: InputStream, context: ReadContext) -> NoReturn:
    kinds = (kind for line in stream for kind, header in REFUSED_HEADERS.items() if re.search(header, line, re.I))
    if (kind := next(kinds, "device log")) in _REPORTS:
        stream.fail(f"this is tt-perf-report's {_REPORTS[kind]}. {_GIVE_EACH_OP}", line=0)
    name, content = _RAW_LOGS[kind]
    stream.fail(f"this is a raw log of tt-metal's profiler ({name}): it has {content}. {_MAKE_THE_OPS_CSV}", line=0)
