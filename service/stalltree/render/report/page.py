"""Fills the templates. Jinja escapes all text; only Graphviz's own SVG goes in as markup."""

import base64
import hashlib
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from stalltree import figures
from stalltree.render import grid, outline, words
from stalltree.render.report import axes, roofline, timeline
from stalltree.render.report.diff_sections import DiffReport
from stalltree.render.report.subject_sections import DiagnosisReport
from stalltree.v1 import Cell, DiagnoseResponse, DiffResponse

_TEMPLATES = Path(__file__).with_name("templates")


def report(answer: DiagnoseResponse | DiffResponse, top: int | None) -> str:
    if isinstance(answer, DiffResponse):
        return _environment().get_template("diff.html").render(answer=answer, diff=DiffReport(answer))
    return _environment().get_template("diagnoses.html").render(answer=answer, subjects=DiagnosisReport(answer, top))


@cache
def _environment() -> jinja2.Environment:
    """Compiling the templates costs more than filling them, so a process compiles them once."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    script, *styles = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.js", "page.css", "plots.css"))
    environment.globals.update(
        {each.__name__.rpartition(".")[2]: each for each in (axes, figures, grid, outline, roofline, timeline, words)},
        Cell=Cell,
        script=Markup(script),
        style=Markup("".join(styles)),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return environment


def _printable(value: object) -> object:
    return figures.printable(value) if type(value) is str else value
