"""Tells which of a folder's unreadable files were meant to be traces of ranks."""

import re
from collections.abc import Sequence
from pathlib import Path

from stalltree.readers.folder_listing import UNKNOWN
from stalltree.readers.program import TRACE_FILES
from stalltree.readers.program.measured_file import MeasuredFile, rank_in_name
from stalltree.readers.signatures import Source, unpacked_name

_ANY_JSON = ".json"


def lost_ranks(
    unreadable: Sequence[Source], readable: Sequence[Source], files: Sequence[MeasuredFile]
) -> list[tuple[Source, int | None]]:
    """Returns the lost traces, each with its rank if the file's name or the other ranks reveal it."""
    size = max((file.world_size or 0 for file in files), default=0)
    present = {file.rank for file in files}
    shapes = {(source.number, _shape(source)) for source in readable}
    suffixes = {(source.number, TRACE_FILES.suffix_of(source.path)) for source in readable}

    def is_lost(source: Source) -> bool:
        suffix, is_blank = TRACE_FILES.suffix_of(source.path), source.fault != UNKNOWN
        if (source.number, _shape(source)) in shapes:
            return True
        if not suffix or (source.number, suffix) not in suffixes:
            return False
        if suffix == _ANY_JSON:
            return is_blank and (len(present) < size or rank_in_name(source.path) not in {None, *present})
        return is_blank or suffix.startswith(".")  # Any program can write a *_results.json.

    lost = [(source, rank_in_name(source.path)) for source in unreadable if is_lost(source)]
    nameless = [source for source, rank in lost if rank is None]
    known = present | {rank for _, rank in lost}
    if len(nameless) == 1 and len(known - {None}) == size - 1:
        missing = next(rank for rank in range(size) if rank not in known)
        return [(source, missing if rank is None else rank) for source, rank in lost]
    return lost


def _shape(source: Source) -> tuple[int, str]:
    """Returns what the files of one job's ranks share: their folder depth, and their name without its numbers."""
    path = Path(source.name)
    return len(path.parts), re.sub(r"\d+", "#", unpacked_name(path))
