"""Finds the profile in a folder."""

import re
from pathlib import Path

from stalltree.errors import InputError
from stalltree.figures import listed
from stalltree.readers.declaration import FileInFolder, WholeFolder
from stalltree.readers.discovery import known_formats

_LEVELS = ("*", "*/*", "*/*/*", "*/*/*/*")


def profile_in(folder: Path) -> tuple[Path, WholeFolder | FileInFolder]:
    """Returns the one profile that lies nearest to the top, at most three folders down, and what matched it."""
    declared = [signature for format in known_formats() for signature in format.signatures]
    whole = sorted((each for each in declared if isinstance(each, WholeFolder)), key=lambda each: each.rank)
    single = sorted((each for each in declared if isinstance(each, FileInFolder)), key=lambda each: each.rank)
    for level in _LEVELS:
        files = sorted(path for path in folder.glob(level) if path.is_file())
        for signature in whole:
            if homes := sorted({path.parent for path in files if re.search(signature.pattern, path.name)}):
                return _only(folder, homes), signature
        if reports := {path: each for path in files for each in single if re.search(each.pattern, path.name)}:
            report = _only(folder, list(reports))
            return report, reports[report]
    names = [name for each in whole for name in each.shown] + [name for each in single for name in each.shown]
    raise InputError(f"{folder}: holds no {', '.join(names[:-1])} or {names[-1]}")


def _only(folder: Path, found: list[Path]) -> Path:
    if len(found) > 1:
        raise InputError(f"{folder}: holds several profiles; name one of {listed([str(path) for path in found], 4)}")
    return found[0]
