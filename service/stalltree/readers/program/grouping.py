"""Tells which traces are the ranks of one job, and refuses ranks that are of different runs."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from stalltree.errors import InputError
from stalltree.figures import figure, listed
from stalltree.readers.program import TRACE_FILES
from stalltree.readers.program.measured import Measured
from stalltree.readers.program.measuring import Measurements
from stalltree.readers.signatures import Source

_RANK_IN_NAME = re.compile(r"rank[-_]?(\d{1,6})(?!\d)", re.IGNORECASE)
_STARTED_TOGETHER_NS = 30 * 10**9
_CLOCKS_APART_NS = 3 * 60 * 10**9
# Ranks that meet in every step keep one pace. The ends of their recordings explain a smaller difference.
_LIKE_PACE = 1.1


class TraceFile(NamedTuple):
    source: Source
    content: Measurements

    @property
    def rank(self) -> int | None:
        return rank_in_name(self.source.path) if self.content.rank is None else self.content.rank


def rank_in_name(path: Path) -> int | None:
    named = _RANK_IN_NAME.findall("/".join(path.parts[-2:]))
    return int(named[-1]) if named else None


def jobs_in(files: Sequence[TraceFile]) -> list[Sequence[TraceFile]]:
    """Returns all the files as one job if they are one, or else those that have a rank, or else those of each path."""
    if _is_one_job(files):
        return [files]
    by_path: dict[int, list[TraceFile]] = defaultdict(list)
    for file in files:
        by_path[file.source.number].append(file)
    for own in by_path.values():
        if not _is_one_job(own):
            folder = os.path.commonpath([file.source.name for file in own]) or "."
            names = listed([os.path.relpath(file.source.name, folder) for file in own], 4)
            raise InputError(f"{folder}: holds several traces that are not the ranks of one job; name one of {names}")
    ranked = [file for file in files if file.rank is not None]
    if ranked and _is_one_job(ranked):
        return [ranked, *(own for own in by_path.values() if own[0].rank is None)]
    if len({file.rank for file in ranked}) > 1 and any(len(by_path[file.source.number]) == 1 for file in ranked):
        raise InputError(f"these ranks are of different runs: {_conflict_among(ranked)}. Name the files of one run")
    return list(by_path.values())


def _conflict_among(ranked: Sequence[TraceFile]) -> str:
    by_rank: dict[int | None, TraceFile] = {}
    for file in ranked:
        if (first := by_rank.setdefault(file.rank, file)) is not file:
            return f"{first.source.name} and {file.source.name} are both rank {file.rank}"
    other = next(file for file in ranked if file.content.ranks != ranked[0].content.ranks)
    return f"{ranked[0].source.name} and {other.source.name} do not agree on the number of ranks"


def _is_one_job(files: Sequence[TraceFile]) -> bool:
    ranks = [file.rank for file in files]
    if None not in ranks:
        return len(set(ranks)) == len(files) and len({file.content.ranks for file in files}) == 1
    started = [file.content.recorded_at for file in files if file.content.recorded_at is not None]
    are_coupled = all(any(device.collectives for device in file.content.devices) for file in files)
    are_together = not started or max(started) - min(started) < _STARTED_TOGETHER_NS
    return len(files) == 1 or (set(ranks) == {None} and are_coupled and are_together and not _repeat_a_host(files))


def _repeat_a_host(files: Sequence[TraceFile]) -> bool:
    """Tells whether two files are forms of one recording, or recordings of one host, after which XLA names them."""
    stems = [TRACE_FILES.stem_of(file.source.path) for file in files]
    # A file with a time of its own can be told from another recording, so each rank's folder can use the same name.
    homes = [file.source.path.parent if file.content.recorded_at else None for file in files]
    is_repeated = len(set(zip(homes, stems, strict=True))) < len(files)
    return is_repeated or any(stem in TRACE_FILES.copies for stem in stems)


def refuse_other_times(files: Sequence[TraceFile], excluded: Collection[str]) -> None:
    """Refuses ranks that were recorded further apart than the clocks of two hosts differ."""
    kept = [file for file in files if f"rank {file.rank}" not in excluded]
    dated = sorted((file.content.recorded_at, file.source.name) for file in kept if file.content.recorded_at)
    if dated and (apart := dated[-1][0] - dated[0][0]) > _CLOCKS_APART_NS:
        raise InputError(
            f"{dated[0][1]} and {dated[-1][1]} are of different runs: they were recorded {apart / 60e9:,.0f} minutes "
            "apart. Name the files of one run"
        )


def refuse_other_runs(devices: Sequence[Measured], files: dict[str, str]) -> None:
    """Refuses a rank that keeps another pace than the median rank. `files` gives each device's file."""
    paced = sorted((each for each in devices if each.collectives and each.run.metrics.get("steps", 0) > 1), key=_step)
    for device in paced:
        usual = paced[len(paced) // 2]
        fast, slow = sorted((device, usual), key=_step)
        if files[fast.name] != files[slow.name] and _cannot_have_met(fast, slow):
            raise InputError(
                f"{files[device.name]} and {files[usual.name]} are of different runs: a step takes "
                f"{figure(_step(device), 'ns')} on {device.name} and {figure(_step(usual), 'ns')} on {usual.name}, "
                "though ranks that meet in every step keep one pace. Name the files of one run"
            )


def _step(device: Measured) -> float:
    return device.run.metrics["steady.time"] / device.run.metrics["steps"]


def _cannot_have_met(fast: Measured, slow: Measured) -> bool:
    """Tells whether both the steps and the collectives of one rank follow each other faster than those of the other.

    Either can differ within a run: a rank's step may count as warm-up, and some pipeline stages send more often.
    """
    shared = [key for key in fast.collectives if key in slow.collectives]
    ends = [(fast.collectives[key].ends, slow.collectives[key].ends) for key in shared]
    ends = [pair for pair in ends if min(map(len, pair)) > 1]
    if not ends or _step(slow) <= _LIKE_PACE * _step(fast):
        return False
    commonest = max(ends, key=lambda pair: min(map(len, pair)))
    fast_interval, slow_interval = ((each.max() - each.min()) / (len(each) - 1) for each in commonest)
    return bool(slow_interval > _LIKE_PACE * fast_interval)
