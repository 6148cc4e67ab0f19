"""Runs the stages over one device, each on the results of those before."""

from stalltree.readers.program.timeline.device import Device
from stalltree.readers.program.timeline.gaps import gaps_in
from stalltree.readers.program.timeline.host import Host
from stalltree.readers.program.timeline.intervals import Span
from stalltree.readers.program.timeline.split import Split
from stalltree.readers.program.timeline.steps import steps_of


class Timeline:
    def __init__(self, device: Device, since: int | None = None) -> None:
        """`since` is the moment from which the user asked to read, if they did."""
        self.device, self.since = device, since
        self.split = Split(device)
        self.steps = steps_of(device, since)
        self.steady = self.steps.steady
        # What the tree divides. It starts before the first work only where a lone step does.
        self.window = Span(min(self.steady.start, device.window.start), device.window.end)
        self.host = Host(device, self.window.start, has_steps=self.steps.steady_count > 1)
        self.gaps = gaps_in(self.window, device, self.split.busy, self.host)
        self.steady_gaps = gaps_in(self.steady, device, self.split.busy, self.host)
        self.steady_shares = self.split.shares(self.steady)
        self.is_steady = self.steps.launched.holds(device.asked)
