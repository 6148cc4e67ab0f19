"""Reads the traces that a user names, and tells which of them are the ranks of one job."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from stalltree.errors import InputError
from stalltree.figures import listed, plural
from stalltree.readers.declaration import Source
from stalltree.readers.job import Job
from stalltree.readers.program import (
    DATABASE,
    END,
    ROCPROF_KERNELS,
    RUN_KIND,
    SCHEDULER,
    SIDE_TABLE,
    START,
    TRACE_FILES,
)
from stalltree.readers.program.joining import joined
from stalltree.readers.program.measured import Measured
from stalltree.readers.program.measuring import Measurements, Request, measure_file
from stalltree.readers.program.parallel import mapped
from stalltree.readers.program.subjects import subjects_of
from stalltree.readers.program.vocabulary import Vocabulary
from stalltree.readers.stream import opened
from stalltree.v1 import Subject

_RANK_IN_NAME = re.compile(r"rank[-_]?(\d{1,6})(?!\d)", re.IGNORECASE)
_WITH_DISPATCHES = (ROCPROF_KERNELS, DATABASE)
_STARTED_TOGETHER_NS = 30 * 10**9
_HOW_TO_RECORD = (
    "Record the device too: activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA] in PyTorch, "
    "nsys profile --trace cuda,nvtx, or rocprofv3 --runtime-trace. JAX and TensorFlow need a TPU, or a GPU and CUPTI"
)


class _File(NamedTuple):
    source: Source
    content: Measurements


def read(sources: Sequence[Source], job: Job) -> dict[int, list[Subject]]:
    counted = [source for source in sources if source.reader == DATABASE and _has_counters(source)]
    traced = [source for source in sources if source.number not in {each.number for each in counted}]
    profiles = _read_traces(traced, job) if traced else {}
    if counted:
        from stalltree.readers.amd import counters

        profiles |= counters.read_together(counted, job)
    return profiles


def _has_counters(source: Source) -> bool:
    """Tells whether a database holds counters. Those are collected one kernel at a time, so it is no trace."""
    from stalltree.readers.amd.rocpd import has_counters
    from stalltree.readers.database import database_in

    with opened(source.path, shown=source.name) as stream:
        stream.salvages = True
        with database_in(stream) as database:
            return has_counters(database)


def _read_traces(sources: Sequence[Source], job: Job) -> dict[int, list[Subject]]:
    catalogue = job.catalogue(RUN_KIND)
    vocabulary = Vocabulary(catalogue.tables, catalogue.thresholds)
    homes = {source.path.parent for source in sources if source.reader != SIDE_TABLE and ".csv" in source.path.suffixes}
    sources = [source for source in sources if source.reader != SIDE_TABLE or source.path.parent not in homes]
    requests = [Request(source, vocabulary, job.take(START) or "", job.take(END) or "") for source in sources]
    files = list(map(_File, sources, mapped(measure_file, requests, job.take(SCHEDULER))))
    for file in files:
        _note_damage(file, job, is_alone=len(files) == 1)
    return {own[0].source.number: _subjects(own, vocabulary, job) for own in _jobs_in(_with_devices(files, job))}


def _note_damage(file: _File, job: Job, *, is_alone: bool) -> None:
    faults = ["is cut off or damaged, and only what is whole was read"] if file.content.is_cut_off else []
    if file.content.dropped:
        faults.append(
            f"has at least {plural(file.content.dropped, 'event')} that could not be read and may show as idle time"
        )
    if faults:
        job.note_loss("corrupt", f"{'The trace' if is_alone else file.source.name} {', and '.join(faults)}.")


def _with_devices(files: Sequence[_File], job: Job) -> list[_File]:
    empty = [file for file in files if not file.content.devices]
    if len(empty) == len(files):
        source, content = empty[0]
        if content.is_cut_off or content.dropped:
            raise InputError(
                f"{source.name}: the trace is cut off or damaged, and what is whole holds no device activity"
            )
        if job.options.get(START.keyword) or job.options.get(END.keyword):
            raise InputError(f"{source.name}: no device activity was launched between --start and --end")
        raise InputError(f"{source.name}: the trace holds no device activity: no kernel and no copy. {_HOW_TO_RECORD}")
    if empty:
        job.note_loss(
            "skipped", f"Left out, for want of any device activity: {listed([file.source.name for file in empty], 4)}."
        )
    return [file for file in files if file.content.devices]


def _jobs_in(files: Sequence[_File]) -> list[Sequence[_File]]:
    """Returns all the files as one job if they are one, and else those of each path."""
    if _is_one_job(files):
        return [files]
    by_path: dict[int, list[_File]] = defaultdict(list)
    for file in files:
        by_path[file.source.number].append(file)
    for own in by_path.values():
        if not _is_one_job(own):
            folder = os.path.commonpath([file.source.name for file in own]) or "."
            names = listed([os.path.relpath(file.source.name, folder) for file in own], 4)
            raise InputError(f"{folder}: holds several traces that are not the ranks of one job; name one of {names}")
    return list(by_path.values())


def _is_one_job(files: Sequence[_File]) -> bool:
    ranks = [_rank_of(file) for file in files]
    if None not in ranks:
        return len(set(ranks)) == len(files) and len({file.content.ranks for file in files}) == 1
    started = [file.content.recorded_at for file in files if file.content.recorded_at is not None]
    are_coupled = all(any(device.collectives for device in file.content.devices) for file in files)
    are_together = not started or max(started) - min(started) < _STARTED_TOGETHER_NS
    return len(files) == 1 or (set(ranks) == {None} and are_coupled and are_together and not _repeat_a_host(files))


def _repeat_a_host(files: Sequence[_File]) -> bool:
    """Tells whether two files are forms of one recording, or recordings of one host, after which XLA names them."""
    stems = [TRACE_FILES.stem_of(file.source.path) for file in files]
    # A file with a time of its own can be told from another recording, so each rank's folder can use the same name.
    homes = [file.source.path.parent if file.content.recorded_at else None for file in files]
    is_repeated = len(set(zip(homes, stems, strict=True))) < len(files)
    return is_repeated or any(stem in TRACE_FILES.copies for stem in stems)


def _rank_of(file: _File) -> int | None:
    named = _RANK_IN_NAME.findall("/".join(file.source.path.parts[-2:]))
    return int(named[-1]) if file.content.rank is None and named else file.content.rank


def _subjects(files: Sequence[_File], vocabulary: Vocabulary, job: Job) -> list[Subject]:
    devices = _not_excluded(_named_devices(files), job)
    subjects = subjects_of(devices, job.select, vocabulary, in_one_file=len(files) == 1)
    if ranks := files[0].content.ranks:
        subjects[0].metrics["ranks.in_job"] = ranks
    is_of_rocprof = subjects[0].labels.get("platform") == "ROCm" and files[0].source.reader in _WITH_DISPATCHES
    if len(files) == 1 and is_of_rocprof:
        return _with_dispatches(subjects, files[0].source, job)
    return subjects


def _named_devices(files: Sequence[_File]) -> list[Measured]:
    """Names each device by its rank. A file's name can hold a host's, so one without a rank goes by its place."""
    devices, uses = [], defaultdict[str, int](int)
    for place, file in enumerate(sorted(files, key=lambda file: _rank_of(file) or 0), 1):
        rank = _rank_of(file)
        owner = f"rank {rank}" if rank is not None else f"file {place}" if len(files) > 1 else ""
        for device in file.content.devices:
            name = owner if owner and len(file.content.devices) == 1 else f"{owner} {device.name}".strip()
            name = device.name if device.name.startswith("rank") else name
            uses[name] += 1
            devices.append(device._replace(name=name if uses[name] == 1 else f"{name}#{uses[name]}"))
    return devices


def _not_excluded(devices: list[Measured], job: Job) -> list[Measured]:
    gone = [device.name for device in devices if device.name in job.exclude]
    if len(gone) == len(devices):
        raise InputError("--exclude leaves nothing to diagnose")
    if gone:
        job.excluded.update(gone)
        job.note("skipped", f"Left out, as asked: {listed(gone)}.")
    return [device for device in devices if device.name not in gone]


def _with_dispatches(subjects: list[Subject], source: Source, job: Job) -> list[Subject]:
    """Adds the kernels of rocprofv3's table or database, which also gives their registers and their sizes."""
    from stalltree.readers.amd import counters

    quiet = replace(job, notices=[])  # What that reader leaves out is in the trace's ops.
    try:
        with opened(source.path, shown=source.name) as stream:
            return joined([subjects, counters.read_for_trace(stream, quiet)], quiet, has_counters=False)
    except InputError:
        return subjects  # An early version's table has neither, and damage has been noted already.
