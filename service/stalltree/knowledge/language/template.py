"""Text with placeholders: `{expression:format}` in prose, and `${expression:format}` in code."""

import re
import string
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from stalltree.figures import UNITS, figure, shorten
from stalltree.knowledge.language.compiler import ExpressionError, dotted
from stalltree.knowledge.language.expression import Expression, parse
from stalltree.knowledge.language.scope import Scope

MAX_TEXT_IN_MESSAGE = 200

_FORMAT = re.compile(r",?(d|(\.\d)?[efg%])|,|#[A-Za-z][A-Za-z -]{0,40}|")
_IN_CODE = re.compile(r"(?<!\$)\$\{([^{}:]*):?([^{}]*)\}")
# No unit and no thousands separator, so that a compiler can read the number.
_PLAIN_NUMBER = ".15g"


class Template(NamedTuple):
    text: str
    # Each piece is literal text, the placeholder that follows it, and the placeholder's format.
    pieces: tuple[tuple[str, Expression | None, str], ...]

    @property
    def placeholders(self) -> list[Expression]:
        return [placeholder for _, placeholder, _ in self.pieces if placeholder]

    def is_known(self, scope: Scope) -> bool:
        return all(placeholder.evaluate(scope) is not None for placeholder in self.placeholders)

    def render(self, scope: Scope, units: Mapping[str, str]) -> str:
        said = ""
        for literal, placeholder, spec in self.pieces:
            said += literal
            if placeholder is None:
                continue
            value = placeholder.evaluate(scope)
            if spec.startswith("#"):
                said += f"{shorten(figure(value), MAX_TEXT_IN_MESSAGE)} {spec[1:]}{'s' * (value != 1)}"
            elif spec and spec not in UNITS and type(value) is float:
                said += format(value, spec)
            else:
                unit = spec or units.get(placeholder.text.removeprefix("site."), "")
                said += shorten(figure(value, unit), MAX_TEXT_IN_MESSAGE)
        return said


@lru_cache(maxsize=4096)
def parse_template(text: str) -> Template:
    """Parses prose, in which any run of whitespace is one space."""
    text = " ".join(text.split())
    try:
        fields = list(string.Formatter().parse(text))
    except ValueError as error:
        raise ExpressionError(f"bad template: {error}; write a literal brace twice") from None
    if any(conversion for *_, conversion in fields):
        raise ExpressionError("bad template: a placeholder cannot hold '!'")
    return Template(text, tuple(_piece(literal, source, spec or "") for literal, source, spec, _ in fields))


def parse_code(text: str) -> Template:
    """Parses code, whose whitespace and braces are kept. `$${` stands for a literal `${`."""
    text = text.lstrip("\n").rstrip()
    split: list[str] = _IN_CODE.split(text)
    *literals, last = (literal.replace("$${", "${") for literal in split[::3])
    pieces = map(_piece, literals, split[1::3], (spec or _PLAIN_NUMBER for spec in split[2::3]))
    return Template(text, (*pieces, (last, None, "")))


def _piece(literal: str, source: str | None, spec: str) -> tuple[str, Expression | None, str]:
    if source is None:
        return literal, None, ""
    try:
        placeholder = parse(source)
    except ExpressionError as error:
        raise ExpressionError(f"bad template: in {{{source}}}, {error}") from None
    if not spec and not dotted(placeholder.tree):
        examples = f"{{{source}:ns}}, {{{source}:.0%}} or {{{source}:.2f}}"
        raise ExpressionError(f"bad template: an expression needs a unit or a format, as in {examples}")
    if spec not in (*UNITS, _PLAIN_NUMBER) and not _FORMAT.fullmatch(spec):
        formats = f"like .0%, .2f, ,d or #noun, nor one of the units {', '.join(UNITS)}"
        raise ExpressionError(f"bad template: the format '{spec}' is not {formats}")
    return literal, placeholder, {",": ",.0f", ",d": ",.0f", "d": ".0f"}.get(spec, spec)
