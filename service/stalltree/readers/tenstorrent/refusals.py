"""Refuses the raw logs and summaries that Tenstorrent's tools also write, and says how to get the ops CSV."""

from typing import NoReturn

from stalltree.readers.context import ReadContext
from stalltree.readers.stream import InputStream

_MAKE_THE_OPS_CSV = (
    "Give ops_perf_results_*.csv, which `python -m tracy -r -p -v -m pytest YOUR_TEST` writes under "
    "generated/profiler/reports. `python -m tracy --process-logs-only` makes it from the logs of such a run"
)
_GIVE_EACH_OP = "Give the ops_perf_results_*.csv that it was made from, or the file that tt-perf-report's --csv names"


def refuse_device_log(stream: InputStream, context: ReadContext) -> NoReturn:
    _refuse_log(stream, "profile_log_device.csv", "each core's time stamps, but no op names or shapes")


def refuse_device_report(stream: InputStream, context: ReadContext) -> NoReturn:
    _refuse_log(stream, "cpp_device_perf_report.csv", "device times, but no op names or shapes")


def refuse_host_times(stream: InputStream, context: ReadContext) -> NoReturn:
    _refuse_log(stream, "tracy_ops_times.csv", "the host's times, but not the device's")


def refuse_host_messages(stream: InputStream, context: ReadContext) -> NoReturn:
    _refuse_log(stream, "tracy_ops_data.csv", "the ops' names and shapes, but no device times")


def refuse_clock_log(stream: InputStream, context: ReadContext) -> NoReturn:
    _refuse_log(stream, "sync_device_info.csv", "the offsets between clocks, but no ops")


def refuse_stacked_report(stream: InputStream, context: ReadContext) -> NoReturn:
    stream.fail(f"this is tt-perf-report's stacked summary, which has sums but no single ops. {_GIVE_EACH_OP}", line=0)


def refuse_printed_report(stream: InputStream, context: ReadContext) -> NoReturn:
    stream.fail(f"this is tt-perf-report's printed table, whose times are rounded. {_GIVE_EACH_OP}", line=0)


def _refuse_log(stream: InputStream, name: str, content: str) -> NoReturn:
    stream.fail(f"this is a raw log of tt-metal's profiler ({name}): it has {content}. {_MAKE_THE_OPS_CSV}", line=0)
