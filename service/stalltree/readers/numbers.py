"""Reads numbers as a locale writes them. What `,` and `.` mean is decided once for each file."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

from stalltree.errors import InputError
from stalltree.figures import shorten

_MISSING = {"", "-", "--", "n/a", "na", "#n/a", "nan", "-nan", "(!) nan", "(!) n/a", "no data", "null", "none"}
_MISSING |= {"inf", "-inf", "(!) inf", "#div/0!", "#value!", "#num!"}
# Spaces and apostrophes only ever group digits.
_GROUPING = re.compile("(?<=\\d)[ '\u2009\u202f\u2019](?=\\d{3}(?!\\d))")
_PUNCTUATED = re.compile(r"[-+]?(\d+(?:[.,]\d+)+)([eE][-+]?\d+)?", re.ASCII)
_NUMBER = {
    point: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{point}]\d*)?|[{point}]\d+)"
        r"(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for point, group in (".,", ",.")
}
# printf's %f has a decimal point in any locale, even in a file whose whole numbers follow the locale.
_PRINTF = re.compile(r" *-?[0-9]+\.[0-9]{6} *")
_LIKE_THE_OTHERS = {",": " with a decimal comma, like the others", ".": " with a decimal point, like the others"}
_GROUPED = re.compile(r" *[1-9]\d{0,2}([.,])(?!000)\d{3} *", re.ASCII)
_OTHER = {".": ",", ",": "."}
_SHORTENED = re.compile(r"\s*\d([.,]\d{1,9})?[eE]\+[1-9]\d\s*")


class Numbers:
    """Learns a file's decimal mark from the cells given to `observe`, and then reads cells with `read`."""

    def __init__(self, file: str) -> None:
        self._file = file
        self.point = ""
        self._has_printf = False

    def observe(self, cells: Iterable[str]) -> None:
        if self.point:
            return
        for cell in cells:
            if "." not in cell and "," not in cell:
                continue
            if _PRINTF.fullmatch(cell):
                self._has_printf = True
            elif point := _decimal_point(cell):
                self.point = point
                break

    def observe_whole(self, cells: Iterable[str]) -> None:
        """Learns from cells that can hold only whole numbers, where a mark can only separate thousands."""
        if not self.point and (grouped := next(filter(None, map(_GROUPED.fullmatch, cells)), None)):
            self.point = _OTHER[grouped[1]]

    def in_row(self, cells: Sequence[str], names: Sequence[str], line: int) -> Callable[[int], float | None]:
        """Returns a function that reads the cell at a position. `names` and `line` are for messages."""
        return lambda position: self.read(cells[position], names[position], line)

    def read(self, cell: str, name: str, line: int) -> float | None:
        """Returns the cell's value, or None where the cell says that it has none."""
        if len(cell) < 300 and ((cell.isdigit() and cell.isascii()) or _PRINTF.fullmatch(cell)):
            return float(cell)
        text = _GROUPING.sub("", _bare(cell))
        if text.lower() in _MISSING:
            return None
        point = self.point or _decimal_point(cell)
        if not point and self._has_printf:
            # This file prints fractions with six decimals, so three digits after a mark are a group of thousands.
            point = "," if "." in text else "."
        if not point and _PUNCTUATED.fullmatch(text):
            why = "is ambiguous: nothing in the file shows whether that mark groups digits. Export with LC_ALL=C"
        elif not _NUMBER[point := point or "."].fullmatch(text):
            why = f"is not a number{_LIKE_THE_OTHERS.get(self.point, '') if _PUNCTUATED.fullmatch(text) else ''}"
        else:
            value = float(text.replace(_OTHER[point], "").replace(point, "."))
            return value if math.isfinite(value) else None
        raise InputError(f"{self._file}{f':{line}' if line else ''}: {name} = '{shorten(cell, 40)}' {why}")


def has_lost_digits(timestamp: str) -> bool:
    """Tells whether a spreadsheet has rounded a timestamp, as to 4.81052E+12, which makes durations meaningless."""
    return bool(_SHORTENED.fullmatch(timestamp))


def _bare(cell: str) -> str:
    """Returns the cell without an instance count such as `{8}`, or a list of instances in brackets."""
    text = cell.partition("{")[0].strip().replace("\u2212", "-")
    return text.partition(" (")[0] if text[:1].isdigit() else text


def _decimal_point(cell: str) -> str:
    """Returns the decimal mark of the file, if this cell can be read in only one way."""
    if len(cell) > 60 or ("," not in cell and "." not in cell):
        return ""
    text, groups = _GROUPING.subn("", _bare(cell))
    if not _PUNCTUATED.fullmatch(text):
        return ""
    fitting = [point for point, pattern in _NUMBER.items() if pattern.fullmatch(text)]
    if len(fitting) == 2 and (groups or "e" in text.lower()):
        return "." if "." in text else ","
    return fitting[0] if len(fitting) == 1 else ""
