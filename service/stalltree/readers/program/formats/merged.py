"""Takes apart a Chrome trace that a tool has merged from the files of several ranks or processes."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from stalltree.readers.program.events import Numbering, Trace
from stalltree.readers.program.formats.processes import by_process
from stalltree.readers.program.formats.shared_devices import Card, Certainty, ProcessTrace
from stalltree.readers.program.vocabulary import Vocabulary

_RANK = re.compile(r"rank[-_ :=]?(\d{1,6})(?!\d)", re.IGNORECASE)
# SGLang puts a rank's place in each kind of parallelism before its pids, as in "[TP01-PP00] 4711".
_PLACES = re.compile(r"\[TP(\d{1,6})(?:-DP(\d{1,6}))?(?:-PP(\d{1,6}))?(?:-EP\d+)?\]")


class Tracks:
    """Maps tracks to ranks. A track is an event's `pid`: a host process, or a device as one process sees it."""

    def __init__(self) -> None:
        self._ranks: dict[Hashable, int] = {}
        self._of_device: dict[Hashable, Numbering[Hashable]] = defaultdict(Numbering)
        self._devices: dict[str, Hashable] = {}

    def of_rank(self, pid: Hashable, rank: object) -> Hashable:
        """Returns the track of an event whose arguments name its rank. Ranks can use the same pid."""
        if not isinstance(rank, int):
            return pid
        track = pid if self._ranks.setdefault(pid, rank) == rank else (pid, rank)
        self._ranks[track] = rank
        return track

    def device_on(self, track: Hashable, device: Hashable) -> str:
        """Names a device. Each rank can have its own device 0, on a track of its own."""
        use = self._of_device[device][track]
        name = f"GPU {device}#{use + 1}" if use else f"GPU {device}"
        self._devices[name] = track
        return name

    def processes(self, trace: Trace, titles: Mapping[Hashable, str], vocabulary: Vocabulary) -> list[ProcessTrace]:
        """Returns the processes of the file's trace. `titles` are the names that the file gives its tracks."""
        ranks = _labelled({lane[0] for lane in trace.lanes if isinstance(lane, tuple)}, titles) | self._ranks
        device_ranks = {device: ranks[track] for device, track in self._devices.items() if track in ranks}
        parts = by_process(trace, vocabulary, lambda track: _Rank(ranks[track]) if track in ranks else track)
        working = [part for part in parts.values() if len(part.work)]
        if len(working) > 1 or len(set(device_ranks.values())) > 1 or any("#" in name for name in trace.devices):
            for part in parts.values():
                part.rank = None  # The header comes from just one of the merged files.
        if len(parts) == 1:
            trace.device_ranks = device_ranks
            return [ProcessTrace(trace)]
        return [self._of_owner(owner, part, device_ranks, vocabulary) for owner, part in parts.items()]

    def _of_owner(
        self, owner: Hashable, trace: Trace, ranks: Mapping[str, int], vocabulary: Vocabulary
    ) -> ProcessTrace:
        rank = owner.number if isinstance(owner, _Rank) else next((ranks[d] for d in trace.devices if d in ranks), None)
        if len({device.partition("#")[0] for device in trace.devices}) == len(trace.devices):
            trace.devices = Numbering({device.partition("#")[0]: number for device, number in trace.devices.items()})
        is_likely = "communication" not in map(vocabulary.class_of, trace.names_in(trace.work))
        process = ProcessTrace(trace)
        for device, tracks in self._of_device.items():
            if is_likely and len(tracks) == 1:
                process.cards[f"GPU {device}"] = Card(Certainty.LIKELY)
        trace.device_ranks = {} if rank is None else dict.fromkeys(process.main_devices or trace.devices, rank)
        return process


@dataclass(frozen=True)
class _Rank:
    number: int


def _labelled(tracks: set[Hashable], titles: Mapping[Hashable, str]) -> dict[Hashable, int]:
    """Returns the rank of each track whose pid or title names a rank."""
    labels = {track: f"{track} {titles.get(track, '')}" for track in tracks}
    places = {
        track: tuple(int(number or 0) for number in match.group(2, 3, 1))
        for track, label in labels.items()
        if (match := _PLACES.search(label))
    }
    order = sorted(set(places.values()))
    is_by_tensor = len({place[-1] for place in order}) == len(order)
    ranks = {track: place[-1] if is_by_tensor else order.index(place) for track, place in places.items()}
    return {track: int(match[1]) for track, label in labels.items() if (match := _RANK.search(label))} | ranks
