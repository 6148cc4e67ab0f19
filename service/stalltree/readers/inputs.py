"""Reads the paths that a user names into one request."""

from collections.abc import Sequence
from contextlib import ExitStack

from stalltree.errors import InputError
from stalltree.ids import UniqueIds
from stalltree.readers.context import ReadContext
from stalltree.readers.discovery import known_formats
from stalltree.readers.files_read import record, recording
from stalltree.readers.profiles import ProfileReader
from stalltree.readers.selection import selected, without_excluded
from stalltree.v1 import DiagnoseRequest, Subject


def read_all(paths: Sequence[str], context: ReadContext) -> DiagnoseRequest:
    with ExitStack() as scratch, recording() as context.names.files:
        profiles = ProfileReader(context, scratch).read(paths)
    record(context.names.files)
    _note_cut_tables(context)
    subjects = _as_one(profiles, context)
    _refuse_unused_options(context)
    subjects = selected(without_excluded(subjects, context), context.select)
    notices = [*context.notices, *(notice for subject in subjects for notice in subject.notices)]
    context.names.hide_paths(notices, [origin.path for origin in context.origins if origin.path.is_dir()])
    request = DiagnoseRequest(subjects=subjects, notices=context.notices, inputs=context.names.listed())
    request.excluded.extend(sorted({*context.exclude, *context.excluded} - {""}))
    if context.hardware.ByteSize():
        request.hardware.CopyFrom(context.hardware)
    return request


def _note_cut_tables(context: ReadContext) -> None:
    for file in context.names.files:
        if file.cut and context.names.of(file.path) not in context.exclude:
            context.note_loss("corrupt", f"{file.name} {file.cut}.")


def _as_one(profiles: dict[int, list[Subject]], context: ReadContext) -> list[Subject]:
    for profile in profiles.values():
        _make_ids_unique(profile)
    if len(profiles) == 1:
        return next(iter(profiles.values()))
    from stalltree.readers.join import joined

    labels = UniqueIds()  # The engine tells the profiles apart by this label.
    files = {number: labels.claim(context.names.of(context.origins[number - 1].path)) for number in sorted(profiles)}
    return joined([_numbered(profiles[number], number, file) for number, file in files.items()], context)


def _numbered(subjects: list[Subject], number: int, file: str) -> list[Subject]:
    """Makes the ids of one of several profiles NUMBER:ID, so that they stay apart."""
    for subject in subjects:
        subject.id = f"{number}:{subject.id}"
        if subject.parent:
            subject.parent = f"{number}:{subject.parent}"
        subject.labels["file"] = file
    return subjects


def _make_ids_unique(subjects: list[Subject]) -> None:
    ids = UniqueIds()
    for subject in subjects:
        subject.parent = ids.latest(subject.parent)
        subject.id = ids.claim(subject.id)


def _refuse_unused_options(context: ReadContext) -> None:
    declared = [option for format in known_formats() for option in format.options]
    for keyword, value in context.options.items():
        if value and keyword not in context.taken:
            purposes = dict.fromkeys(option.purpose for option in declared if option.keyword == keyword)
            raise InputError(f"{'; '.join(purposes)}, and this input is none")
