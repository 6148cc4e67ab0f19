"""Lays a node's map out as rows of squares, for a picture or a page."""

from typing import NamedTuple

from stalltree.v1 import Cell, Node

MARK = "\N{MULTIPLICATION SIGN}"


class Square(NamedTuple):
    """One cell of a map. Its text repeats what its colour shows, so the map can be read without colour."""

    text: str
    fill: str
    ink: str


class Grid(NamedTuple):
    columns: range
    rows: list[list[Square]]
    has_marks: bool


EMPTY = Square("", "#eef1f4", "#1a1a1a")


def grid_of(node: Node) -> Grid:
    squares = {(cell.x, cell.y): square_of(cell) for cell in node.cells}
    columns, rows = (range(max(side) + 1) for side in zip(*squares, strict=True))
    has_marks = any(cell.flagged for cell in node.cells)
    return Grid(columns, [[squares.get((x, y), EMPTY) for x in columns] for y in rows], has_marks)


def square_of(cell: Cell) -> Square:
    if cell.flagged:
        return Square(MARK, "#555e68", "#ffffff")
    share = min(1.0, max(0.0, cell.value))
    pale = round(200 * (1 - share))
    fill = f"#{pale:02x}{104 + pale * 3 // 5:02x}{168 + pale * 2 // 5:02x}"
    return Square(f"{100 * share:.0f}", fill, "#ffffff" if share > 0.7 else "#1a1a1a")
