"""Reads trace files into subjects. A job is one run of a program, with a trace for each of its ranks."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from stalltree.errors import InputError
from stalltree.figures import listed, plural
from stalltree.readers import RUN_KIND
from stalltree.readers.context import ReadContext
from stalltree.readers.files_read import FileRead, file_id, record
from stalltree.readers.join import joined
from stalltree.readers.program import (
    DATABASE,
    END,
    NSYS_REPORT,
    ROCPROF_KERNELS,
    SCHEDULER,
    SIDE_TABLE,
    START,
    TRACE_FILES,
)
from stalltree.readers.program.lost_ranks import lost_ranks
from stalltree.readers.program.measured_device import MeasuredDevice
from stalltree.readers.program.measured_file import FileTask, MeasuredFile, measure_file
from stalltree.readers.program.parallel import mapped
from stalltree.readers.program.same_job import jobs_in, refuse_other_paces, refuse_other_times
from stalltree.readers.program.subjects import subjects_of
from stalltree.readers.program.vocabulary import Vocabulary
from stalltree.readers.signatures import Source
from stalltree.readers.stream import opened
from stalltree.v1 import Subject

_QUICK_BYTES = 1_000_000  # Even compressed, this much is read in about the time that a pool takes to start.
_WITH_DISPATCHES = (ROCPROF_KERNELS, DATABASE)
_HOW_TO_RECORD = (
    "Record the device too: activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA] in PyTorch, "
    "nsys profile --trace cuda,nvtx, or rocprofv3 --runtime-trace. JAX and TensorFlow need a TPU, or a GPU and CUPTI"
)


def read(sources: Sequence[Source], context: ReadContext) -> dict[int, list[Subject]]:
    readable = [source for source in sources if not source.fault]
    counted = [source for source in readable if source.reader == DATABASE and _has_counters(source)]
    traces = [source for source in readable if source not in counted]
    files = _measure(traces, context) if traces else []
    profiles = _jobs_of(files, context) if files else {}
    for source, rank in lost_ranks([source for source in sources if source.fault], readable, files):
        _note_lost(source, rank, context)
    if counted:
        from stalltree.readers.amd import profile_files

        profiles |= profile_files.read_together(_apart_from_traces(counted, files, context), context)
    return profiles


def _apart_from_traces(counted: Sequence[Source], files: Sequence[MeasuredFile], context: ReadContext) -> list[Source]:
    """Gives counter databases a profile number of their own where they share a folder with a trace."""
    numbers: dict[int, int] = {}
    for file in files:
        number = file.source.number
        if number not in numbers and (own := [source for source in counted if source.number == number]):
            numbers[number] = context.add_profile(context.origins[number - 1].place, Path(own[0].name))
            context.origins[number - 1] = context.origins[number - 1]._replace(path=Path(file.source.name))
    return [source._replace(number=numbers.get(source.number, source.number)) for source in counted]


def _has_counters(source: Source) -> bool:
    """Tells whether a database holds counters. Collecting counters serialises the kernels, so that file is no trace."""
    from stalltree.readers.amd.rocpd import has_counters
    from stalltree.readers.database import database_in

    with opened(source.path, shown=source.name) as stream:
        stream.salvages = True
        with database_in(stream) as database:
            return has_counters(database)


def _are_quick_to_read(sources: Sequence[Source]) -> bool:
    """Tells whether reading the files takes less time than starting processes. `nsys` is slow on any report."""
    size = sum(source.path.stat().st_size for source in sources)
    return size < _QUICK_BYTES and all(source.reader != NSYS_REPORT for source in sources)


def _vocabulary(context: ReadContext) -> Vocabulary:
    catalogue = context.catalogue(RUN_KIND)
    return Vocabulary(catalogue.tables, catalogue.thresholds)


def _measure(sources: Sequence[Source], context: ReadContext) -> list[MeasuredFile]:
    homes = {source.path.parent for source in sources if source.reader != SIDE_TABLE and ".csv" in source.path.suffixes}
    sides = [source for source in sources if source.reader == SIDE_TABLE and source.path.parent in homes]
    sources, vocabulary = [source for source in sources if source not in sides], _vocabulary(context)
    tasks = [FileTask(source, vocabulary, context.take(START) or "", context.take(END) or "") for source in sources]
    files = mapped(measure_file, tasks, context.take(SCHEDULER), are_quick=_are_quick_to_read(sources))
    files_read = [each for file in files for each in file.files_read]
    record(files_read)
    used = {file_id(each.path) for each in files_read}
    if unused := [side.path for side in sides if file_id(side.path) not in used]:
        context.names.rename(unused, "")
        why = "Such a table needs a table of kernels with the same prefix and, for nsys, with one device"
        context.note("not_read", f"Not read: {plural(len(unused), 'table')} of calls, copies or ranges. {why}.")
    return files


def _jobs_of(files: Sequence[MeasuredFile], context: ReadContext) -> dict[int, list[Subject]]:
    active, vocabulary = _with_devices(files, context), _vocabulary(context)
    jobs = [sorted(own, key=lambda file: file.rank or 0) for own in jobs_in(active, vocabulary.thresholds)]
    rank_names = {file.source: _rank_name(file, place, len(own)) for own in jobs for place, file in enumerate(own, 1)}
    idle = [file for file in files if not file.devices]
    rank_names |= {file.source: _rank_name(file, place, len(files)) for place, file in enumerate(idle, len(active) + 1)}
    for file in (*(file for job in jobs for file in job), *idle):
        suffix = f"*{TRACE_FILES.suffix_of(file.source.path)}" if file.is_named_after_host else ""
        if shown_name := rank_names[file.source] or suffix:
            context.names.rename((each.path for each in file.files_read), shown_name)
    for file in files:
        if (rank_name := rank_names[file.source]) not in context.exclude:
            name = f"The trace of {rank_name}" if rank_name else file.source.name
            _note_damage(file, "The trace" if len(files) == 1 else name, context)
    context.excluded.update(rank_names[file.source] for file in idle if rank_names[file.source] in context.exclude)
    if lost := [rank_names[file.source] for file in idle if rank_names[file.source] not in context.exclude]:
        context.note_loss("skipped", f"Left out, for want of any device activity: {listed(lost, 4)}.")
    return {min(file.source.number for file in own): _subjects(own, rank_names, vocabulary, context) for own in jobs}


def _rank_name(file: MeasuredFile, place: int, files_in_job: int) -> str:
    """Returns "rank N", or "file N" in a job without ranks: the file's own name can reveal a host name."""
    return f"rank {file.rank}" if file.rank is not None else f"file {place}" if files_in_job > 1 else ""


