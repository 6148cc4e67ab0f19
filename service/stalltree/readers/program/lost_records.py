"""Reports the kernel records that the profiler lost, for a whole job."""

from collections.abc import Sequence

from stalltree.figures import plural
from stalltree.readers.program.measured_device import MeasuredDevice
from stalltree.readers.program.vocabulary import Vocabulary
from stalltree.v1 import Subject


def write_losses(devices: Sequence[MeasuredDevice], run: Subject, vocabulary: Vocabulary) -> None:
    """Gives the run the largest loss of any rank, since one rank's loss misleads about the whole job."""
    worst = max(devices, key=_lost_share)
    run.metrics["lost.share"] = _lost_share(worst)
    if evidence := _evidence(worst, vocabulary, is_named=len(devices) > 1):
        run.labels["lost.evidence"] = evidence


def _lost_share(device: MeasuredDevice) -> float:
    metrics = device.run.metrics
    return metrics["lost.time"] / (device.run.duration_ns + metrics["lost.outside"])


def _evidence(device: MeasuredDevice, vocabulary: Vocabulary, *, is_named: bool) -> str:
    metrics, sentences = device.run.metrics, []
    if lost := int(metrics.get("lost.launches", 0)):
        sentences.append(f"No kernel is recorded for {lost:,} of {int(metrics['launches.made']):,} launches")
    if replays := int(metrics.get("lost.replays", 0)):
        sentences.append(f"Kernels are missing from {plural(replays, 'replay')} of a graph")
    if not sentences and _lost_share(device) > vocabulary.thresholds["notable"]:
        sentences.append("The host waits in syncs long after the last recorded kernel has ended")
    return " ".join(f"{sentence} on {device.name}." if is_named else f"{sentence}." for sentence in sentences)
