"""The boxes of a picture, as Graphviz's HTML-like labels. All text passes through `_escaped`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from stalltree.figures import figure, printable, shorten
from stalltree.render import outline, words
from stalltree.render.grid import MARK, grid_of
from stalltree.v1 import Finding, Node, Notice, SiteShare

# From the Okabe-Ito palette, which stays distinct with colour blindness.
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#007a5a"
BROWN, LINK = "#8a3c00", "#00548a"
INK, MUTED, LINE, TRACK = "#1a1a1a", "#555e68", "#9aa4ae", "#e3e7eb"

_FINDING_CHARS, _HEADING_CHARS, _SITE_CHARS, _CODE_CHARS = 52, 130, 60, 60
_FINDING_POINTS = 280
_SPACER = '<TR><TD COLSPAN="3" WIDTH="{}" HEIGHT="1" CELLPADDING="0"></TD></TR>'
_GAP = '<TR><TD COLSPAN="3" HEIGHT="6"></TD></TR>'
_WORD = re.compile(r"(?:\(ID )?\S+ *")  # An id stays on one line with its "ID".
_PIECE_OF_NAME = re.compile(r".{1,16}?(?:[_(<,:]{1,2}|(?<=[a-z])(?=[A-Z])|$)|.{1,16}")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\\": "\\\\", "]": "&#93;"})


class Size(NamedTuple):
    """How wide a node is."""

    chars: int
    points: int


# The tree of a whole run has more columns than the tree of one subject.
WIDE, NARROW = Size(30, 172), Size(23, 132)


def _escaped(text: str) -> str:
    return text.translate(_ENTITIES)


@lru_cache(maxsize=512)
def tooltip(text: str) -> str:
    return '"' + "&#10;".join(_escaped(printable(line)) for line in text.split("\n")) + '"'


def _wrapped(text: str, chars: int) -> list[str]:
    """Returns the text as lines. A name too long for a line breaks between its pieces."""
    lines = [""]
    for word in _WORD.findall(text):
        for part in [word] if len(word.rstrip()) <= chars else _PIECE_OF_NAME.findall(word):
            if lines[-1] and len(lines[-1]) + len(part.rstrip()) > chars:
                lines.append("")
            lines[-1] += part
    return [line.rstrip() for line in lines]


@lru_cache(maxsize=2048)
def _text(text: str, chars: int, size: int = 10, colour: str = INK, bold: bool = False, link: bool = False) -> str:
    text = printable(text)
    lines = _wrapped(text, chars) if len(text) > chars else [text]
    body = '<BR ALIGN="LEFT"/>'.join(_escaped(line) for line in lines) or " "
    if len(lines) > 1:
        body += '<BR ALIGN="LEFT"/>'
    if link:
        body, colour = f"<U>{body}</U>", LINK
    return f'<FONT POINT-SIZE="{size}" COLOR="{colour}">{f"<B>{body}</B>" if bold else body}</FONT>'


def _row(left: str, right: str = "") -> str:
    if not right:
        return f'<TR><TD ALIGN="LEFT" COLSPAN="3">{left}</TD></TR>'
    return f'<TR><TD ALIGN="LEFT">{left}</TD><TD WIDTH="5"></TD><TD ALIGN="RIGHT">{right}</TD></TR>'


def _table(rows: Iterable[str], width: int = WIDE.points + 2) -> str:
    return f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="1" WIDTH="{width}">{"".join(rows)}</TABLE>>'


def _bar(share: float, colour: str, points: int = WIDE.points) -> str:
    return _filled_bar(round(points * min(1.0, max(0.0, share))), colour, points)


@lru_cache(maxsize=1024)
def _filled_bar(filled: int, colour: str, points: int) -> str:
    cells = "".join(
        f'<TD WIDTH="{width}" HEIGHT="5" FIXEDSIZE="TRUE" BGCOLOR="{fill}"></TD>'
        for width, fill in ((filled, colour), (points - filled, TRACK))
        if width
    )
    size = f'WIDTH="{points}" HEIGHT="5" FIXEDSIZE="TRUE" ALIGN="LEFT"'
    return _row(f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0" {size}><TR>{cells}</TR></TABLE>')


def _small(text: str, chars: int = WIDE.chars + 6) -> str:
    return _text(text, chars, 9, MUTED)


def node_label(node: Node, parent: Node | None, size: Size, *, marked: bool, linked: bool) -> str:
    value = words.value_of(node)
    rows = [
        _row(
            _text(shorten(node.label, 70), size.chars - len(value), link=linked),
            value and _text(value, 20, 11, bold=True),
        )
    ]
    if node.unit == "fraction":
        rows.append(_bar(node.value, ORANGE if marked else BLUE, size.points))
    else:
        rows.append(_SPACER.format(size.points + 2))
    if basis := words.basis_of(node, parent):
        rows.append(_row(_small(basis)))
    for item in outline.figures_of(node):
        text, text_chars = words.figure_text(item, node), size.chars - 12
        label_chars = size.chars - max(2, min(len(text), text_chars) - 3)
        rows.append(_row(_small(item.label, label_chars), _text(text, text_chars, 9)))
    rows += [_row(_small(_site_in_brief(site), size.chars + 6)) for site in node.sites[:3]]
    if node.cells:
        rows += _map(node, size)
    return _table(rows, size.points + 2)


def _site_in_brief(site: SiteShare) -> str:
    """Leaves out a text that would not fit, since half a line of code says little."""
    is_short = len(site.name) + len(site.text) <= _SITE_CHARS
    return words.site_text(site if is_short else SiteShare(name=site.name, share=site.share))


def _map(node: Node, size: Size) -> list[str]:
    """Returns the rows of a map: its grid with both axes, and its legend."""
    grid, legend = grid_of(node), node.legend

    def square(text: str, fill: str = "white", ink: str = MUTED) -> str:
        return f'<TD WIDTH="15" HEIGHT="15" BGCOLOR="{fill}">{_text(text, 4, 7, ink)}</TD>'

    lines = [square("") + "".join(square(str(x)) for x in grid.columns)]
    for y, row in enumerate(grid.rows):
        lines.append(square(str(y)) + "".join(square(each.text, each.fill, each.ink) for each in row))
    table = f'<TABLE BORDER="0" CELLSPACING="1" CELLPADDING="0"><TR>{"</TR><TR>".join(lines)}</TR></TABLE>'
    key = [f"Number and shade: {legend.value} (%)", f"{MARK}: {legend.flagged}" if grid.has_marks else ""]
    axes = _small(f"Across: {legend.x}. Down: {legend.y}.", size.chars + 12)
    return [_row(axes), _row(table), *(_row(_small(line, size.chars + 12)) for line in key if line)]


def finding_label(mark: str, finding: Finding, *, linked: bool) -> str:
    """In the HTML report, the box links to the finding's section and leaves the advice out."""
    chars = _FINDING_CHARS - 16 if linked else _FINDING_CHARS
    rows = [_row(_text(f"{mark} {finding.title}", chars - 10, 11, bold=True, link=linked))]
    worth = filter(None, (words.expected(finding), words.saving(finding)))
    rows += [_row(_text(line, chars, 10, BROWN, bold=True)) for line in worth]
    if linked:
        return _table(rows)
    if limit := words.next_limit(finding):
        rows.append(_row(_text(f"next limit: {limit}", chars, 10, BROWN)))
    seen, action, edit = words.located_advice(finding)
    rows += [_row(_text(shorten(text, 700), chars)) for text in (seen, action and f"Do: {action}") if text]
    if edit:
        rows.append(_code(edit))
    return _table(rows + [_row(_small(words.site_text(site, 240), 60)) for site in finding.sites[:2]], _FINDING_POINTS)


