"""The places below a subject: its causes and its lines. Each has an anchor, which is its link."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from stalltree.render import words
from stalltree.v1 import Code, Finding, Node, SubjectRef

HOME = "overview"

_CRUMB_WIDTH = 48


def anchor_of(*names: str) -> str:
    """Returns an anchor that is safe in an address and in DOT, and that no other names have."""
    return "/".join(quote(name, safe=":") for name in names)


class Link(NamedTuple):
    anchor: str  # Empty where there is no place to go to.
    name: str


OVERVIEW = Link(HOME, "Overview")


def crumb(anchor: str, subject: SubjectRef) -> Link:
    return Link(anchor, words.name_of(subject, _CRUMB_WIDTH))


class Mention(NamedTuple):
    """A line's share of what one finding or node is about."""

    of: Link
    share: float
    advice: words.Advice | None = None


@dataclass
class Line:
    """The place of a site: a source line, or an address or an op where the input has no lines."""

    anchor: str
    name: str
    text: str
    code: Code | None
    trail: Sequence[Link]
    findings: list[Mention] = field(default_factory=list)
    nodes: list[Mention] = field(default_factory=list)


@dataclass
class Cause:
    """The place of a finding. Without an anchor, the finding is shown only as a card."""

    finding: Finding
    anchor: str = ""
    trail: Sequence[Link] = ()
    lines: Mapping[str, Line] = field(default_factory=dict)
    # The nodes from the root of its subject's tree down to the one that it hangs from.
    path: Sequence[Node] = ()
    # The same rule's finding in the summary, and the other subjects that it is about.
    in_whole: Finding | None = None
    elsewhere: Sequence[Link] = ()
    # In a summary: the subject whose words the finding has.
    about: Link | None = None
    remark: str = ""


class Lines(dict[str, Line]):
    """The lines of one subject by name, in the order in which its findings and nodes name them."""

    def __init__(self, anchor: str, trail: Sequence[Link], code: Iterable[Code], lanes: Collection[str] = ()) -> None:
        """A site that is named as one of the `lanes` is a device, and gets no place."""
        self._lanes = lanes
        self._anchor, self._trail, self._code = anchor, trail, {each.site: each for each in code}

    def cause(self, finding: Finding, below: Link) -> Cause:
        """Returns the place of a finding below its subject's, and notes the finding on each of its lines."""
        anchor = f"{below.anchor}/{anchor_of('cause', finding.rule)}"
        for site in finding.sites:
            if site.name not in self._lanes:
                mention = Mention(Link(anchor, finding.title), site.share, words.advice_of(finding))
                self._line(site.name, site.text).findings.append(mention)
        return Cause(finding, anchor, self._trail, self)

    def note(self, node: Node) -> None:
        for site in node.sites:
            self._line(site.name, site.text).nodes.append(Mention(Link("", node.label), site.share))

    def by_share(self) -> list[Line]:
        return sorted(self.values(), key=lambda line: -line.code.share if line.code else 0.0)

    def _line(self, name: str, text: str) -> Line:
        if name not in self:
            anchor = f"{self._anchor}/{anchor_of('line', name)}"
            self[name] = Line(anchor, name, text, self._code.get(name), self._trail)
        return self[name]
