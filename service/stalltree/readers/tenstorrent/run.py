"""Sums up the run as a whole: its kernels, the gaps between them, and its host ops."""

from collections import Counter
from collections.abc import Callable, Iterator

from stalltree.readers.job import Job
from stalltree.readers.tenstorrent import RUN_KIND
from stalltree.readers.tenstorrent.sequences import count_sequences
from stalltree.readers.tenstorrent.trace import GAP, Row, Trace
from stalltree.v1 import Subject

_OPS_LISTED = 2000
_COMPILING = "CompileProgram_TT_HOST_FUNC [ns]"


def run_subject(trace: Trace, job: Job, rows: list[Row], ops: list[Subject], role: Callable[[str], str]) -> Subject:
    run = Subject(kind=RUN_KIND, id="run", name="Whole run", count=1)
    run.metrics.update({"host.ops": trace.host_ops.total(), "time.host": trace.host_ns})
    run.metrics["devices"] = len({trace.text(row, "DEVICE ID") for row in trace.rows})
    if trace.host_ops:
        run.labels["host.commonest"] = trace.host_ops.most_common(1)[0][0]
    if len({trace.text(row, "SUB DEVICE ID") for row in rows} - {""}) > 1:
        job.note(
            "low_confidence", "Ops ran on several sub-devices and may overlap, so their sum can pass the wall time."
        )
    durations = [row.duration or 0.0 for row in rows]
    if not any(durations):
        return run
    catalogue = job.catalogue(RUN_KIND)
    run.duration_ns = sum(durations)
    run.metrics.update(count_sequences(catalogue, [role(row.name) for row in rows], durations))
    run.metrics.update(_compilation(trace, rows))
    if GAP in trace.places:
        run.metrics.update(catalogue.tally(list(_gap_events(trace, rows))))
    groups = catalogue.tables["groups"]
    times = dict.fromkeys(groups.values(), 0.0)
    for place, op in enumerate(op for op in ops if op.total_ns):
        group = groups.get(op.labels["role"], groups["other"])
        times[group] += op.total_ns
        if place < _OPS_LISTED:
            site = run.sites.add(name=op.name, kind=str(group), metrics={"total_ns": op.total_ns, "count": op.count})
            if "cores" in op.metrics:
                site.metrics["cores"] = op.metrics["cores"]
    run.metrics.update({f"time.{group}": time for group, time in times.items()})
    return run


def _gap_events(trace: Trace, rows: list[Row]) -> Iterator[dict[str, float]]:
    """Yields the gap before each op, and where it lies. The rule files say what kind of gap that makes it."""
    last_trace = last_replay = ""
    for row in rows:
        trace_id, replay = trace.text(row, "METAL TRACE ID"), trace.text(row, "METAL TRACE REPLAY SESSION ID")
        both_traced = bool(trace_id and last_trace)
        same_replay = (trace_id, replay) == (last_trace, last_replay)
        yield {
            # Host ops run while the device waits, and have their own share.
            "event.gap": max(0.0, (row.gap or 0.0) - row.host_before),
            "event.untraced": float(not trace_id),
            "event.within_replay": float(both_traced and same_replay),
            "event.between_replays": float(both_traced and not same_replay),
        }
        last_trace, last_replay = trace_id, replay


def _compilation(trace: Trace, rows: list[Row]) -> dict[str, float]:
    """Returns the time spent compiling and the misses of the program cache, as far as the file has them."""
    facts = {}
    if _COMPILING in trace.places:
        facts["time.compiling"] = sum(trace.number(row, _COMPILING) or 0.0 for row in rows)
    # A replayed op always reports a miss.
    hits = Counter(
        trace.text(row, "PROGRAM CACHE HIT").lower() for row in rows if not trace.text(row, "METAL TRACE ID")
    )
    if hits["true"] or hits["false"]:
        facts["cache.misses"] = hits["false"]
    return facts
