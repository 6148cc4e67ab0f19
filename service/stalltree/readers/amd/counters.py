"""Reads a counter table alone, or a workload folder with its passes and side files."""

import re
from pathlib import Path

from stalltree.errors import InputError
from stalltree.figures import plural
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.amd import KIND
from stalltree.readers.amd.devices import read_devices
from stalltree.readers.amd.dispatches import Dispatch, Dispatches
from stalltree.readers.job import Job
from stalltree.readers.repeats import Repeat, medians
from stalltree.readers.stream import InputStream, opened
from stalltree.v1 import Subject

_MAIN = re.compile(r"(pmc_perf(_\d+)?|counter_collection)\.csv(\.gz)?$")
# One counter means something else in each of these files.
_LEVELS = re.compile(r"(SQ_\w*LEVEL\w*)\.csv(\.gz)?$")
_RUNTIME = "__amd_rocclr_"
_SHAPE = ("grid_size", "grd", "workgroup_size", "wgr")


def read(stream: InputStream, job: Job) -> list[Subject]:
    dispatches = Dispatches(job.catalogue(KIND))
    dispatches.read(stream)
    beside = _files(stream.path.parent) if stream.path and _MAIN.search(stream.path.name) else []
    return _subjects(stream.name, dispatches, beside, job)


def read_folder(folder: Path, job: Job) -> list[Subject]:
    files, dispatches = _files(folder), Dispatches(job.catalogue(KIND))
    if not (passes := [path for path in files if _MAIN.search(path.name)]):
        raise InputError(f"{folder}: holds no pmc_perf.csv or *counter_collection.csv")
    for path in passes:
        with opened(path) as stream:
            dispatches.read(stream)
    return _subjects(str(folder), dispatches, files, job)


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file())


def _subjects(name: str, dispatches: Dispatches, beside: list[Path], job: Job) -> list[Subject]:
    for path in beside:
        if (level := _LEVELS.match(path.name)) or path.name == "timestamps.csv":
            with opened(path) as stream:
                dispatches.read(stream, adds=False, prefix=f"{level[1]}:" if level else "")
    own = _without_runtime(dispatches.all(), job)
    if not any(dispatch.counters for dispatch in own):
        raise InputError(f"{name}: holds no kernel with a counter that Stalltree knows")
    repeats = [Repeat(d.id, (d.name, *map(d.counters.get, _SHAPE)), d.duration, d) for d in own]
    catalogue = job.catalogue(KIND)
    devices = read_devices(beside, catalogue)
    return [_filled(subject, dispatch, devices, catalogue) for subject, dispatch in medians(repeats, job.select)]


def _without_runtime(dispatches: list[Dispatch], job: Job) -> list[Dispatch]:
    """Leaves out the runtime's kernels, unless they are selected or are all that there is."""
    own = [d for d in dispatches if not d.name.startswith(_RUNTIME) or d.id == job.select] or dispatches
    if skipped := len(dispatches) - len(own):
        count = plural(skipped, "dispatch", "dispatches")
        job.note("skipped", f"Left out: {count} of the runtime's own {_RUNTIME}* kernels.")
    return own


def _filled(subject: Subject, dispatch: Dispatch, devices: dict[str, Subject], catalogue: Catalogue) -> Subject:
    subject.kind, subject.name = KIND, dispatch.name
    plan = catalogue.plan((name, "") for name in dispatch.counters)
    values = list(dispatch.counters.values())
    subject.metrics.update(plan.metrics(values.__getitem__))
    if devices:
        subject.MergeFrom(devices.get(re.sub(r"\D", "", dispatch.agent)) or next(iter(devices.values())))
    return subject
