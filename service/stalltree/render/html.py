"""One self-contained page. Jinja escapes all text; only Graphviz's own SVG goes in as markup."""

import base64
import hashlib
import re
from pathlib import Path

import jinja2
from markupsafe import Markup

from stalltree import figures
from stalltree.render import dot, outline, roofline, words
from stalltree.render.images import draw
from stalltree.v1 import DiagnoseResponse, DiffResponse

_TEMPLATES = Path(__file__).with_name("templates")
_TREES_DRAWN = 25
# Graphviz's prolog, its names for elements, and titles that would show those names on hover.
_NOISE = re.compile(r'^.*?(?=<svg)|<title>[^<]*</title>|<!--[^<]*-->|(?<=<g) id="[^"]*"', re.DOTALL)


def report(answer: DiagnoseResponse | DiffResponse, top: int | None) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    script, style = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("report.js", "report.css"))
    pages.globals.update(
        figures=figures, outline=outline, words=words, dot=dot, roofline=roofline, svg=_svg, anchor=_anchor
    )
    return pages.get_template("diff.html" if isinstance(answer, DiffResponse) else "diagnoses.html").render(
        answer=answer,
        top=top,
        shares={}
        if isinstance(answer, DiffResponse)
        else {node.id: node.value for node in answer.summary.tree.children},
        drawn=top or _TREES_DRAWN,
        script=Markup(script),
        style=Markup(style),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _printable(value: object) -> object:
    return figures.printable(value) if type(value) is str else value


def _svg(graph: str) -> Markup:
    return Markup(_NOISE.sub("", draw(graph, "svg").decode()))


def _anchor(id: str) -> str:
    return "id-" + re.sub(r"[^A-Za-z0-9]", lambda match: f"_{ord(match[0]):x}_", id[:100])
