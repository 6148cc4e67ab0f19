"""Sums up the run as a whole: its kernels, the gaps between them, and its host ops."""

from collections.abc import Callable, Iterator

from stalltree.readers.context import ReadContext
from stalltree.readers.tenstorrent import RUN_KIND, columns
from stalltree.readers.tenstorrent.program_cache import ProgramCache
from stalltree.readers.tenstorrent.sequences import count_sequences
from stalltree.readers.tenstorrent.sheet import Sheet
from stalltree.readers.tenstorrent.timeline import Op, Timeline
from stalltree.readers.tenstorrent.warm_up import program_of
from stalltree.v1 import Subject

_OPS_LISTED = 2000


def run_subject(
    context: ReadContext,
    sheet: Sheet,
    timeline: Timeline,
    programs: ProgramCache,
    parts: list[Subject],
    role: Callable[[str], str],
) -> Subject:
    """`parts` are the subjects of the distinct ops, costliest first."""
    run, ops = Subject(kind=RUN_KIND, id="run", name="Whole run", count=1), timeline.ops
    run.metrics["host.ops"] = timeline.host_ops.total()
    if sheet.has(columns.HOST_DURATION) or not timeline.host_ops:
        run.metrics["time.host"] = timeline.host_ns
    if timeline.devices is not None:
        run.metrics["devices"] = timeline.devices
    if timeline.may_overlap:
        run.metrics["ops.may_overlap"] = 1
    if timeline.host_ops:
        run.labels["host.commonest"] = timeline.host_ops.most_common(1)[0][0]
    durations = [op.duration or 0.0 for op in ops]
    if not any(durations):
        return run
    catalogue = context.catalogue(RUN_KIND)
    run.duration_ns = sum(durations)
    run.metrics.update(count_sequences(catalogue, [role(op.name) for op in ops], durations))
    if sheet.has(columns.COMPILING):
        run.metrics["time.compiling"] = sum(sheet.number(op.slowest, columns.COMPILING) or 0.0 for op in ops)
    if programs.is_recorded:
        run.metrics["cache.misses"] = sum(op.slowest in programs.misses for op in ops)
    if sheet.has(columns.GAP):
        run.metrics.update(catalogue.tally(list(_gap_events(sheet, ops))))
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


def _gap_events(sheet: Sheet, ops: list[Op]) -> Iterator[dict[str, float]]:
    """Yields the gap before each op, and where it lies. The rule files say what kind of gap that makes it."""
    last_trace = last_replay = None
    traced = [place for place, op in enumerate(ops) if sheet.trace(op.slowest) is not None]
    replayed, first_replay = {program_of(ops[place].slowest) for place in traced}, min(traced, default=0)
    for place, op in enumerate(ops):
        # What is left of a warm-up that the file holds only in part needs no advice to trace it.
        is_warm_up = place < first_replay and sheet.has_settings(op.slowest) and program_of(op.slowest) in replayed
        trace, replay = sheet.replay(op.slowest)
        both_traced = trace is not None and last_trace is not None
        same_replay = (trace, replay) == (last_trace, last_replay)
        yield {
            "event.gap": op.gap,
            "event.untraced": float(trace is None and not is_warm_up),
            "event.replayed": float(trace is not None),
            "event.within_replay": float(both_traced and same_replay),
            "event.between_replays": float(both_traced and not same_replay),
        }
        last_trace, last_replay = trace, replay
