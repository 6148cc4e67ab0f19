"""Knows each format by its content, and hands the input to its reader."""

import re
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from stalltree.decoding import decoded
from stalltree.errors import InputError, did_you_mean
from stalltree.figures import listed, shorten
from stalltree.readers.job import Job
from stalltree.readers.nvidia import log
from stalltree.readers.source import InputStream, opened
from stalltree.readers.table import cell_pattern
from stalltree.v1 import DiagnoseRequest, Subject

_NEXT = r'[ "]{0,9}[,;\t|][ "]{0,9}'  # What stands between two cells.
_KERNEL_COLUMN = cell_pattern("Process ID|(Kernel|Function|Demangled) Name")
# The first line that one of these matches names the module whose `read` takes the file.
_SIGNATURES = {
    "nvidia.tables": rf"^(?=.*{cell_pattern('ID|Invocations')}).*{_KERNEL_COLUMN}",
    "nvidia.transposed": rf"^\W{{0,9}}ID{_NEXT}\d+\W*($|\d)",
    "nvidia.text": r", Context \d+, Stream \d+|[\d)], (Invocations \d+|\d+ invocations)\s*$",
    "nvidia.source_page": rf"^\W{{0,9}}(File Path{_NEXT}|(#|Line No|Address){_NEXT}(Address{_NEXT})?Source{_NEXT})",
    "tenstorrent.ops": cell_pattern("OP CODE"),
    "amd.counters": cell_pattern("Kernel_?Name"),
    "tpu.dump": r"^\W{0,9}((0|0x[0-9a-f]+) +(\w\w)?: +[> ]*\{|control target key start|==> .*final_bundles)",
    "workload.mlir": r'^[\s/]{0,40}((func|util)\.func\b|module\b[^{]{0,200}\{|%[\w.:]+ = "?\w+\.|[!#]\w+ = !?\w+[<.])',
    "documents": r'^[\s\d|]{0,40}(\[\s*)?\{\s*("|\}|$)',
}
# The first of these that a file's name matches names the module whose `read_folder` takes its folder.
_FOLDERS = {"tpu.dump": r"-\d+-final_bundles\.txt", "amd.counters": r"pmc_perf.*\.csv|counter_collection\.csv"}
_REPORTS = r"ops_perf_results.*\.csv|\.ncu-rep"
_KNOWN = "an ncu report, a Tenstorrent ops CSV or run summary, TPU bundles, rocprof counters, MLIR, cases or facts"
_SPECIAL_OPTIONS = {
    "source": "--source is for an ncu report",
    "start": "--start is for an ops CSV with signposts",
    "end": "--end is for an ops CSV with signposts",
    "assume": "--head-dim, --kv-heads and --dtype are for a list of cases",
}
_WINDOW = 2000  # Of a long line, only so much of each end is searched.


def read_all(paths: Sequence[str], job: Job) -> DiagnoseRequest:
    subjects = _read_several(paths, job) if len(paths) != 1 else _read(paths[0], job)
    for option, use in _SPECIAL_OPTIONS.items():
        if getattr(job, option) and option not in job.taken:
            raise InputError(f"{use}, and this input is none")
    request = DiagnoseRequest(subjects=_selected(subjects, job.select), notices=job.notices)
    if job.hardware.ByteSize():
        request.hardware.CopyFrom(job.hardware)
    return request


def _read_several(paths: Sequence[str], job: Job) -> list[Subject]:
    """Ids become FILE:ID, where FILE counts from 1, so that they stay apart."""
    file, colon, id = job.select.partition(":")
    subjects = []
    for number, path in enumerate(paths, 1):
        own = replace(job, select=id if colon and file == str(number) else "")
        for subject in _read(path, own):
            subject.id = f"{number}:{subject.id}"
            subject.labels["file"] = Path(path).name
            subjects.append(subject)
    return subjects


def _selected(subjects: list[Subject], select: str) -> list[Subject]:
    if not select:
        return subjects
    found = (
        [subject for subject in subjects if subject.id == select]
        or [subject for subject in subjects if subject.name == select]
        or [subject for subject in subjects if select.lower() in subject.name.lower() and not select.isdigit()]
    )
    if not found:
        hint = did_you_mean(select, {subject.name for subject in subjects})
        known = listed([f"{subject.id} ({shorten(subject.name, 40)})" for subject in subjects], 4)
        raise InputError(f"nothing has the id or name '{select}'{hint}; the input has {known}")
    return found


def _read(path: str, job: Job) -> list[Subject]:
    if path != "-" and Path(path).is_dir():
        return _read_folder(Path(path), job)
    with opened(path) as stream:
        subjects: list[Subject] = _reader(_format_of(stream)).read(stream, job)
        if not subjects:
            stream.fail("holds nothing to diagnose", line=0)
        return subjects


def _reader(name: str) -> Any:
    return import_module(f"stalltree.readers.{name}")


def _format_of(stream: InputStream) -> str:
    if stream.head.startswith(b"NVR\0"):
        return "nvidia.report"
    if "".join(decoded([stream.head[:4096]])).count("\0") > 4:
        stream.fail(f"a binary file of no known format. Stalltree reads {_KNOWN}", line=0)
    is_empty, is_log, fallback = True, False, ""
    for line in stream.preview():
        is_first, is_empty = is_empty, is_empty and not line.strip()
        is_log = is_log or line.startswith(log.PREFIXES)
        start = line if len(line) <= 2 * _WINDOW else line[:_WINDOW] + line[-_WINDOW:]
        for name, signature in _SIGNATURES.items():
            # A program's own output, in a profiler's log, can look like anything.
            if (name.startswith("nvidia") or not is_log) and re.search(signature, start, re.IGNORECASE):
                # A brace below other text may be a program's output, above a table.
                if name != "documents" or is_first:
                    return name
                fallback = name
    if is_log or fallback:
        return "nvidia.text" if is_log else fallback
    stream.fail("the file is empty" if is_empty else f"not a known format. Stalltree reads {_KNOWN}", line=0)


def _read_folder(folder: Path, job: Job) -> list[Subject]:
    """The folder itself, or the one folder at most three levels down, that holds a profile."""
    for pattern in ("*", "*/*", "*/*/*", "*/*/*/*"):
        files = sorted(path for path in folder.glob(pattern) if path.is_file())
        for name, wanted in _FOLDERS.items():
            if homes := sorted({path.parent for path in files if re.search(wanted, path.name)}):
                subjects: list[Subject] = _reader(name).read_folder(_only(folder, homes), job)
                return subjects
        if reports := [path for path in files if re.search(_REPORTS, path.name)]:
            return _read(str(_only(folder, reports)), job)
    wanted = "*-final_bundles.txt, pmc_perf.csv, *counter_collection.csv, ops_perf_results*.csv or *.ncu-rep"
    raise InputError(f"{folder}: holds no {wanted}")


def _only(folder: Path, found: list[Path]) -> Path:
    if len(found) > 1:
        raise InputError(f"{folder}: holds several profiles; name one of {listed([str(path) for path in found], 4)}")
    return found[0]
