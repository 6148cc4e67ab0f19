"""Finds the files of an AMD profile and reads them: a table or database, or a folder of passes and side files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stalltree.errors import InputError
from stalltree.figures import listed
from stalltree.readers.amd import KIND, PASS_FOLDER, tables
from stalltree.readers.amd.devices import AGENT_TABLE, Devices, devices_in_tables
from stalltree.readers.amd.dispatch import Dispatch
from stalltree.readers.amd.passes import collected_by, launches_in
from stalltree.readers.amd.subjects import subjects_of
from stalltree.readers.context import ReadContext
from stalltree.readers.signatures import SQLITE_START, Source
from stalltree.readers.stream import InputStream, opened
from stalltree.v1 import Subject

_CSV = r"\.csv(\.gz|\.zst)?$"
_PASS = re.compile(rf"(pmc_perf(_\w+)?|counter_collection){_CSV}")
# Earlier profilers keep the level counters (for latencies and occupancy) and the timestamps beside the joined table.
_SIDE = re.compile(rf"(SQ_\w*LEVEL\w*|timestamps){_CSV}")
_OF_ONE_RUN = re.compile(rf"(counter_collection|kernel_trace){_CSV}")
_LEVEL = re.compile(rf"(?:^|pmc_perf_)(SQ_\w*?LEVEL\w*?)(?:_ACCUM)?{_CSV}")


@dataclass
class _Profile:
    name: str
    select: str
    is_trace: bool = False
    files: list[list[Dispatch]] = field(default_factory=list)
    neighbours: dict[Path, None] = field(default_factory=dict)
    devices: Devices = field(default_factory=Devices)

    @property
    def dispatches(self) -> list[Dispatch]:
        return [dispatch for file in self.files for dispatch in file]


def read(stream: InputStream, context: ReadContext, *, is_trace: bool = False) -> list[Subject]:
    profile = _Profile(stream.name, context.select, is_trace)
    _add_file(stream, profile, context)
    return _subjects(profile, context)


def read_for_trace(stream: InputStream, context: ReadContext) -> list[Subject]:
    """Reads a trace's kernels. A trace groups launches by name and grid, so they are not split by duration here."""
    return read(stream, context, is_trace=True)


def read_together(sources: Sequence[Source], context: ReadContext) -> dict[int, list[Subject]]:
    """Reads each path as a profile of its own, unless the paths are the passes of one profile."""
    profiles: dict[int, _Profile] = {}
    for source in sources:
        profile = profiles.setdefault(source.number, _Profile(source.name, source.select))
        if source.path.is_dir():
            _add_folder(source, profile, context)
        else:
            with opened(source.path, shown=source.name) as stream:
                _add_file(stream, profile, context)
    if _are_passes(list(profiles.values())):
        names = listed(list(dict.fromkeys(context.names.of(source.path) for source in sources)), 4)
        context.note(
            "assumed", f"Read as the passes of one run, since they count different things of the same kernels: {names}."
        )
        profiles = {min(profiles): _as_one(list(profiles.values()), context.select)}
    return {number: _subjects(profile, context) for number, profile in profiles.items()}


def _are_passes(profiles: Sequence[_Profile]) -> bool:
    counted = {collected_by(profile.dispatches) for profile in profiles}
    kernels = {frozenset((each.name, each.shape) for each in profile.dispatches) for profile in profiles}
    # A whole workload has passes of its own.
    are_single = all(len(set(map(collected_by, profile.files))) == 1 for profile in profiles)
    return len(counted) == len(profiles) > 1 and len(kernels) == 1 and are_single


def _as_one(profiles: Sequence[_Profile], select: str) -> _Profile:
    whole = _Profile(profiles[0].name, select)
    for profile in profiles:
        whole.files += profile.files
        whole.neighbours |= profile.neighbours
        whole.devices |= profile.devices
    return whole


def _add_folder(source: Source, profile: _Profile, context: ReadContext) -> None:
    parts = [path for path in source.path.iterdir() if path.is_dir() and re.fullmatch(PASS_FOLDER, path.name)]
    paths = [*source.path.iterdir(), *(path for part in parts for level in ("*", "*/*") for path in part.glob(level))]
    files = sorted(path for path in paths if path.is_file())
    if not (passes := [path for path in files if _PASS.search(path.name)]):
        raise InputError(f"{source.name}: holds no pmc_perf.csv or *counter_collection.csv")
    for path in passes:
        with opened(path) as stream:
            profile.files.append(_dispatches_in(stream, profile, context))
    profile.neighbours |= dict.fromkeys(files)


def _add_file(stream: InputStream, profile: _Profile, context: ReadContext) -> None:
    profile.files.append(_dispatches_in(stream, profile, context))
    if stream.path and (_PASS.search(stream.path.name) or profile.is_trace or stream.head.startswith(SQLITE_START)):
        profile.neighbours |= dict.fromkeys(_neighbours_of(stream.path))


def _neighbours_of(named: Path) -> list[Path]:
    """Returns the files in the same folder, except other runs' agent tables, which can describe other machines."""
    files = sorted(path for path in named.parent.iterdir() if path.is_file())
    own = named.with_name(_OF_ONE_RUN.sub(AGENT_TABLE, named.name))
    if own == named or own not in files:
        return files
    return [path for path in files if path == own or not path.name.endswith(AGENT_TABLE)]


def _dispatches_in(stream: InputStream, profile: _Profile, context: ReadContext) -> list[Dispatch]:
    catalogue = context.catalogue(KIND)
    if stream.head.startswith(SQLITE_START):
        from stalltree.readers.amd import rocpd
        from stalltree.readers.database import database_in

        with database_in(stream) as database:
            dispatches = rocpd.dispatches_in(database, stream.name, context)
            profile.devices.update(rocpd.devices_in(database, stream.name, catalogue))
    else:
        dispatches = tables.dispatches_in(stream, context)
    level = _LEVEL.search(stream.path.name) if stream.path else None
    for dispatch in dispatches:
        dispatch.name_levels(level[1] if level else "", catalogue)
    return dispatches


def _subjects(profile: _Profile, context: ReadContext) -> list[Subject]:
    launches = launches_in(profile.files, context)
    if not any(launch.counters for launch in launches):
        raise InputError(f"{profile.name}: holds no kernel with a counter that Stalltree knows")
    for path in profile.neighbours:
        if _SIDE.match(path.name):
            with opened(path) as stream:
                _take_from_side(launches, _dispatches_in(stream, profile, context))
    devices = profile.devices or devices_in_tables(profile.neighbours, profile.name, context.catalogue(KIND))
    return subjects_of(
        launches, devices, context.for_part(profile.select, context.notices), by_time=not profile.is_trace
    )


def _take_from_side(launches: Sequence[Dispatch], side: Sequence[Dispatch]) -> None:
    """Copies a side file's level counters to the launches, and its durations to the launches that have none."""
    by_id_and_name = defaultdict(list)
    for dispatch in reversed(side):
        by_id_and_name[dispatch.id, dispatch.name].append(dispatch)
    for launch in launches:
        if same := by_id_and_name[launch.id, launch.name]:
            dispatch = same.pop()
            launch.counters |= {name: value for name, value in dispatch.counters.items() if ":" in name}
            launch.duration = dispatch.duration if launch.duration is None else launch.duration
