"""Compares the ranks of a job, which wait for each other in collectives.

A collective ends on all its ranks together, so its shortest duration is the transfer and the rest is waiting. The
late rank, which the others wait for, is therefore the rank that waits least. This needs no common clock.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import mean, median

import numpy as np

from stalltree.readers.program.measured_device import UNCHANGED, Collectives, MeasuredDevice
from stalltree.readers.program.timeline.host import CAUSES, COLLECTIVES, PROFILER
from stalltree.v1 import Site

# Two savings from making the late rank keep up: by itself, and after `late_cause` is removed from all ranks.
LEVELLING, IMBALANCE = "levelling", "imbalance"

_PARTS = {"compute": "steady.compute"} | {cause: f"idle.{cause}" for cause in CAUSES}
_UNKNOWN = "unknown"
_MOST_RANKS_LISTED = 1024


class Ranks:
    def __init__(self, devices: Sequence[MeasuredDevice], thresholds: Mapping[str, float]) -> None:
        self._devices, self._thresholds = devices, thresholds
        self._communicating = [device for device in devices if device.collectives]
        # By rank: its exposed waiting in the steady steps, and all its waiting, also in warm-up and behind compute.
        self._waited: dict[str, float] = defaultdict(float)
        self._all_waiting: dict[str, float] = defaultdict(float)
        self._last: dict[str, int] = defaultdict(int)  # By rank: the collectives that it reached last.
        self._matched = 0
        for key in sorted({key for device in self._communicating for key in device.collectives}):
            self._match(
                {device.name: device.collectives[key] for device in self._communicating if key in device.collectives}
            )
        self.pace_setter = self._pace_setter()
        self._others = [device for device in self._communicating if device is not self.pace_setter]

    def saved(self, shown: MeasuredDevice) -> dict[str, float]:
        """Returns the share of the time that each change saves. In a job, it is made on all ranks.

        Only the late rank has savings, since the job's gains are shares of the late rank's time.
        """
        pace = self.pace_setter
        if not self._waited:
            return dict(shown.saved)
        if shown is not pace:
            return {}
        whole = self._slowest(UNCHANGED)
        saved = {change: max(0.0, min(share, whole - self._slowest(change))) for change, share in pace.saved.items()}
        saved[LEVELLING], saved[IMBALANCE] = self._levelled(UNCHANGED), self._levelled(self.late_cause)
        saved[COLLECTIVES] = max(0.0, pace.saved[COLLECTIVES] - self._waiting(pace))
        return saved

    @cached_property
    def late_cause(self) -> str:
        """Returns the part in which the late rank most exceeds the median rank, if it explains the others' wait."""
        excess = {part: late - others for part in _PARTS for late, others in [self._late_and_others(part)]}
        waiting = mean(self._waiting(device) * self._scale(device) for device in self._others)
        cause = max(excess, key=excess.__getitem__)
        return cause if excess[cause] > self._thresholds["ranks.explained"] * waiting else _UNKNOWN

    def facts(self, shown: MeasuredDevice) -> dict[str, float]:
        facts = {"ranks": float(len(self._devices))}
        if self._waited:
            facts["steady.waiting"] = self._waited.get(shown.name, 0.0)
        if self._waited and shown is self.pace_setter:
            facts["late.waiting"], facts["others.waiting"] = self._waiting(shown), self._others_waiting
            if self.late_cause != _UNKNOWN:
                facts["late.part"], facts["others.part"] = self._late_and_others(self.late_cause)
            if self._matched:
                facts |= {"collectives": self._matched, "late.last": self._last[shown.name]}
        return facts

    def labels(self) -> dict[str, str]:
        return {"late.rank": self.pace_setter.name, "late.cause": self.late_cause} if self._waited else {}

    def sites(self) -> list[Site]:
        """Returns each rank with its own split, and with its lateness if it waits far less than the median rank."""
        sites, usual = [], median(map(self._waiting, self._devices))
        for device in self._devices[:_MOST_RANKS_LISTED]:
            site = Site(name=device.name, kind="rank", metrics={"rank.time": device.run.duration_ns})
            if steps := device.run.metrics.get("steps"):
                site.metrics["rank.step"] = device.run.metrics["steady.time"] / steps
            for part in ("compute", "communication", "copies", "idle"):
                site.metrics[f"rank.{part}"] = device.run.metrics[f"time.{part}"] / device.run.duration_ns
            if device.name in self._waited and device.collectives:
                site.metrics["rank.lateness"] = max(
                    0.0, usual * self._thresholds["ranks.late_below"] - self._waiting(device)
                )
            sites.append(site)
        return sites

    def _match(self, by_rank: dict[str, Collectives]) -> None:
        if len(by_rank) < 2:
            return
        if len({len(each.durations) for each in by_rank.values()}) == 1:
            durations = np.stack([each.durations for each in by_rank.values()])
            shortest, names = durations.min(axis=0), list(by_rank)
            self._matched += len(shortest)
            for rank in durations.argmin(axis=0).tolist():
                self._last[names[rank]] += 1
            parts = {name: 1 - shortest / np.maximum(each.durations, 1) for name, each in by_rank.items()}
        else:
            # The ranks' recordings do not hold the same collectives, so only their means can be compared.
            means = {name: max(1.0, each.durations.mean()) for name, each in by_rank.items()}
            parts = {name: 1 - min(means.values()) / own for name, own in means.items()}
        fewest = min(len(each.durations) for each in by_rank.values())
        for name, part in parts.items():
            self._all_waiting[name] += float((by_rank[name].durations * part).mean()) * fewest
            self._waited[name] += float((by_rank[name].steady_shares * part).sum())

    def _pace_setter(self) -> MeasuredDevice:
        """Returns the rank that the others wait for. Without collectives, returns the busiest rank."""
        if self._waited:
            matched = [device for device in self._communicating if device.name in self._all_waiting]
            return min(matched, key=lambda device: self._all_waiting[device.name])
        return max(self._devices, key=lambda device: device.run.duration_ns - device.run.metrics["time.idle"])

    def _slowest(self, change: str) -> float:
        return max(self._alone(device, change) for device in self._communicating)

    def _levelled(self, change: str) -> float:
        """Returns the further saving, after the change, if the late rank keeps up with the median rank."""
        pace = self.pace_setter
        others_paused = max(map(self._paused, self._others))
        own_waiting = max(0.0, min(self._waiting(pace) - others_paused, pace.saved[COLLECTIVES]))
        behind = self._alone(pace, change) - median(self._alone(device, change) for device in self._others)
        behind -= self._paused_longer
        return own_waiting + max(0.0, min(behind, self._others_waiting - own_waiting))

    def _late_and_others(self, part: str) -> tuple[float, float]:
        others = median(_share(device, _PARTS[part]) * self._scale(device) for device in self._others)
        return _share(self.pace_setter, _PARTS[part]), others

    def _alone(self, device: MeasuredDevice, change: str) -> float:
        return device.alone.get(change, device.alone[UNCHANGED]) * self._scale(device)

    def _scale(self, device: MeasuredDevice) -> float:
        """Returns the factor from a rank's shares to shares of the late rank's time. All ranks' steps are as long."""
        own, late = device.run.metrics, self.pace_setter.run.metrics
        have_steps = own.get("steps.warm_up", 0) and late.get("steps.warm_up", 0)
        return 1.0 if have_steps else own["steady.time"] / late["steady.time"]

    @property
    def _others_waiting(self) -> float:
        return max(0.0, mean(map(self._waiting, self._others)) - self._paused_longer)

    @property
    def _paused_longer(self) -> float:
        """Returns how much longer the profiler pauses the late rank than the others. No fix gains that share."""
        return max(0.0, self._paused(self.pace_setter) - median(map(self._paused, self._others)))

    def _paused(self, device: MeasuredDevice) -> float:
        return _share(device, f"idle.{PROFILER}") * self._scale(device)

    def _waiting(self, device: MeasuredDevice) -> float:
        return self._waited.get(device.name, 0.0) / device.run.metrics["steady.time"]


def _share(device: MeasuredDevice, fact: str) -> float:
    return device.run.metrics[fact] / device.run.metrics["steady.time"]
