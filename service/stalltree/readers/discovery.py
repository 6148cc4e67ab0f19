"""Finds the formats that the folders of this package declare."""

import pkgutil
from functools import cache
from importlib import import_module

from stalltree import readers
from stalltree.readers.signatures import Format


def known_formats() -> list[Format]:
    """Returns every format, by rank and then by the name of its folder."""
    return _formats_in(tuple(readers.__path__))


@cache
def _formats_in(places: tuple[str, ...]) -> list[Format]:
    folders = sorted(module.name for module in pkgutil.iter_modules(places) if module.ispkg)
    formats: list[Format] = []
    for folder in folders:
        formats += import_module(f"{readers.__name__}.{folder}").FORMATS
    return sorted(formats, key=lambda format: format.rank)
