"""Analyses one device in stages: time split, launches, lost work, steps, host activity, and the causes of gaps."""

from stalltree.readers.program.events import LATEST
from stalltree.readers.program.timeline.device import Device
from stalltree.readers.program.timeline.gaps import gaps_in
from stalltree.readers.program.timeline.host import HostActivity
from stalltree.readers.program.timeline.intervals import Span
from stalltree.readers.program.timeline.launches import launches_of
from stalltree.readers.program.timeline.lost_work import LostWork
from stalltree.readers.program.timeline.steps import steps_of
from stalltree.readers.program.timeline.time_split import TimeSplit


class Timeline:
    def __init__(self, device: Device, since: int | None = None, until: int = LATEST) -> None:
        """`since` and `until` bound the launches that --start and --end choose."""
        self.device, self.since = device, since
        self.split = TimeSplit(device)
        self.launches = launches_of(device)
        self.chosen = Span(-LATEST if since is None else since, until)
        self.lost_work = LostWork(device, self.launches, self.split.busy, self.chosen)
        self.steps = steps_of(device, self.launches, self.lost_work, since)
        self.steady = self.steps.steady
        # The window is what the tree divides. It reaches beyond the device's work only where a lone step does.
        self.window = Span(min(self.steady.start, device.window.start), max(self.steady.end, device.window.end))
        self.host = HostActivity(device, self.window.start, self.steps, self.launches.captures)
        self.gaps = gaps_in(self.window, device, self.split.busy, self.host, self.lost_work.times)
        self.steady_gaps = gaps_in(self.steady, device, self.split.busy, self.host, self.lost_work.times)
        self.steady_shares = self.split.shares(self.steady)
        self.is_steady = self.steps.launched.holds(device.launched_at)
