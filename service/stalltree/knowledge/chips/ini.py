"""Parses a hardware file: an INI file of figures, each with its source after a `#`."""

import configparser
import math
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from stalltree.errors import names_that_fit
from stalltree.figures import valid_text
from stalltree.knowledge.chips.chip import Chip, Entry
from stalltree.knowledge.chips.spelling import PLAIN_SECTIONS
from stalltree.knowledge.faults import Fault, Faults, Position, RulesError
from stalltree.knowledge.language.compiler import ExpressionError
from stalltree.knowledge.language.expression import parse
from stalltree.knowledge.snapshot import KnowledgeFile

_CHIP_KEYS = ("format", "title", "family", "extends", "detect", "guess", "note")
_COMMENT = re.compile(r"(?:^|\s)[#;]")


@lru_cache(maxsize=256)
def parse_chip(file: KnowledgeFile) -> Chip:
    faults = Faults()
    about, entries, aliases, lines = {}, {}, {}, _lines_of_keys(file)
    for section, key, text in _options(file):
        value, *source = (part.strip() for part in _COMMENT.split(text, maxsplit=1))
        line = lines.get((section, key), 1)
        try:
            if section == "chip":
                about[key] = _chip_key(key, value)
            elif section == "aliases":
                aliases[key] = value
            else:
                name = key if section in PLAIN_SECTIONS else f"{section}.{key}"
                entries[name] = Entry(_figure(value), "".join(source), line)
        except ExpressionError as error:
            faults.add(Position(file.name, line), str(error), key)
    faults.raise_if_any()
    return Chip(valid_text(Path(file.name).stem).lower(), Position(file.name), about, entries, aliases)


def _options(file: KnowledgeFile) -> list[tuple[str, str, str]]:
    parser = configparser.ConfigParser(interpolation=None, default_section="\0")
    try:
        parser.read_string("\n".join(line.strip() for line in file.text.split("\n")), file.name)
    except configparser.Error as error:
        line = getattr(error, "lineno", None) or getattr(error, "errors", [(1,)])[0][0]
        cause = "duplicate key or section" if "Duplicate" in type(error).__name__ else "not valid INI"
        message = f"{cause}: expected [section] lines, and each `key = value` once"
        raise RulesError([Fault(Position(file.name, line), "", message)]) from None
    return [(s.strip().lower(), key, text) for s in parser.sections() for key, text in parser.items(s, raw=True)]


def _chip_key(key: str, value: str) -> str:
    if key not in _CHIP_KEYS:
        raise ExpressionError(f"unknown key in [chip]{names_that_fit(key, _CHIP_KEYS)}")
    if key == "format" and value != "1":
        raise ExpressionError(f"format {value} needs a newer Stalltree; this one reads format 1")
    if key in ("detect", "guess") and (parse(value).rules or parse(value).needs_site):
        raise ExpressionError("only facts and labels can identify a chip")
    return value


def _figure(text: str) -> float | str:
    """Returns a number, in quotes or not. Text must be quoted, or start with a letter."""
    bare = text.strip("\"'")
    with suppress(ValueError):
        if math.isfinite(value := float(bare)):
            return value
    if text[:1].isalpha() or bare != text:
        return bare
    raise ExpressionError(f"'{text}' is not a number: write 1500, 0.25 or 1.5e9, and quote text")


def _lines_of_keys(file: KnowledgeFile) -> dict[tuple[str, str], int]:
    """Returns the line of each section's keys, which configparser does not keep."""
    lines, section = {}, ""
    for number, line in enumerate(file.text.lower().split("\n"), 1):
        if header := configparser.ConfigParser.SECTCRE.match(line.strip()):
            section = header["header"].strip()
        else:
            lines[section, line.replace(":", "=").partition("=")[0].strip()] = number
    return lines
