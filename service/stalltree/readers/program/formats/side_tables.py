"""Reads the tables of calls, copies and ranges that a profiler writes beside its table of kernels."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from stalltree.readers.program import REPORT_OPTIONS
from stalltree.readers.program.events import Trace
from stalltree.readers.program.formats.rows import Rows
from stalltree.readers.program.vocabulary import Vocabulary
from stalltree.readers.signatures import unpacked_name
from stalltree.readers.stream import InputStream, opened


class SideTable(NamedTuple):
    ending: str  # Such as "hip_api_trace.csv". The rest of the file name is that of the kernel table.
    known_column: str
    add: Callable[[Rows, Trace], None]


def read_beside(stream: InputStream, ending: str, tables: Sequence[SideTable], trace: Trace) -> None:
    for table in tables:
        for path in _beside(stream.path, ending, table.ending):
            with opened(path) as side:
                side.salvages = True
                if side.head.strip():  # nsys writes an empty file for a report without rows.
                    Rows(side, table.known_column).read(trace, table.add)
                trace.is_cut_off |= side.is_damaged


def _beside(path: Path | None, ending: str, other: str) -> list[Path]:
    """Returns the other table, if it is there. A report's options, or a user's word, can stand before `.csv`."""
    if not path:
        return []
    start, report, rest = unpacked_name(path).rpartition(ending.removesuffix(".csv"))
    rests = (rest, re.sub(f"^{REPORT_OPTIONS}", "", rest)) if report else ()
    names = [f"{start}{other.removesuffix('.csv')}{end}{packed}" for end in rests for packed in ("", ".gz", ".zst")]
    return [file for file in map(path.with_name, names) if file.is_file()][:1]


def refuse(stream: InputStream, vocabulary: Vocabulary) -> NoReturn:
    advice = "Name the *_cuda_gpu_trace.csv or *_kernel_trace.csv beside it, which reads this one too"
    stream.fail(f"this table of a trace holds no kernel. {advice}", line=0)
