"""Splits an MLIR file into live code, commented-out code, and the counts and timings that comments give."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from stalltree.readers.stream import InputStream

STRING = r'"(?:[^"\\\n]++|\\.)*+"'

_LONGEST_STRING = 200  # A longer string holds weights or a compiled kernel, and not a name.
_LOCATION_DEPTH = 8


def _parenthesised(depth: int) -> str:
    """Returns a pattern for text in parentheses, which nest up to this depth."""
    inner = f"|{_parenthesised(depth - 1)}" if depth > 1 else ""
    return rf'\((?:[^()"]++|{STRING}{inner})*+\)'


_NOISE = re.compile(
    rf"(?P<location>\bloc{_parenthesised(_LOCATION_DEPTH)})|(?P<weights>dense<\[[^<>]{{{_LONGEST_STRING},}}+>)"
    rf'|(?P<string>{STRING})|(?P<comment>//.*)|".*'
)
_COMMENT_MARKS = re.compile(r"\s*+(?://+\s*+)++")
_DIRECTIVE = re.compile(r"[A-Z][\w-]*+(\{LITERAL\})?:")  # Such as CHECK: or RUN:
_STARTS_LIKE_CODE = re.compile(r'[%}^]|[!#][\w.$]++\s*+=|"?[a-z_]\w*+\.\w|(module|return|call)\b')
_COUNT = re.compile(r"\boccur+[ae]nces?\W{1,3}([0-9]{1,3}(?:,[0-9]{3}){1,2}|[0-9]{1,9})\b", re.IGNORECASE)
# In prose, "0s" and "1s" are plurals.
_TIME = re.compile(
    r"(?<![\w.,])(?![0-9]{1,12}s)([0-9]{1,12}(?:[.,][0-9]{1,12})?) ?(ns|us|\u00b5s|ms|s)\b(?: +(?:on +)?([\w-]+))?"
)
_AMBIGUOUS_COMMA = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_NANOSECONDS = {"ns": 1.0, "us": 1e3, "\u00b5s": 1e3, "ms": 1e6, "s": 1e9}


class CommentHint(NamedTuple):
    """Holds the count and the timing that a comment gives for the op that follows it."""

    line: int
    calls: int | None = None
    time_ns: float | None = None
    device: str = ""


class Snippet(NamedTuple):
    """Holds consecutive lines of code, without their comments, locations and weights."""

    first_line: int
    lines: list[str]


@dataclass
class SourceFile:
    code: Snippet
    commented_out: list[Snippet] = field(default_factory=list)
    hints: list[CommentHint] = field(default_factory=list)
    # The lines with `// -----`, at which MLIR's tools split a file into separate inputs.
    separators: list[int] = field(default_factory=list)
    # How many times a compiler has printed the program, with `--mlir-print-ir-after-all` or its like.
    dumps: int = 0


def read_source_file(stream: InputStream) -> SourceFile:
    source_file = SourceFile(Snippet(stream.line + 1, []))
    snippet: Snippet | None = None  # The run of comments that this line may continue.
    for text in stream:
        marks = _COMMENT_MARKS.match(text)
        code, comment = ("", text[marks.end() :]) if marks else _code_and_comment(text)
        source_file.code.lines.append(code)
        if hint := _hint_in(stream, comment):
            source_file.hints.append(hint)
        if comment.startswith("-----"):
            source_file.separators.append(stream.line)
            source_file.dumps += "IR Dump" in comment
        if code.strip():
            snippet = None
            continue
        commented = _commented_code(comment, bool(snippet and snippet.lines[-1] and not hint))
        if commented and not snippet:
            source_file.commented_out.append(snippet := Snippet(stream.line, []))
        if snippet:
            snippet.lines.append(commented)
    return source_file


def _code_and_comment(text: str) -> tuple[str, str]:
    if '"' not in text and "loc(" not in text and "dense<" not in text:
        code, _, comment = text.partition("//")
        return code, comment
    comments = []

    def without_noise(found: re.Match[str]) -> str:
        if found["string"]:
            return found[0] if len(found[0]) <= _LONGEST_STRING else '""'
        if found["comment"]:
            comments.append(found[0].lstrip("/"))
        return "dense<>" if found["weights"] else ""

    return _NOISE.sub(without_noise, text), "".join(comments)


def _commented_code(comment: str, follows_code: bool) -> str:
    """Returns the code that a comment holds. Prose and a test's directives hold none."""
    is_code = _STARTS_LIKE_CODE.match(comment) or (follows_code and not _DIRECTIVE.match(comment))
    return _code_and_comment(comment)[0] if is_code else ""


def _hint_in(stream: InputStream, comment: str) -> CommentHint | None:
    if not comment:
        return None
    count = _COUNT.search(comment)
    time = None if "%" in comment else _TIME.search(comment)
    calls = int(count[1].replace(",", "")) if count else None
    if not time:
        return CommentHint(stream.line, calls) if count else None
    if _AMBIGUOUS_COMMA.fullmatch(time[1]):
        stream.fail(f"the comma in '{time[1]} {time[2]}' may mark decimals or thousands; use a point, or no comma")
    return CommentHint(stream.line, calls, float(time[1].replace(",", ".")) * _NANOSECONDS[time[2]], time[3] or "")