def _code(code: str) -> str:
    """Returns a row of code. A line too long for the box continues after a mark, since a picture cannot scroll."""
    lines = []
    for line in shorten(code.expandtabs(4), 1500).split("\n"):
        indent = " " * min(len(line) - len(line.lstrip()), _CODE_CHARS // 2)
        first, *rest = [line] if len(line) <= _CODE_CHARS else _wrapped(line, _CODE_CHARS - len(indent) - 2)
        lines += [indent + first if rest else line, *(f"{indent}\xbb {piece}" for piece in rest)]
    body = "".join(f'{_escaped(line) or " "}<BR ALIGN="LEFT"/>' for line in lines)
    font = f'<FONT FACE="Courier" POINT-SIZE="9" COLOR="{INK}">{body}</FONT>'
    return f'<TR><TD ALIGN="LEFT" COLSPAN="3" BGCOLOR="white" CELLPADDING="4">{font}</TD></TR>'


def change_label(label: str, before: float, after: float, longest: float, remark: str = "") -> str:
    rows = [_row(_text(shorten(label, 70), WIDE.chars))]
    for name, time, colour in (("before", before, LINE), ("after", after, BLUE if after <= before else ORANGE)):
        if longest:
            rows += [_row(_small(name), _text(figure(time, "ns"), 20, 9)), _bar(time / longest, colour)]
    if remark:
        rows.append(_row(_text(remark, WIDE.chars, bold=True)))
    return _table(rows)


def heading(title: str, lines: Iterable[str]) -> str:
    rows = [_row(_text(shorten(title, 400), _HEADING_CHARS - 30, 12, bold=True))]
    return _table(rows + [_row(_text(line, _HEADING_CHARS)) for line in lines if line] + [_GAP])


def footer(lines: Iterable[str], notices: Iterable[Notice]) -> str:
    remarks = [*lines, *(shorten(words.notice_text(notice), 340) for notice in notices)]
    return _table(_row(_small(remark, _HEADING_CHARS + 20)) for remark in remarks if remark)