def _note_damage(file: MeasuredFile, name: str, context: ReadContext) -> None:
    faults = ["is cut off or damaged, and only what is whole was read"] if file.is_cut_off else []
    if file.dropped:
        faults.append(f"has at least {plural(file.dropped, 'event')} that could not be read")
    if faults:
        context.note_loss("corrupt", f"{name} {', and '.join(faults)}.")


def _note_lost(source: Source, rank: int | None, context: ReadContext) -> None:
    record([FileRead(source.path)])
    if (rank_name := f"rank {rank}") in context.exclude:
        context.excluded.add(rank_name)
    elif rank is None:
        context.note_loss("corrupt", f"A file that is named like the others {source.fault}, so a rank may be missing.")
    else:
        context.note_loss(
            "corrupt", f"The file of {rank_name} {source.fault}, so {rank_name} is missing from these times."
        )


def _with_devices(files: Sequence[MeasuredFile], context: ReadContext) -> list[MeasuredFile]:
    if active := [file for file in files if file.devices]:
        return active
    name = files[0].source.name
    if files[0].is_cut_off or files[0].dropped:
        raise InputError(f"{name}: the trace is cut off or damaged, and what is whole holds no device activity")
    if context.options.get(START.keyword) or context.options.get(END.keyword):
        raise InputError(f"{name}: no device activity was launched between --start and --end")
    raise InputError(f"{name}: the trace holds no device activity: no kernel and no copy. {_HOW_TO_RECORD}")


def _subjects(
    files: Sequence[MeasuredFile], rank_names: dict[Source, str], vocabulary: Vocabulary, context: ReadContext
) -> list[Subject]:
    named = _named_devices(files, rank_names)
    devices = _not_excluded([device for device, _ in named], context)
    refuse_other_times([file for file in files if f"rank {file.rank}" not in context.exclude], vocabulary.thresholds)
    refuse_other_paces(devices, {device.name: source.name for device, source in named}, vocabulary.thresholds)
    subjects = subjects_of(devices, context.select, vocabulary, in_one_file=len(files) == 1)
    if evidence := subjects[0].labels.get("lost.evidence"):
        context.note_loss("corrupt", f"The trace lacks kernel records. {evidence}")
    if ranks := files[0].world_size:
        subjects[0].metrics["ranks.in_job"] = ranks
    is_of_rocprof = subjects[0].labels.get("platform") == "ROCm" and files[0].source.reader in _WITH_DISPATCHES
    if len(files) == 1 and is_of_rocprof:
        return _with_dispatches(subjects, files[0].source, context)
    return subjects


def _named_devices(files: Sequence[MeasuredFile], rank_names: dict[Source, str]) -> list[tuple[MeasuredDevice, Source]]:
    """Names each device by its rank."""
    devices, uses = [], defaultdict[str, int](int)
    for file in files:
        rank_name = rank_names[file.source]
        for device in file.devices:
            name = rank_name if rank_name and len(file.devices) == 1 else f"{rank_name} {device.name}".strip()
            name = device.name if device.name.startswith("rank") else name
            uses[name] += 1
            devices.append((device._replace(name=name if uses[name] == 1 else f"{name}#{uses[name]}"), file.source))
    return devices


def _not_excluded(devices: list[MeasuredDevice], context: ReadContext) -> list[MeasuredDevice]:
    gone = [device.name for device in devices if device.name in context.exclude]
    if len(gone) == len(devices):
        raise InputError("--exclude leaves nothing to diagnose")
    if gone:
        context.excluded.update(gone)
        context.note("skipped", f"Left out, as asked: {listed(gone)}.")
    return [device for device in devices if device.name not in gone]


def _with_dispatches(subjects: list[Subject], source: Source, context: ReadContext) -> list[Subject]:
    """Adds the kernels of rocprofv3's table or database, which also gives their registers and their sizes."""
    from stalltree.readers.amd import profile_files

    # Its notices are dropped: the kernels that the counter reader leaves out are in the trace's ops.
    quiet = context.for_part(context.select, notices=[])
    try:
        with opened(source.path, shown=source.name) as stream:
            return joined([subjects, profile_files.read_for_trace(stream, quiet)], quiet, has_counters=False)
    except InputError:
        return subjects  # An early rocprofv3 records no registers or sizes, and damage is already noted.
