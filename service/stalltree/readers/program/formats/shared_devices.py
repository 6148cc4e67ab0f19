"""Merges the traces of processes that share a device. Apart, each would show the other's kernels as idle time."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from stalltree.readers.program.events import NONE, Events, Trace, is_linked
from stalltree.readers.program.formats.lost_times import without_lost_times
from stalltree.readers.program.timeline.intervals import Intervals

# NCCL and RCCL refuse two ranks on one device, so processes that both run their kernels have a card each.
_COLLECTIVE = re.compile(r"[nr]ccl|msccl", re.IGNORECASE)
_COPIES = ("Memcpy", "Memset", "__amd_rocclr_")
_STRAY = 0.05  # Work on a device is stray if it takes no more than this share of the work on the busiest device.
_OVERLAP = 0.1  # Processes whose kernels run at the same time for more than this are not taking turns on one card.


class Certainty(IntEnum):
    """How certain it is that a device name, such as "GPU 0", means the same physical card in two processes."""

    NAME_ONLY = 0  # Each process may number its own cards from 0.
    LIKELY = 1
    PROVEN = 2


class Card(NamedTuple):
    certainty: Certainty = Certainty.NAME_ONLY
    identity: Hashable = None  # Cards that differ in it are not the same, whatever their names.


@dataclass(eq=False)
class ProcessTrace:
    """The events of one process, and the physical card behind each of its device names."""

    trace: Trace
    cards: dict[str, Card] = field(default_factory=dict)

    @cached_property
    def kernels(self) -> dict[str, Intervals]:
        """The intervals in which the process's kernels run, by device."""
        work, devices = self.trace.work, self.trace.devices
        copies = [number for name, number in self.trace.names.items() if name.startswith(_COPIES)]
        kernels = work[~np.isin(work["name"], copies)]
        return {device: Intervals.of(kernels[kernels["device"] == number]) for device, number in devices.items()}

    @cached_property
    def main_devices(self) -> list[str]:
        """The devices that the process computes on. Stray work, such as creating a context, does not count."""
        least = _STRAY * max((kernels.length for kernels in self.kernels.values()), default=0)
        return [device for device, kernels in self.kernels.items() if kernels.length > least]

    @cached_property
    def has_collectives(self) -> bool:
        return any(map(_COLLECTIVE.search, self.trace.names_in(self.trace.work)))

    def may_share(self, device: str, other: "ProcessTrace") -> bool:
        """Tells whether nothing in the file rules out that both processes mean one card by this device name."""
        own, theirs = (each.cards.get(device, Card()) for each in (self, other))
        ranks = {rank for each in (self, other) for rank in each.trace.device_ranks.values()}
        return own.identity == theirs.identity and len(ranks) < 2

    def shares(self, device: str, other: "ProcessTrace") -> bool:
        certainty = min(each.cards.get(device, Card()).certainty for each in (self, other))
        if not self.may_share(device, other):
            return False
        if certainty < Certainty.PROVEN and self.has_collectives and other.has_collectives:
            return False
        own, theirs = self.kernels[device], other.kernels[device]
        together = int(own.between(theirs.starts, theirs.ends).sum())
        return certainty >= Certainty.LIKELY or together <= _OVERLAP * min(own.length, theirs.length)


def one_trace_per_device(processes: Iterable[ProcessTrace], zero: int = 0) -> list[Trace]:
    """Returns traces of which no two have a device in common. Stray work joins the process that computes there.

    Events that have lost their time are dropped first. `zero` is the time that a 0 in the file has become.
    """
    processes = [ProcessTrace(without_lost_times(each.trace, zero), each.cards) for each in processes]
    working = [each for each in processes if len(each.trace.work)]
    if len(working) < 2:
        return [each.trace for each in processes]
    users: dict[str, list[ProcessTrace]] = {}
    for process in working:
        for device in process.main_devices:
            users.setdefault(device, []).append(process)
    groups = _groups(working, users)
    hosts = _hosts_of_strays(working, users)
    traces = [_joined(group, working, hosts) for group in groups]
    return traces + [each.trace for each in processes if each not in working]


def _groups(working: Sequence[ProcessTrace], users: dict[str, list[ProcessTrace]]) -> list[list[ProcessTrace]]:
    group_of = {process: [process] for process in working}
    for device, own in users.items():
        for first, second in combinations(own, 2):
            # Each must fit all: a small process beside two ranks that both say "GPU 0" does not make them one.
            left, right = ([each for each in group_of[one] if each in own] for one in (first, second))
            if second not in left and all(one.shares(device, other) for one in left for other in right):
                joined = sorted(group_of[first] + group_of[second], key=working.index)
                group_of |= dict.fromkeys(joined, joined)
    return [group for process, group in group_of.items() if group[0] is process]


def _hosts_of_strays(
    working: Sequence[ProcessTrace], users: dict[str, list[ProcessTrace]]
) -> dict[tuple[ProcessTrace, str], ProcessTrace]:
    """Returns, by process and device, the other process whose trace takes that stray work."""
    hosts = {}
    for visitor in working:
        for device in visitor.kernels.keys() - visitor.main_devices:
            own = users.setdefault(device, [])
            if host := next((each for each in own if visitor.may_share(device, each)), None):
                hosts[visitor, device] = host
            else:
                own.append(visitor)
    return hosts


def _joined(
    group: list[ProcessTrace], working: Sequence[ProcessTrace], hosts: dict[tuple[ProcessTrace, str], ProcessTrace]
) -> Trace:
    visitors = [visitor for (visitor, _), host in hosts.items() if host in group and visitor not in group]
    if len(group) == 1 and not visitors and all(visitor is not group[0] for visitor, _ in hosts):
        return group[0].trace
    trace = group[0].trace.without_events()
    trace.dropped = sum(each.trace.dropped for each in group)
    first_link = 0
    for process in (each for each in working if each in group or each in visitors):
        source, is_member = process.trace, process in group
        kept = [device for device in source.devices if hosts.get((process, device), process) in group]
        events, first_link = _with_new_links(_events_on(kept, source, with_host=is_member), first_link)
        trace.take(source, events, working.index(process))
        if is_member:
            trace.device_models = source.device_models | trace.device_models
            trace.device_ranks = source.device_ranks | trace.device_ranks
            trace.without_domain = source.without_domain | trace.without_domain
            trace.doubtful_ops = source.doubtful_ops | trace.doubtful_ops
    if len(group) > 1:
        busiest = sorted(group, key=lambda each: -sum(kernels.length for kernels in each.kernels.values()))
        trace.sharers = [working.index(each) for each in busiest]
    return trace


def _events_on(devices: Iterable[str], trace: Trace, *, with_host: bool) -> Events:
    """Returns these devices' work and its launches. `with_host` adds all host events but other devices' launches."""
    work, calls, ranges, frames = trace.events
    is_kept = np.isin(work["device"], [trace.devices[device] for device in devices])
    kept, others = is_linked(calls, work[is_kept]), is_linked(calls, work[~is_kept])
    if with_host:
        return Events(work[is_kept], calls[kept | ~others], ranges, frames)
    return Events(work[is_kept], calls[kept], ranges[:0], frames[:0])


def _with_new_links(events: Events, first: int) -> tuple[Events, int]:
    """Renumbers the correlation ids from `first`, since every process counts its own. Also returns the next free id."""
    links = np.unique(np.concatenate((events.work["link"], events.calls["link"])))
    for table in (events.work, events.calls):
        table["link"] = np.where(table["link"] == NONE, NONE, first + np.searchsorted(links, table["link"]))
    return events, first + len(links)
