"""Answers to paste into a pull request, or to hand to a coding agent."""

import re
from collections.abc import Iterator, Sequence

from stalltree.figures import figure, printable, shorten, time_text, with_basis
from stalltree.render import outline, words
from stalltree.render.overview import overview
from stalltree.v1 import DiagnoseResponse, Diagnosis, DiffResponse, Finding, Node, Notice, PlanStep

_ROWS, _SUBJECTS_IN_FULL = 10, 3
_NOTICES_SHOWN = 12
# Markup, and what a forge turns into a link or a mention.
_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#!]|(?<=:)/(?=/)|(?<=www)\.")


def markdown(answer: DiagnoseResponse | DiffResponse, top: int | None) -> str:
    top = top or _SUBJECTS_IN_FULL
    lines = _diff(answer, top) if isinstance(answer, DiffResponse) else _diagnoses(answer, top)
    return "\n".join([*lines, _text(words.inputs_line(answer))]).rstrip() + "\n"


def _text(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text)).replace("@", "@\u200b")


def _code(text: str, width: int = 200) -> str:
    text = printable(shorten(text, width))
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if fence[1:] else f"`{text or ' '}`"


def _fence(code: str, shortest: int) -> str:
    """Returns more backticks than the code has in a row, so that the code cannot end its own block."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])


def _action_and_edit(advice: words.Advice, indent: str) -> Iterator[str]:
    if advice.action:
        yield f"{indent}- **Do:** {_text(advice.action)}"
        indent += "  "
    if advice.edit:
        fence = _fence(advice.edit, 3)
        yield from (line and indent + line for line in (fence, *advice.edit.split("\n"), fence))


def _cell(text: str, width: int) -> str:
    # In a table a bar ends the cell even inside code, and a backslash before it would undo the escape.
    return _text(shorten(text, width)) if "|" in text else _code(text, width)


def _diagnoses(response: DiagnoseResponse, top: int) -> Iterator[str]:
    diagnoses, several = response.diagnoses, response.HasField("summary")
    notices = outline.merged_notices(response.notices, diagnoses)
    if several:
        yield from (f"## {_text(response.summary.verdict)}", "")
        yield from _paragraphs(response.summary.why_first, words.caution(notices))
        yield from _findings(response.summary.findings)
        yield from _plan(response.summary.plan, response.summary.findings)
        yield from _folded_tree(overview(response.summary, diagnoses, top))
        yield from ("| ID | Time | Count | Name | Headline |", "|---|--:|--:|---|---|")
        for diagnosis in diagnoses[: max(top, _ROWS)]:
            subject, time = diagnosis.subject, time_text(diagnosis.time_ns, diagnosis.time_basis)
            cells = (
                _cell(subject.id, 40),
                time if diagnosis.time_ns else "",
                f"{subject.count:,}",
                _cell(subject.name, 60),
                _text(diagnosis.verdict),
            )
            yield f"| {' | '.join(cells)} |"
        yield ""
    for diagnosis in outline.in_full(diagnoses, top):
        yield from _diagnosis(diagnosis, "###" if several else "##", "" if several else words.caution(notices))
    yield from _notices(notices)


def _paragraphs(*texts: str) -> Iterator[str]:
    for text in filter(None, texts):
        yield from (_text(text), "")


def _diagnosis(diagnosis: Diagnosis, level: str, caution: str) -> Iterator[str]:
    yield from (f"{level} {_code(diagnosis.subject.name)}", "", f"**{_text(diagnosis.verdict)}**", "")
    yield from _paragraphs(words.subject_line(diagnosis), caution)
    yield from _findings(diagnosis.findings)
    yield from _plan(diagnosis.plan, diagnosis.findings)
    yield from _folded_tree(outline.own_tree(diagnosis))


def _folded_tree(tree: Node) -> Iterator[str]:
    yield from ("<details><summary>Where the time goes</summary>", "")
    for level, node, parent in outline.walk(tree):
        yield from _node(node, parent, "  " * level)
    yield from ("", "</details>", "")


def _plan(plan: Sequence[PlanStep], findings: Sequence[Finding]) -> Iterator[str]:
    if plan:
        yield from _paragraphs(words.before_the_plan(findings))
        yield from ("| Plan | Speedup so far | Next limit |", "|---|---|---|")
        for number, step in enumerate(plan, 1):
            yield f"| {number}. {_text(step.title)} | {words.speedup_range(step)} | {_text(words.limit_after(step))} |"
        yield ""
        for advice in words.later_steps(plan):
            yield from (_text(advice.seen), *_action_and_edit(advice, ""), "")


def _findings(findings: Sequence[Finding]) -> Iterator[str]:
    for rank, finding in enumerate(outline.major(findings), 1):
        worth, advice = _text(words.worth_and_limit(finding)), words.located_advice(finding)
        yield f"{rank}. **{_text(finding.title)}**{worth and f': {worth}'}. {_text(advice.seen)}"
        yield from _action_and_edit(advice, "   ")
        if settings := words.settings_text(finding):
            yield f"   - {_text(settings)}"
        if assumed := words.assumed(finding):
            yield f"   - {_text(assumed)}"
        if evidence := outline.evidence_of(finding):
            yield "   - Evidence: " + _text("; ".join(f"{f.label}: {words.figure_text(f)}" for f in evidence))
        yield from (f"   - {_code(words.site_text(site))}" for site in finding.sites[:3])
    yield ""
    yield from _paragraphs(outline.folded_findings(findings))


def _node(node: Node, parent: Node | None, indent: str) -> Iterator[str]:
    value, basis = words.value_of(node), words.basis_of(node, parent)
    figures = "; ".join(f"{item.label}: {words.figure_text(item, node)}" for item in outline.figures_of(node))
    head = f"**{_text(value)}** " if value else ""
    tail = (basis and f" ({basis})") + (figures and f". {_text(figures)}")
    yield f"{indent}- {head}{_text(shorten(node.label, 100))}{tail}"
    yield from (f"{indent}  - {_code(words.site_text(site))}" for site in node.sites[:3])


def _notices(notices: Sequence[Notice]) -> Iterator[str]:
    for notice in outline.brief(notices, _NOTICES_SHOWN):
        yield from (f"> {_text(words.notice_text(notice))}", "")


def _diff(response: DiffResponse, top: int) -> Iterator[str]:
    yield from (f"## {_text(response.verdict)}", "")
    yield from _paragraphs(words.caution(response.notices))
    if response.gate.slowdowns:
        yield from (*(f"- Slower: {_text(reason)}" for reason in response.gate.slowdowns[:_ROWS]), "")
    yield from ("| Name | Change | Gone or minor now | New or grown |", "|---|---|---|---|")
    for comparison in response.comparisons[: max(top, _ROWS)]:
        gone, added = (_text("; ".join(f.title for f in side)) for side in (comparison.gone, comparison.added))
        yield f"| {_cell(comparison.after.name, 60)} | {_text(comparison.verdict)} | {gone} | {added} |"
    yield ""
    for comparison in response.comparisons[:top]:
        if comparison.branches and not comparison.unchanged:
            yield from (
                f"### {_code(comparison.after.name)}",
                "",
                "| Where the time went | Before | After |",
                "|---|--:|--:|",
            )
            for branch in comparison.branches[:6]:
                label = _text(with_basis(branch.label, branch.basis))
                yield f"| {label} | {figure(branch.before_ns, 'ns')} | {figure(branch.after_ns, 'ns')} |"
            yield ""
    for side, subjects in (("before", response.only_before), ("after", response.only_after)):
        if subjects:
            named = ", ".join(_code(words.unmatched(subject, 60)) for subject in subjects[:_ROWS])
            yield from (f"Only {side} ({len(subjects):,}): {named}", "")
    yield from _notices(response.notices)
