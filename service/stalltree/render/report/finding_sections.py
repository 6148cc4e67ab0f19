"""The sections below a subject: one for each finding, and one for each source line."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from stalltree.render import words
from stalltree.v1 import Code, Finding, Node, SubjectRef

HOME = "overview"

_CRUMB_WIDTH = 48


def anchor_of(*names: str) -> str:
    """Returns an anchor that is safe in a URL and in DOT, and unique to these names."""
    return "/".join(quote(name, safe=":") for name in names)


class Link(NamedTuple):
    anchor: str  # Empty where there is no section to link to.
    name: str


OVERVIEW = Link(HOME, "Overview")


def breadcrumb(anchor: str, subject: SubjectRef) -> Link:
    return Link(anchor, words.name_of(subject, _CRUMB_WIDTH))


class Mention(NamedTuple):
    """A line's share of what one finding or node is about."""

    of: Link
    share: float
    advice: words.Advice | None = None


@dataclass
class LineSection:
    """A source line, or an address or an op where the input has no lines."""

    anchor: str
    name: str
    text: str
    code: Code | None
    trail: Sequence[Link]
    findings: list[Mention] = field(default_factory=list)
    nodes: list[Mention] = field(default_factory=list)


@dataclass
class FindingSection:
    """Without an anchor, the finding has no section and is shown only as a card."""

    finding: Finding
    anchor: str = ""
    trail: Sequence[Link] = ()
    lines: Mapping[str, LineSection] = field(default_factory=dict)
    # The nodes from the root of the subject's tree down to the finding's node.
    path: Sequence[Node] = ()
    # The same rule's finding in the summary, and the other subjects that the rule fired for.
    in_whole: Finding | None = None
    elsewhere: Sequence[Link] = ()
    # In a summary: the subject whose message the finding quotes.
    about: Link | None = None
    remark: str = ""


class LineSections(dict[str, LineSection]):
    """The lines of one subject by name, in the order in which its findings and nodes name them."""

    def __init__(self, anchor: str, trail: Sequence[Link], code: Iterable[Code], lanes: Collection[str] = ()) -> None:
        """A site with the name of a timeline lane is a device, and gets no section."""
        self._lanes = lanes
        self._anchor, self._trail, self._code = anchor, trail, {each.site: each for each in code}

    def cause(self, finding: Finding, below: Link, *, path: Sequence[Node] = (), remark: str = "") -> FindingSection:
        """Returns a finding's section below its subject's section, and notes the finding on each of its lines."""
        anchor = f"{below.anchor}/{anchor_of('cause', finding.rule)}"
        for site in finding.sites:
            if site.name not in self._lanes:
                mention = Mention(Link(anchor, finding.title), site.share, words.advice_of(finding))
                self._line(site.name, site.text).findings.append(mention)
        return FindingSection(finding, anchor, self._trail, self, path, remark=remark)

    def note(self, node: Node) -> None:
        for site in node.sites:
            self._line(site.name, site.text).nodes.append(Mention(Link("", node.label), site.share))

    def by_share(self) -> list[LineSection]:
        return sorted(self.values(), key=lambda line: -line.code.share if line.code else 0.0)

    def _line(self, name: str, text: str) -> LineSection:
        if name not in self:
            anchor = f"{self._anchor}/{anchor_of('line', name)}"
            self[name] = LineSection(anchor, name, text, self._code.get(name), self._trail)
        return self[name]
