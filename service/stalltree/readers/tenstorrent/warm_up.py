"""Finds the warm-up of a traced run: the pass that runs a trace's ops one by one, to compile them for the capture."""

from collections import defaultdict
from itertools import takewhile

from stalltree.figures import figure
from stalltree.readers.context import ReadContext
from stalltree.readers.tenstorrent import RUN_KIND, columns
from stalltree.readers.tenstorrent.ops_table import OpsTable, Row
from stalltree.readers.tenstorrent.program_cache import ProgramCache

_Program = tuple[str, tuple[str, ...]]  # An op's name and settings.


def without_warm_up(table: OpsTable, window: list[Row], cache: ProgramCache, context: ReadContext) -> list[Row]:
    """Returns the rows that a traced run is judged by. A run without a trace keeps all of its rows."""
    by_trace: dict[float | None, list[Row]] = defaultdict(list)
    for row in (row for row in window if row.on_device):
        by_trace[table.number(row, columns.TRACE_ID)].append(row)
    untraced, traces = by_trace.pop(None, []), list(filter(_kernel_time, by_trace.values()))
    thresholds = context.catalogue(RUN_KIND).thresholds
    left_out = {row for rows in traces for row in _warm_up(table, untraced, rows, cache, thresholds["warm_up.similar"])}
    if not left_out:
        return window
    # Other ops before the first replay set the model up, unless they are a real part of the run, as a prefill is.
    others = [row for row in window if row.place < traces[0][0].place and row not in left_out]
    if _kernel_time(others) <= thresholds["set_up.most"] * sum(map(_kernel_time, traces)):
        left_out.update(others)
    context.note(
        "window",
        "This run has a ttnn trace, and is judged by its replays. Left out as the warm-up before the capture: "
        f"{len(left_out):,} of {len(window):,} rows, with {figure(_kernel_time(list(left_out)), 'ns')} of kernel time.",
    )
    return [row for row in window if row not in left_out]


def program_of(row: Row) -> _Program:
    return row.name, row.settings


def _warm_up(table: OpsTable, untraced: list[Row], replays: list[Row], cache: ProgramCache, least: float) -> list[Row]:
    """Returns the earlier untraced rows that a trace repeats, if they hold a whole pass of that trace."""
    first = replays[0]
    numbers = {program: number for number, program in enumerate(dict.fromkeys(map(program_of, replays)))}
    if len(numbers) == 1 and not table.has_settings(first):
        return []  # One name alone does not show that two ops are the same.
    earlier = [row for row in untraced if row.place < first.place and program_of(row) in numbers]
    one_replay = takewhile(
        lambda row: table.replay(row) == table.replay(first), (row for row in replays if row.device == first.device)
    )
    wanted, found = list(one_replay), [row for row in earlier if row.device == first.device]
    # As text, since Python searches text for a sequence in linear time.
    pattern, text = ("".join(f"<{numbers[program_of(row)]}>" for row in rows) for rows in (wanted, found))
    if (start := text.rfind(pattern)) < 0:
        return []
    pairs = zip(found[text.count("<", 0, start) :], wanted, strict=False)
    # Rows can have stale shapes, so the times must agree too: more than the share `least`, as collectives vary.
    alike = sum(cache.are_similar_times(one.duration, other.duration) for one, other in pairs)
    return earlier if alike > least * len(wanted) else []


def _kernel_time(rows: list[Row]) -> float:
    return sum(row.duration for row in rows)
