"""Fills the templates. Jinja escapes all text; only Graphviz's own SVG goes in as markup."""

import base64
import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from stalltree import figures
from stalltree.render import grid, outline, words
from stalltree.render.report import axes, roofline, timeline
from stalltree.render.report.changes import Changes
from stalltree.render.report.subjects import Subjects
from stalltree.v1 import Cell, DiagnoseResponse, DiffResponse

_TEMPLATES = Path(__file__).with_name("templates")
_STYLES = ("page.css", "plots.css")


def report(answer: DiagnoseResponse | DiffResponse, top: int | None) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    script, *styles = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.js", *_STYLES))
    pages.globals.update(
        {
            module.__name__.rpartition(".")[2]: module
            for module in (axes, figures, grid, outline, roofline, timeline, words)
        },
        Cell=Cell,
        answer=answer,
        script=Markup(script),
        style=Markup("".join(styles)),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    if isinstance(answer, DiffResponse):
        return pages.get_template("diff.html").render(diff=Changes(answer))
    return pages.get_template("diagnoses.html").render(subjects=Subjects(answer, top))


def _printable(value: object) -> object:
    return figures.printable(value) if type(value) is str else value
