"""Tells a table that was cut off in its last column from one that merely lacks its last line end."""

import re
from collections.abc import Sequence
from enum import Enum, auto

_MOST_CELLS_KEPT = 20_000
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_DECIMALS = re.compile(r"[.,]\d*$")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
# Whole numbers of so many digits, all of one length, are timestamps.
_DIGITS_OF_A_CLOCK = 8


class End(Enum):
    WHOLE = auto()
    CUT = auto()  # The row cannot be used.
    DOUBTFUL = auto()  # The row can be used, though its last number may lack digits.
    UNKNOWN = auto()  # No earlier row shows what the column holds.


class LastColumn:
    """Remembers recent cells of a table's last column, to judge whether the file's very last cell is whole."""

    def __init__(self) -> None:
        self._cells: set[str] = set()

    def add(self, cell: str) -> None:
        if len(self._cells) > _MOST_CELLS_KEPT:
            self._cells.clear()
        self._cells.add(cell)

    def end_of(self, row: Sequence[str]) -> End:
        earlier, cell = {each.strip() for each in self._cells}, row[-1].strip()
        # With no earlier row, an end timestamp is whole if it is as long as the start timestamp before it.
        if not earlier and _is_clock(cell) and any(_is_clock(each) and len(each) == len(cell) for each in row[-2:-1]):
            return End.WHOLE
        if (
            any(cell.count(opening) > cell.count(closing) for opening, closing in _BRACKETS.items())
            and cell not in earlier
        ):
            return End.CUT
        if not earlier:
            return End.UNKNOWN
        if _NUMBER.fullmatch(cell):
            return _end_in_number(cell, earlier)
        starts_another = bool(cell) and any(each != cell and each.startswith(cell) for each in earlier)
        is_closed = cell.endswith(tuple(_BRACKETS.values()))
        return End.WHOLE if (cell in earlier or is_closed) and not starts_another else End.CUT


def _end_in_number(cell: str, earlier: set[str]) -> End:
    if cell in earlier:
        return End.WHOLE
    numbers = [each for each in earlier if _NUMBER.fullmatch(each)]
    decimals, lengths = set(map(_decimals_of, numbers)), set(map(len, numbers))
    if len(decimals) == 1 and (usual := decimals.pop()) and _decimals_of(cell) == usual:
        return End.WHOLE
    if len(lengths) == 1 and all(map(_is_clock, numbers)):
        return End.WHOLE if len(cell) >= lengths.pop() else End.CUT
    return End.DOUBTFUL


def _is_clock(cell: str) -> bool:
    return cell.isdecimal() and len(cell) >= _DIGITS_OF_A_CLOCK


def _decimals_of(number: str) -> int:
    """Returns the length of the decimal mark and the digits after it."""
    return len(match[0]) if (match := _DECIMALS.search(number)) else 0
