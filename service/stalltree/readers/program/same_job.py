"""Tells which traces are the ranks of one job, and refuses ranks that are of different runs."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence

from stalltree.errors import InputError
from stalltree.figures import figure, listed
from stalltree.readers.program import TRACE_FILES
from stalltree.readers.program.measured_device import MeasuredDevice
from stalltree.readers.program.measured_file import MeasuredFile


def jobs_in(files: Sequence[MeasuredFile], thresholds: Mapping[str, float]) -> list[Sequence[MeasuredFile]]:
    """Groups the files into jobs: all files if they are one job, else the files with a rank, else one job per path."""
    if _is_one_job(files, thresholds):
        return [files]
    by_path: dict[int, list[MeasuredFile]] = defaultdict(list)
    for file in files:
        by_path[file.source.number].append(file)
    for own in by_path.values():
        if not _is_one_job(own, thresholds):
            folder = os.path.commonpath([file.source.name for file in own]) or "."
            names = listed([os.path.relpath(file.source.name, folder) for file in own], 4)
            raise InputError(f"{folder}: holds several traces that are not the ranks of one job; name one of {names}")
    ranked = [file for file in files if file.rank is not None]
    if ranked and _is_one_job(ranked, thresholds):
        return [ranked, *(own for own in by_path.values() if own[0].rank is None)]
    if len({file.rank for file in ranked}) > 1 and any(len(by_path[file.source.number]) == 1 for file in ranked):
        raise InputError(f"these ranks are of different runs: {_conflict_among(ranked)}. Name the files of one run")
    return list(by_path.values())


def _conflict_among(ranked: Sequence[MeasuredFile]) -> str:
    by_rank: dict[int | None, MeasuredFile] = {}
    for file in ranked:
        if (first := by_rank.setdefault(file.rank, file)) is not file:
            return f"{first.source.name} and {file.source.name} are both rank {file.rank}"
    other = next(file for file in ranked if file.world_size != ranked[0].world_size)
    return f"{ranked[0].source.name} and {other.source.name} do not agree on the number of ranks"


def _is_one_job(files: Sequence[MeasuredFile], thresholds: Mapping[str, float]) -> bool:
    ranks = [file.rank for file in files]
    if None not in ranks:
        return len(set(ranks)) == len(files) and len({file.world_size for file in files}) == 1
    started = [file.recorded_at for file in files if file.recorded_at is not None]
    all_communicate = all(any(device.collectives for device in file.devices) for file in files)
    are_together = not started or max(started) - min(started) < thresholds["ranks.started_together"]
    return len(files) == 1 or (set(ranks) == {None} and all_communicate and are_together and not _repeat_a_host(files))


def _repeat_a_host(files: Sequence[MeasuredFile]) -> bool:
    """Tells whether two files are formats of one recording, or recordings of one host. XLA names a file by its host."""
    stems = [TRACE_FILES.stem_of(file.source.path) for file in files]
    # A timestamp tells recordings apart, so files that have one may share a name across the ranks' folders.
    homes = [file.source.path.parent if file.recorded_at else None for file in files]
    is_repeated = len(set(zip(homes, stems, strict=True))) < len(files)
    return is_repeated or any(stem in TRACE_FILES.copies for stem in stems)


def refuse_other_times(files: Sequence[MeasuredFile], thresholds: Mapping[str, float]) -> None:
    """Refuses ranks that were recorded further apart than the clocks of two hosts differ."""
    dated = sorted((file.recorded_at, file.source.name) for file in files if file.recorded_at)
    if dated and (apart := dated[-1][0] - dated[0][0]) > thresholds["ranks.clocks_apart"]:
        raise InputError(
            f"{dated[0][1]} and {dated[-1][1]} are of different runs: they were recorded {apart / 60e9:,.0f} minutes "
            "apart. Name the files of one run"
        )


def refuse_other_paces(
    devices: Sequence[MeasuredDevice], files: dict[str, str], thresholds: Mapping[str, float]
) -> None:
    """Refuses a rank whose step time differs from the median rank's. `files` gives each device's file."""
    paced = sorted((each for each in devices if each.collectives and each.run.metrics.get("steps", 0) > 1), key=_step)
    for device in paced:
        usual = paced[len(paced) // 2]
        fast, slow = sorted((device, usual), key=_step)
        if files[fast.name] != files[slow.name] and _cannot_have_met(fast, slow, thresholds["ranks.like_pace"]):
            raise InputError(
                f"{files[device.name]} and {files[usual.name]} are of different runs: a step takes "
                f"{figure(_step(device), 'ns')} on {device.name} and {figure(_step(usual), 'ns')} on {usual.name}, "
                "though ranks that meet in every step keep one pace. Name the files of one run"
            )


def _step(device: MeasuredDevice) -> float:
    return device.run.metrics["steady.time"] / device.run.metrics["steps"]


def _cannot_have_met(fast: MeasuredDevice, slow: MeasuredDevice, like_pace: float) -> bool:
    """Tells whether the fast rank has both shorter steps and shorter intervals between its collectives.

    Either alone can differ within a run: a rank's step may count as warm-up, and some pipeline stages send more often.
    """
    shared = [key for key in fast.collectives if key in slow.collectives]
    ends = [(fast.collectives[key].ends, slow.collectives[key].ends) for key in shared]
    ends = [pair for pair in ends if min(map(len, pair)) > 1]
    if not ends or _step(slow) <= like_pace * _step(fast):
        return False
    commonest = max(ends, key=lambda pair: min(map(len, pair)))
    fast_interval, slow_interval = ((each.max() - each.min()) / (len(each) - 1) for each in commonest)
    return bool(slow_interval > like_pace * fast_interval)
