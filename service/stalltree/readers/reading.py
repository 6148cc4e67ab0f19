"""Reads the paths that a user names into one request."""

import pkgutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stalltree.errors import InputError
from stalltree.ids import UniqueIds
from stalltree.readers.declaration import WholeFolder
from stalltree.readers.detection import reader_of
from stalltree.readers.discovery import known_formats
from stalltree.readers.folders import profile_in
from stalltree.readers.job import Job
from stalltree.readers.selection import selected
from stalltree.readers.stream import opened
from stalltree.v1 import DiagnoseRequest, Subject


def read_all(paths: Sequence[str], job: Job) -> DiagnoseRequest:
    subjects = _read_path(paths[0], job) if len(paths) == 1 else _read_several(paths, job)
    _refuse_unused_options(job)
    request = DiagnoseRequest(subjects=selected(subjects, job.select), notices=job.notices)
    if job.hardware.ByteSize():
        request.hardware.CopyFrom(job.hardware)
    return request


def _read_several(paths: Sequence[str], job: Job) -> list[Subject]:
    """Reads each path. Ids become FILE:ID, where FILE counts from 1, so that they stay apart."""
    file, colon, id = job.select.partition(":")
    subjects = []
    for number, path in enumerate(paths, 1):
        own = replace(job, select=id if colon and file == str(number) else "")
        for subject in _read_path(path, own):
            subject.id = f"{number}:{subject.id}"
            if subject.parent:
                subject.parent = f"{number}:{subject.parent}"
            subject.labels["file"] = Path(path).name
            subjects.append(subject)
    return subjects


def _read_path(path: str, job: Job) -> list[Subject]:
    is_folder = path != "-" and Path(path).is_dir()
    subjects = _read_folder(Path(path), job) if is_folder else _read_file(path, job)
    _make_ids_unique(subjects)
    return subjects


def _make_ids_unique(subjects: list[Subject]) -> None:
    ids = UniqueIds()
    for subject in subjects:
        subject.parent = ids.latest(subject.parent)
        subject.id = ids.claim(subject.id)


def _read_folder(folder: Path, job: Job) -> list[Subject]:
    profile, signature = profile_in(folder)
    if isinstance(signature, WholeFolder):
        subjects: list[Subject] = pkgutil.resolve_name(signature.reader)(profile, job)
        return subjects
    return _read_file(str(profile), job)


def _read_file(path: str, job: Job) -> list[Subject]:
    with opened(path) as stream:
        read = reader_of(stream)
        subjects = read(job)
        if not subjects:
            stream.fail("holds nothing to diagnose", line=0)
        return subjects


def _refuse_unused_options(job: Job) -> None:
    declared = [option for format in known_formats() for option in format.options]
    for keyword, value in job.options.items():
        if value and keyword not in job.taken:
            purposes = dict.fromkeys(option.purpose for option in declared if option.keyword == keyword)
            raise InputError(f"{'; '.join(purposes)}, and this input is none")
