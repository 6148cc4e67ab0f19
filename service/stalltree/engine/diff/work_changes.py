"""Finds whether the second run did the work of the first, kernel by kernel."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from stalltree.engine.analysis import Analysis
from stalltree.engine.diff.change_text import name_of
from stalltree.engine.diff.run_pair import RunPair, TimedRun

# An op that is named with its shapes, as in "Matmul 512x64", is the same op at another size.
_SHAPE = re.compile(r"\b\d+(x\d+)+")


class Work(NamedTuple):
    """The launches of one kernel at one size, in one step or else in the whole run."""

    kernel: str
    owner: Analysis  # The kernel's own subject, or the op that launched the kernel.
    time_ns: float
    launches: float | None
    grid: float | None = None
    # Of one launch.
    computed: float | None = None
    moved: float | None = None


class Shortfall(NamedTuple):
    """Work of the first run that the second run lacks."""

    name: str
    time_ns: float
    # The kernel's launches in each run, or the sizes of those launches that differ.
    before: float = 0.0
    after: float = 0.0


class SharedKernel(NamedTuple):
    """A kernel that both runs have."""

    time_ns: float  # The time and the launches are the first run's.
    launches: float
    launch_factor: float  # The second run's launches over the first run's.


@dataclass
class WorkChanges:
    # All the work of each run.
    before: list[Work] = field(default_factory=list)
    after: list[Work] = field(default_factory=list)
    vanished: list[Shortfall] = field(default_factory=list)
    fewer_launches: list[Shortfall] = field(default_factory=list)
    # Kernels whose work is known only by their grids.
    smaller_grids: list[Shortfall] = field(default_factory=list)
    # Kernels whose shapes or counters show less work. `before` and `after` are times for the first run's work.
    less_work: list[Shortfall] = field(default_factory=list)
    other_grids: list[Shortfall] = field(default_factory=list)
    shared: list[SharedKernel] = field(default_factory=list)
    new_ns: float = 0.0  # The time of the kernels that only the second run has.
    longer_ns: float = 0.0  # The time by which shared kernels grew.


def work_of(analysis: Analysis, run: TimedRun) -> list[Work]:
    gate, period = analysis.gate, analysis.period(run.per) if run.is_per_step else None
    if not gate.kernels:
        time = run.time_of(analysis) if run.is_per_step else analysis.diagnosis.time_ns
        launches = None if run.is_per_step else analysis.count
        kernel = _SHAPE.sub("", analysis.name) if gate.computed and not analysis.size else analysis.name
        found = [Work(kernel, analysis, time, launches, analysis.size, gate.computed, gate.moved)]
    elif period:
        steady_share = period.time_ns * period.times / (analysis.diagnosis.time_ns or 1)
        found = [
            Work(
                each.name,
                analysis,
                (each.time_ns * steady_share if each.steady_ns is None else each.steady_ns) / period.times,
                each.steady_launches and each.steady_launches / period.times,
                each.blocks,
            )
            for each in gate.kernels
        ]
    else:
        found = [Work(each.name, analysis, each.time_ns, each.launches, each.blocks) for each in gate.kernels]
    found = [work for work in found if work.time_ns and work.launches != 0]
    return [work._replace(launches=None, grid=None) for work in found] if gate.is_bucketed else found


def work_changes(runs: RunPair) -> WorkChanges:
    old, new = (_by_kernel(run, runs.excluded) for run in runs.both)
    if len(old) == len(new) == len(runs.pairs) == 1 and old.keys() != new.keys() and not runs.pairs[0].before.is_run:
        return WorkChanges()  # Two lone kernels are a pair whatever their names and sizes.
    changes = WorkChanges(
        before=list(chain(*old.values())),
        after=list(chain(*new.values())),
        new_ns=sum(time_in(now) for kernel, now in new.items() if kernel not in old),
    )
    for kernel, was in old.items():
        if kernel in new:
            _compare(was, new[kernel], changes, runs)
        else:
            changes.vanished.append(Shortfall(_name(was), time_in(was)))
    return changes


def _by_kernel(run: TimedRun, excluded: Collection[str]) -> dict[str, list[Work]]:
    members = [each for each in run.hierarchy.members if not each.is_run]
    found: dict[str, list[Work]] = defaultdict(list)
    # A run that only copies has no other work.
    for analysis in [each for each in members if not each.gate.is_overhead] or members:
        for work in work_of(analysis, run):
            if (analysis.name or analysis.id) not in excluded and work.kernel not in excluded:
                found[work.kernel].append(work)
    return found


def _compare(was: list[Work], now: list[Work], changes: WorkChanges, runs: RunPair) -> None:
    """Notes how the launches of one kernel changed."""
    old_ns, new_ns, tolerances, per_step = time_in(was), time_in(now), runs.tolerances, runs.before.is_per_step
    both, kept_share = [*was, *now], 1 - tolerances["gate.same_work"]
    old_count, new_count = _total(was, "launches"), _total(now, "launches")
    # Fewer and longer launches may be a slower kernel in a shorter profile, so they have absorbed nothing.
    if new_ns > old_ns and not tolerances.is_unchanged(old_ns, new_ns) and new_count >= old_count:
        changes.longer_ns += new_ns - old_ns
    if any(work.launches is None for work in both):
        return
    size = _first_known(both, "grid", "computed")
    lacking, extra = list(_unmatched(was, now, size)), list(_unmatched(now, was, size))
    name = _name(lacking or was)
    if lacking and extra and size == "grid":
        grids = (_total(each, size) / _total(each, "launches") for each in (lacking, extra))
        changes.other_grids.append(Shortfall(name, time_in(lacking), *grids))
    # Bytes count only where FLOPs are unknown, since a matmul reads the same weights for any batch.
    measure = _first_known(both, "computed", "moved") if size else ""
    shares = [_total(extra, each) / _total(lacking, each) for each in (measure, size) if each and lacking]
    if max(shares, default=0.0) >= kept_share:
        changes.shared.append(SharedKernel(old_ns, old_count, max(1.0, new_count / old_count)))
        return
    # A launch at the edge of the steady steps can fall inside or outside, so less than one launch per step is no loss.
    has_fewer = new_count <= max(old_count - 1, kept_share * old_count) if per_step else new_count < old_count
    changes.shared.append(SharedKernel(old_ns, old_count, max(new_count / old_count, 0.0 if has_fewer else 1.0)))
    if has_fewer and lacking:
        by_count = time_in(lacking) * (old_count - new_count) / _total(lacking, "launches")
        changes.fewer_launches.append(Shortfall(name, max(by_count, old_ns - new_ns), old_count, new_count))
    elif extra and shares and _total(now, size) < kept_share * _total(was, size):
        # A smaller input saves time only in proportion to its threads, FLOPs and bytes. A real fix saves more.
        is_a_fix = size == "grid" and time_in(extra) * tolerances.allowed < min(shares) * time_in(lacking)
        if not measure:
            changes.smaller_grids.append(changes.other_grids[-1])
        elif shares[0] and not is_a_fix:
            changes.less_work.append(Shortfall(name, time_in(lacking), time_in(lacking), time_in(extra) / shares[0]))


def _first_known(works: Sequence[Work], *measures: str) -> str:
    """Returns the first measure that all these launches have, or ""."""
    return next((measure for measure in measures if all(getattr(work, measure) for work in works)), "")


def _unmatched(own: Sequence[Work], other: Sequence[Work], size: str) -> Iterator[Work]:
    """Yields the launches for which the other run has none of the same size."""
    own_counts, other_counts = _launches_by(size, own), _launches_by(size, other)
    for work in own:
        own_count, other_count = own_counts[getattr(work, size, None)], other_counts[getattr(work, size, None)]
        if own_count > other_count and not math.isclose(own_count, other_count):
            share = 1 - other_count / own_count
            yield work._replace(time_ns=work.time_ns * share, launches=(work.launches or 0.0) * share)


def _launches_by(size: str, works: Sequence[Work]) -> dict[float | None, float]:
    launches: dict[float | None, float] = defaultdict(float)
    for work in works:
        launches[getattr(work, size, None)] += work.launches or 0.0
    return launches


def _total(works: Sequence[Work], measure: str) -> float:
    """Returns the launches, or the sum of a measure over them."""
    return sum((work.launches or 0.0) * (1 if measure == "launches" else getattr(work, measure)) for work in works)


def time_in(kernels: Sequence[Work | Shortfall | SharedKernel]) -> float:
    return sum(each.time_ns for each in kernels)


def _name(works: Sequence[Work]) -> str:
    """Returns the name by which --exclude knows the costliest of these kernels."""
    return name_of(max(works, key=lambda work: work.time_ns).owner.diagnosis.subject)
