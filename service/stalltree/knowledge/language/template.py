"""Messages with {fact} placeholders. A placeholder is a name and a number format, nothing more."""

import re
import string
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from stalltree.figures import figure, shorten
from stalltree.knowledge.language.compiler import ExpressionError
from stalltree.knowledge.language.expression import Expression, parse
from stalltree.knowledge.language.scope import Scope

MAX_TEXT_IN_MESSAGE = 200

_NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)
_FORMAT = re.compile(r",?(d|(\.\d)?[efg%])|,|#[A-Za-z][A-Za-z -]{0,40}|")


@dataclass(frozen=True, slots=True)
class Template:
    text: str
    pieces: tuple[tuple[str, Expression | None, str], ...]

    @property
    def placeholders(self) -> list[Expression]:
        return [name for _, name, _ in self.pieces if name]

    def is_known(self, scope: Scope) -> bool:
        return all(name is None or name.evaluate(scope) is not None for _, name, _ in self.pieces)

    def render(self, scope: Scope, units: Mapping[str, str]) -> str:
        said = ""
        for literal, name, spec in self.pieces:
            said += literal
            if name is None:
                continue
            value = name.evaluate(scope)
            if spec.startswith("#"):
                said += f"{shorten(figure(value), MAX_TEXT_IN_MESSAGE)} {spec[1:]}{'s' * (value != 1)}"
            elif spec and type(value) is float:
                said += format(value, spec)
            else:
                unit = units.get(name.text.removeprefix("site."), "")
                said += shorten(figure(value, unit), MAX_TEXT_IN_MESSAGE)
        return said


@lru_cache(maxsize=4096)
def parse_template(text: str) -> Template:
    text = " ".join(text.split())
    try:
        fields = list(string.Formatter().parse(text))
    except ValueError as error:
        raise ExpressionError(f"bad template: {error}; write a literal brace twice") from None
    pieces = []
    for literal, name, spec, conversion in fields:
        if name is not None and (conversion or not _NAME.fullmatch(name)):
            raise ExpressionError(f"bad template: {{{name}}} must be the name of a fact or derived value")
        if not _FORMAT.fullmatch(spec := spec or ""):
            raise ExpressionError(f"bad template: the format '{spec}' is not like .0%, .2f, ,d or #noun")
        spec = re.sub(r"^(?:(,)|(,?)d)$", r"\1\2.0f", spec)
        pieces.append((literal, parse(name) if name else None, spec))
    return Template(text, tuple(pieces))
