"""Sums up the run as a whole: its kernels, the gaps between them, and its host ops."""

from collections.abc import Callable, Iterator

from stalltree.readers.context import ReadContext
from stalltree.readers.tenstorrent import RUN_KIND, columns
from stalltree.readers.tenstorrent.ops_table import OpsTable
from stalltree.readers.tenstorrent.program_cache import ProgramCache
from stalltree.readers.tenstorrent.sequences import count_sequences
from stalltree.readers.tenstorrent.timeline import Timeline
from stalltree.readers.tenstorrent.warm_up import program_of
from stalltree.v1 import Subject

_OPS_LISTED = 2000


def run_subject(
    context: ReadContext,
    table: OpsTable,
    timeline: Timeline,
    programs: ProgramCache,
    parts: list[Subject],
    role: Callable[[str], str],
) -> Subject:
    """`parts` are the subjects of the distinct ops, costliest first."""
    run, ops = Subject(kind=RUN_KIND, id="run", name="Whole run", count=1), timeline.ops
    run.metrics["host.ops"] = timeline.host_ops.total()
    if table.has(columns.HOST_DURATION) or not timeline.host_ops:
        run.metrics["time.host"] = timeline.host_ns
    if timeline.devices is not None:
        run.metrics["devices"] = timeline.devices
    if timeline.may_overlap:
        run.metrics["ops.may_overlap"] = 1
    if timeline.host_ops:
        run.labels["host.commonest"] = timeline.host_ops.most_common(1)[0][0]
    durations = [op.duration for op in ops]
    if not any(durations):
        return run
    catalogue = context.catalogue(RUN_KIND)
    run.duration_ns = sum(durations)
    run.metrics.update(count_sequences(catalogue, [role(op.name) for op in ops], durations))
    if table.has(columns.COMPILING):
        run.metrics["time.compiling"] = sum(table.number(op.slowest, columns.COMPILING) or 0.0 for op in ops)
    if programs.is_recorded:
        run.metrics["cache.misses"] = sum(op.slowest in programs.misses for op in ops)
    if table.has(columns.GAP):
        run.metrics.update(catalogue.tally(list(_gap_events(table, timeline))))
    groups = catalogue.tables["groups"]
    times = dict.fromkeys(groups.values(), 0.0)
    for place, op in enumerate(part for part in parts if part.total_ns):
        group = groups.get(op.labels["role"], groups["other"])
        times[group] += op.total_ns
        if place < _OPS_LISTED:
            site = run.sites.add(name=op.name, kind=str(group), metrics={"total_ns": op.total_ns, "count": op.count})
            if "cores" in op.metrics:
                site.metrics["cores"] = op.metrics["cores"]
    run.metrics.update({f"time.{group}": time for group, time in times.items()})
    return run


def _gap_events(table: OpsTable, timeline: Timeline) -> Iterator[dict[str, float]]:
    """Yields the gap before each op, and its place relative to trace replays. The rule files classify the gaps."""
    rows = [op.slowest for op in timeline.ops]
    replays = [table.replay(row) for row in rows]
    traced = [place for place, (trace, _) in enumerate(replays) if trace is not None]
    replayed, first_traced = {program_of(rows[place]) for place in traced}, min(traced, default=0)
    last_trace = last_replay = None
    for place, (row, gap, (trace, replay)) in enumerate(zip(rows, timeline.gaps(), replays, strict=True)):
        # A warm-up that the file holds only in part stays in the window, and must not get the advice to trace it.
        is_warm_up = place < first_traced and table.has_settings(row) and program_of(row) in replayed
        both_traced = trace is not None and last_trace is not None
        same_replay = trace == last_trace and replay == last_replay
        yield {
            "event.gap": gap,
            "event.untraced": float(trace is None and not is_warm_up),
            "event.replayed": float(trace is not None),
            "event.within_replay": float(both_traced and same_replay),
            "event.between_replays": float(both_traced and not same_replay),
        }
        last_trace, last_replay = trace, replay
