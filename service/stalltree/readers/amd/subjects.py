"""Makes one subject of the launches that have the same kernel, sizes and resources."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from stalltree.figures import figure, plural
from stalltree.ids import UniqueIds
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.amd import KIND
from stalltree.readers.amd.devices import Devices, infer_device
from stalltree.readers.amd.dispatch import Dispatch
from stalltree.readers.context import ReadContext
from stalltree.readers.kernel_origins import ORIGIN, origin_of
from stalltree.readers.repeats import Repeat, apart_by_time, groups_of, medians
from stalltree.v1 import Subject

_ROTATING = "Groups of counters rotate over its launches, so its figures are from several, taken to be alike."
_RUNTIME = "__amd_rocclr_"
# An autotuner compiles one name several times.
_BUILD = ("registers.vector", "registers.accumulator", "launch.shared", "launch.scratch")


def subjects_of(
    launches: Sequence[Dispatch], devices: Devices, context: ReadContext, *, by_time: bool
) -> list[Subject]:
    """Returns the subjects, costliest first. `by_time` also separates launches whose durations differ widely."""
    catalogue = context.catalogue(KIND)
    build = [counter.lower() for fact in _BUILD for counter in catalogue.facts[fact].counters]
    ids = UniqueIds()
    own = _without_runtime([replace(launch, id=ids.claim(launch.id)) for launch in launches], context)
    repeats = [Repeat(launch.id, _grouping_key(launch, build, devices), launch.duration, launch) for launch in own]
    if by_time:
        repeats = apart_by_time(repeats)
    group_of = {repeat.detail: group for group in groups_of(repeats) for repeat in group}
    chosen = medians(repeats, context.select)
    for subject, launch in chosen:
        subject.kind, subject.name = KIND, launch.name
        if origin := origin_of(launch.name, catalogue, "HIP"):
            subject.labels[ORIGIN] = origin
        _fill(subject, launch, [repeat.detail for repeat in group_of[launch]], catalogue)
        subject.MergeFrom(devices.of(launch.agent))
    if not devices:
        for agent in {launch.agent for _, launch in chosen}:
            infer_device([subject for subject, launch in chosen if launch.agent == agent])
    return [subject for subject, _ in chosen]


def _grouping_key(launch: Dispatch, build: Sequence[str], devices: Devices) -> Hashable:
    architecture = devices.of(launch.agent).labels.get("architecture")
    return launch.name, launch.shape, tuple(map(launch.counters.get, build)), architecture


def _without_runtime(launches: Sequence[Dispatch], context: ReadContext) -> Sequence[Dispatch]:
    """Leaves out the runtime's kernels, unless they are selected or are all that there is."""
    skipped = {launch for launch in launches if launch.name.startswith(_RUNTIME) and launch.id != context.select}
    if not skipped or len(skipped) == len(launches):
        return launches
    time = sum(max(0.0, launch.duration or 0.0) for launch in skipped)
    count, taking = plural(len(skipped), "dispatch", "dispatches"), f", taking {figure(time, 'ns')}" if time else ""
    context.note("skipped", f"Left out: {count} of the runtime's own {_RUNTIME}* kernels{taking}.")
    return [launch for launch in launches if launch not in skipped]


def _fill(subject: Subject, launch: Dispatch, alike: Sequence[Dispatch], catalogue: Catalogue) -> None:
    """Gives the subject the launch's facts. Counters that the launch lacks come from the launch nearest in duration."""
    counters = dict(launch.counters)
    for other in sorted(alike, key=lambda other: abs((other.duration or 0.0) - (launch.duration or 0.0))):
        if not other.counters.keys() <= counters.keys():
            counters = other.counters | counters
    if len(counters) > len(launch.counters):
        subject.notices.add(code="assumed", message=_ROTATING)
    values = list(counters.values())
    subject.metrics.update(catalogue.plan((name, "") for name in counters).metrics(values.__getitem__))
