"""Finds the formats that the folders of this package declare."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from stalltree import readers
from stalltree.readers.signatures import Format, Signature

Kind = TypeVar("Kind", bound=Signature)


def known_formats() -> list[Format]:
    """Returns every format, by rank and then by the name of its folder."""
    return _formats_in(tuple(readers.__path__))


def declared(kind: type[Kind]) -> list[tuple[Format, Kind]]:
    """Returns the signatures of one kind, each with its format, in the order of the formats."""
    return [(format, each) for format in known_formats() for each in format.signatures if isinstance(each, kind)]


@cache
def _formats_in(places: tuple[str, ...]) -> list[Format]:
    # `pkgutil.iter_modules` would import `inspect`, which slows every start.
    folders = sorted(file.parent.name for place in places for file in Path(place).glob("*/__init__.py"))
    formats = [format for folder in folders for format in import_module(f"{readers.__name__}.{folder}").FORMATS]
    return sorted(formats, key=lambda format: format.rank)
