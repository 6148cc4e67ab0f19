"""Makes the pictures of a job, with a lane for each device: one of a steady step, and one of the whole trace."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from stalltree.figures import figure
from stalltree.readers.program.measured_device import MeasuredDevice
from stalltree.readers.program.timeline.slices import Slices
from stalltree.v1 import Lane, Timeline

_MOST_LANES = 16
_MOST_EDGES = 50  # More would hide the slices.
_DIGITS = 5


def pictures_of(
    devices: Sequence[MeasuredDevice], shown: MeasuredDevice, late: MeasuredDevice, *, in_one_file: bool
) -> list[Timeline]:
    """`shown` is the device whose tree is given, and `late` sets the pace. Both always get a lane."""
    chosen = {device.name for device in (shown, late)}
    chosen.update([device.name for device in devices if device.name not in chosen][: _MOST_LANES - len(chosen)])
    drawn = [device for device in devices if device.name in chosen]
    ahead, on_clocks = _clocks(drawn, shown, in_one_file)
    left_out = f"{len(drawn)} of {len(devices):,} devices are drawn." if len(drawn) < len(devices) else ""
    remark = f"{on_clocks} {left_out}".strip()
    timelines = []
    if step := _one_step(drawn, shown, ahead):
        is_step = shown.run.metrics["steps.named"]
        title, noun = ("One steady step", "Step") if is_step else ("One repeat of the main loop", "Repeat")
        own = next(part for device, part in zip(drawn, step, strict=True) if device is shown)
        lanes = _lanes(drawn, step, ahead, with_steps=False)
        timelines.append(
            Timeline(title=title, remark=remark, choice=_caption(noun, own, shown.sliced.edges), lanes=lanes)
        )
    whole = [device.sliced.window for device in drawn]
    lanes = _lanes(drawn, whole, ahead, with_steps=True)
    return [*timelines, Timeline(title="The whole trace", remark=remark, lanes=lanes)]


def _clocks(devices: Sequence[MeasuredDevice], shown: MeasuredDevice, in_one_file: bool) -> tuple[dict[str, int], str]:
    """Returns how far each device's clock is ahead of the shown device's, and a remark on how that is known."""
    if len(devices) == 1:
        return {shown.name: 0}, ""
    # Collectives end on all ranks together, so they are more exact than the hosts' own clocks.
    leads = {device.name: _leads_at_collectives(device, shown) for device in devices}
    if all(leads.values()):
        ahead = {name: sorted(own)[len(own) // 2] for name, own in leads.items()}
        return ahead, "The devices' clocks are aligned by the ends of their collectives."
    if in_one_file:
        return dict.fromkeys(leads, 0), ""
    ahead = {device.name: device.sliced.window.span.start - shown.sliced.window.span.start for device in devices}
    return ahead, "The files' collectives do not match, so each lane starts with its own first work."


def _leads_at_collectives(device: MeasuredDevice, shown: MeasuredDevice) -> list[int]:
    leads = []
    for key, own in device.collectives.items():
        if key in shown.collectives and len(own.ends) == len(shown.collectives[key].ends):
            leads += (own.ends - shown.collectives[key].ends).tolist()
    return leads


def _one_step(devices: Sequence[MeasuredDevice], shown: MeasuredDevice, ahead: Mapping[str, int]) -> list[Slices]:
    """Returns each device's part of the most typical step for which every device has slices."""
    for wanted in shown.sliced.steps:
        middle = wanted.span.start + wanted.span.length // 2
        steps = [
            step
            for device in devices
            for step in device.sliced.steps
            if step.span.start <= middle + ahead[device.name] < step.span.end
        ]
        if len(steps) == len(devices):
            return steps
    return []


def _caption(noun: str, step: Slices, edges: Sequence[int]) -> str:
    lengths = np.diff(edges)
    if len(lengths) == 1:
        return ""
    shortest, longest, mean = (figure(float(time), "ns") for time in (lengths.min(), lengths.max(), lengths.mean()))
    spread = "" if shortest == longest else f", from {shortest} to {longest}"
    return f"{noun} {edges.index(step.span.end):,} of {len(lengths):,} (mean {mean}{spread})."


def _lanes(
    devices: Sequence[MeasuredDevice], parts: Sequence[Slices], ahead: Mapping[str, int], *, with_steps: bool
) -> Iterator[Lane]:
    origin = min(part.span.start - ahead[device.name] for device, part in zip(devices, parts, strict=True))
    for device, part in zip(devices, parts, strict=True):
        zero = origin + ahead[device.name]
        lane = Lane(name=device.name, start_ns=part.span.start - zero, end_ns=part.span.end - zero)
        for is_idle, activities in ((False, part.work), (True, part.idle)):
            for branch, shares in activities.items():
                lane.activities.add(branch=branch, idle=is_idle, shares=np.abs(shares).round(_DIGITS).tolist())
        if with_steps and len(device.sliced.edges) <= _MOST_EDGES:
            lane.step_ends_ns.extend(edge - zero for edge in device.sliced.edges)
        yield lane
