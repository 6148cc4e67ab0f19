"""Removes what a web page puts round a file that is copied from it."""


def without_borders(line: str) -> str:
    """Returns the line without the borders of the table that it stood in: one on the left, up to two on the right."""
    inside = line.lstrip()
    if not inside.startswith("|"):
        return line
    inside = inside.removeprefix("|").removeprefix(" ").rstrip()
    for _ in range(2):
        inside = inside.removesuffix("|").rstrip()
    return inside
