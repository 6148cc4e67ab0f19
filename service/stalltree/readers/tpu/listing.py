"""Parses `final_bundles` listings: one bundle of ops per address, with comments that nest and span lines."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from stalltree.readers.pasted import without_borders
from stalltree.readers.stream import InputStream

MAX_COMMENT_DEPTH = 32

FILE_NAME = re.compile(r"(?:^|[/\\])(\d+)-([^/\\]+)-\d+-final_bundles\.txt")

_BUNDLE = re.compile(r"\s*(0|0x[0-9a-f]{1,12})\s+([A-Z]{2})?:\s*(>*)\s*\{")
_JOINED = re.compile(r"\s*==> (.*) <==")
_COMMENT_MARK = re.compile(r"(/\*|\*/)")
_OP = re.compile(r"\s*(%[\w.]+) = ([\w.\-\[\]]+)\s*(.*)", re.DOTALL)
_HLO = re.compile(r"(?:entry|exit) bundle: %?([\w.\-]+) = (?:\S+ )?([\w-]+)\(")
# Only the comments of these ops are read.
_TELLING = ("dma", "scmp", "inlined_call")


class Op(NamedTuple):
    result: str
    opcode: str
    operands: str
    comment: str


class Bundle(NamedTuple):
    address: str
    starts_loop: bool
    depth: int
    ops: list[Op]


@dataclass
class Listing:
    file: str
    bundles: list[Bundle] = field(default_factory=list)
    hlo_name: str = ""
    hlo_kind: str = ""
    entered: bool = False
    exited: bool = False

    @property
    def name(self) -> str:
        match = FILE_NAME.search(self.file)
        return match[2] if match else self.hlo_name or ("TLP" if self.calls else "kernel")

    @property
    def calls(self) -> bool:
        return any(op.opcode == "inlined_call" for bundle in self.bundles for op in bundle.ops)


def listings(stream: InputStream) -> Iterator[Listing]:
    listing, last_line = Listing(stream.name), 0
    for line in map(without_borders, stream):
        joined, start = _JOINED.match(line), _BUNDLE.match(line)
        if joined or (start and start[1] == "0" and listing.bundles):
            yield from _finished(stream, listing, last_line)
            listing = Listing(joined[1] if joined else "")
        if start:
            ops = _ops(stream, listing, line[start.end() :])
            listing.bundles.append(Bundle(start[1], start[2] == "LB", len(start[3]), ops))
            last_line = stream.line
        elif stream.is_unended and re.fullmatch(r"\s*0x[0-9a-f]*[\s:>A-Z]*", line):
            stream.fail("the listing is cut off in this line")
    yield from _finished(stream, listing, last_line)


def _finished(stream: InputStream, listing: Listing, line: int) -> Iterator[Listing]:
    if listing.entered and not listing.exited:
        stream.fail("the listing is cut off after this line: it has no exit bundle", line)
    if listing.bundles:
        yield listing


def _ops(stream: InputStream, listing: Listing, line: str) -> list[Op]:
    """Returns the ops of the bundle that starts in this line. Its comments may take further lines."""
    first = stream.line
    codes: list[list[str]] = [[]]
    comments: list[list[str]] = [[]]
    depth = opened = 0
    while True:
        for piece in _COMMENT_MARK.split(line):
            if piece == "/*":
                opened, depth = opened if depth else stream.line, depth + 1
                if depth > MAX_COMMENT_DEPTH:
                    stream.fail(f"this comment is not closed within the limit of {MAX_COMMENT_DEPTH} levels", opened)
            elif piece == "*/":
                depth = max(0, depth - 1)
            elif depth:
                comments[-1].append(piece)
            else:
                head, *others = piece.split(";;")
                codes[-1].append(head)
                codes += [[text] for text in others]
                comments += [[] for _ in others]
        if not depth:
            break
        if (more := next(map(without_borders, stream), None)) is None or _BUNDLE.match(more):
            stream.fail("a comment opens here and is never closed", opened)
        line = f"\n{more}"
    texts = ["".join(parts) for parts in codes]
    if sum(text.count("}") - text.count("{") for text in texts) < 1:
        stream.fail("the listing is cut off in this line: the bundle is not closed", first)
    texts[-1] = texts[-1].rpartition("}")[0]
    _note_ends(listing, " ".join(comments[-1]))
    return [
        Op(op[1], sys.intern(op[2]), op[3], " ".join(comment) if op[2].startswith(_TELLING) else "")
        for text, comment in zip(texts, comments, strict=True)
        if (op := _OP.match(text))
    ]


def _note_ends(listing: Listing, comment: str) -> None:
    if " bundle: " in comment:
        listing.entered |= "entry bundle: " in comment
        listing.exited |= "exit bundle: " in comment
        if hlo := _HLO.search(comment):
            listing.hlo_name, listing.hlo_kind = hlo[1], hlo[2]
