"""Chooses the renderer. Each is imported only when asked for."""

from collections.abc import Iterable

from stalltree.errors import InputError
from stalltree.v1 import DiagnoseResponse, DiffResponse

FORMATS = ("text", "json", "dot", "md", "svg", "png", "html")

Answer = DiagnoseResponse | DiffResponse


def export(answer: Answer, format: str = "svg", *, top: int | None = None) -> bytes:
    """Returns a diagnosis or diff as text, json, dot, md, svg, png or html. `top` limits the subjects in full."""
    return b"".join(pieces(answer, format, top))


def pieces(answer: Answer, format: str, top: int | None) -> Iterable[bytes]:
    """Returns the export in pieces. JSON, which holds every subject in full, is produced only as it is taken."""
    if format == "json":
        from stalltree.render.json_text import json_pieces

        return json_pieces(answer)
    if format in ("svg", "png"):
        from stalltree.render.images import draw

        return [draw(_dot(answer, top), format)]
    if format == "html":
        from stalltree.render.report.page import report

        return [report(answer, top).encode()]
    if format == "md":
        from stalltree.render.markdown import markdown

        return [markdown(answer, top).encode()]
    if format == "text":
        return [as_text(answer, top).encode()]
    if format == "dot":
        return [_dot(answer, top).encode()]
    raise InputError(f"unknown format '{format}': choose from {', '.join(FORMATS)}")


def as_text(answer: Answer, top: int | None, colour: bool = False, width: int = 120) -> str:
    from stalltree.render import text

    page = text.Page(colour, width)
    if isinstance(answer, DiffResponse):
        text.write_diff(page, answer, top)
    else:
        text.write_diagnoses(page, answer, top)
    return str(page)


def _dot(answer: Answer, top: int | None) -> str:
    from stalltree.render.dot import diff_dot, subject_dot, summary_dot

    if isinstance(answer, DiffResponse):
        return diff_dot(answer, top)
    if answer.HasField("summary"):
        return summary_dot(answer.summary, answer.diagnoses, answer.notices, top)
    if not answer.diagnoses:
        raise InputError("the answer holds no diagnosis to draw")
    return subject_dot(answer.diagnoses[0])
