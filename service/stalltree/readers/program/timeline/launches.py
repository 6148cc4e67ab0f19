"""Sorts the host's launches of kernels and graphs by what became of them."""

from typing import NamedTuple

import numpy as np

from stalltree.readers.program.events import LATEST, NONE, Array
from stalltree.readers.program.timeline.device import Device, launching_calls
from stalltree.readers.program.timeline.intervals import Intervals, any_between


class Launches(NamedTuple):
    """The sorted start times of each kind of launching call."""

    recorded: Array  # Their work is in the trace, on any device.
    captured: Array  # They were captured into a graph, and did not run.
    without_work: Array
    graphs: Array  # The launches of graphs, with or without work.
    captures: Intervals


def launches_of(device: Device) -> Launches:
    process, calls = device.process, device.process.calls
    is_launch = process.categories(calls, "calls.kernels").among("launch") & (calls["link"] != NONE)
    # If no work is linked to its launch, the trace cannot show that a launch's work is missing.
    is_launch &= device.is_launched.any()
    has_work = np.zeros(len(calls) + 1, bool)  # NONE indexes the extra entry.
    has_work[device.call] = True
    if (is_launch & ~has_work[:-1]).any():
        has_work[launching_calls(process.trace.work, process)] = True
    has_work = has_work[:-1]
    # A thread whose work all ran on other devices launches nothing here. A thread with no recorded work may.
    is_launch &= device.is_own_call | ~np.isin(calls["thread"], calls["thread"][has_work])
    empty = calls[is_launch & ~has_work]
    empty = empty[np.argsort(empty["start"], kind="stable")]
    empty = empty["start"][~_is_nested_launch(empty, calls[has_work])]
    captures = _captures(device)
    is_captured = captures.holds(empty)
    return Launches(
        recorded=np.sort(calls["start"][device.is_own_call & has_work]),
        captured=empty[is_captured],
        without_work=empty[~is_captured],
        graphs=np.sort(calls["start"][is_launch & process.call_roles.among("graph")]),
        captures=captures,
    )


def _is_nested_launch(empty: Array, recorded: Array) -> Array:
    """Tells which calls without work are part of another launch, as a runtime call and its driver call are."""
    is_nested = np.zeros(len(empty), bool)
    for thread in np.unique(empty["thread"]):
        own = np.flatnonzero(empty["thread"] == thread)
        starts, ends = empty["start"][own], empty["end"][own]
        others = recorded[recorded["thread"] == thread]
        # Rounded times can make neighbours overlap, so one call must hold the middle of the other.
        holds_one = any_between(np.sort((others["start"] + others["end"]) // 2), starts + 1, ends - 1)
        is_nested[own] = holds_one | Intervals.of(others).holds((starts + ends) // 2)
        is_nested[own[1:]] |= (ends[1:] <= ends[:-1]) & (starts[1:] < ends[:-1])
    return is_nested


def _captures(device: Device) -> Intervals:
    """Returns the times from each start of a capture to its end. The recording can start or stop inside one."""
    calls, roles = device.process.calls, device.process.call_roles
    starts = np.sort(calls["start"][roles.among("begin_capture")])
    ends = np.sort(calls["end"][roles.among("end_capture")])
    if len(ends) and ends[0] < starts.min(initial=LATEST):
        starts = np.append(calls["start"].min(), starts)
    return Intervals(starts, np.append(ends, calls["end"].max(initial=0))[np.searchsorted(ends, starts)])
