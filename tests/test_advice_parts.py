"""Advice in fixed parts: every format shows what was seen, what to do and the edit apart."""

import html
import re
from xml.etree import ElementTree

import pytest

from helpers import HERE, TRANSPOSE
from stalltree import export
from stalltree.engine.engine import Engine
from stalltree.engine.summary.batch import Batch
from stalltree.engine.summary.hierarchy import Hierarchy
from stalltree.engine.summary.summarize import summarize
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import snapshot
from stalltree.v1 import Hardware

LONG = "launch(" + ", ".join(f"argument_{number}" for number in range(14)) + ")"
LINES = ["if (a < b && c[0]) {", "    tile[32][33];  // ``` </pre>", "", "\tdone();", "}", LONG]
EDIT = "\n".join(LINES)
PARTS = {"message": "JOINED", "seen": "Saw <b>32</b> passes.", "action": "Pad the tile.", "edit": EDIT}


def fill(fix, **parts):
    for name, text in (PARTS | parts).items():
        setattr(fix, name, text)


def answer(**parts):
    result = HERE.diagnose(HERE.read(TRANSPOSE))
    fill(result.diagnoses[0].findings[0], **parts)
    return result


def with_a_later_step():
    result = HERE.diagnose(HERE.read(TRANSPOSE))
    fill(result.diagnoses[0].plan[0])
    return result


def diff():
    result = HERE.diff(HERE.read(TRANSPOSE.with_name("transpose-padded.csv")), HERE.read(TRANSPOSE))
    fill(result.comparisons[0].added[0])
    return result


def indented(lines, spaces):
    return "".join(f"{line and ' ' * spaces + line}\n" for line in lines)


@pytest.mark.parametrize("build", [answer, with_a_later_step])
def test_text_keeps_the_edits_lines(build):
    text = export(build(), "text").decode()
    assert "Saw <b>32</b> passes.\n   Do: Pad the tile.\n" + indented(LINES, 9) in text
    assert "JOINED" not in text


@pytest.mark.parametrize(("build", "indent"), [(answer, 3), (with_a_later_step, 0)])
def test_markdowns_fence_is_longer_than_the_edits_backticks(build, indent):
    block = f"{' ' * indent}- **Do:** Pad the tile.\n" + indented(["````", *LINES, "````"], indent + 2)
    assert f"Saw \\<b\\>32\\</b\\> passes.\n{block}" in export(build(), "md").decode()


@pytest.mark.parametrize("build", [answer, with_a_later_step, diff])
def test_the_report_holds_the_edit_as_text(build):
    page = export(build(), "html").decode()
    assert {html.unescape(code) for code in re.findall('<pre class="edit"><code>([^<]*)</code>', page)} >= {EDIT}
    assert re.search(r"Saw &lt;b&gt;32&lt;/b&gt; passes.</p>\s*<p[^>]*><b>Do:</b> Pad the tile.</p>", page)
    assert "JOINED" not in page


@pytest.mark.parametrize("build", [answer, diff])
def test_a_picture_keeps_indentation_and_marks_where_a_long_line_goes_on(build):
    texts = [each.text.replace("\xa0", " ") for each in ElementTree.XML(export(build(), "svg")).iterfind(".//{*}text")]
    shown = texts[texts.index("Saw <b>32</b> passes.") :]
    assert shown[1:7] == ["Do: Pad the tile.", *LINES[:2], " ", "    done();", "}"]
    assert " ".join(shown[7:11]).replace("\xbb ", "") == LONG


@pytest.mark.parametrize("format", ["text", "md", "dot", "html"])
def test_without_parts_the_message_is_shown_and_an_edit_cannot_control_a_terminal(format):
    assert "JOINED" in export(answer(seen="", action=""), format).decode()
    page = export(answer(edit="a\x1b[2J\r\u202eb"), format).decode()
    assert ("x1b[2J" in page, re.search("[\x1b\r\u202e]", page)) == (True, None)


def test_a_summary_carries_the_parts_of_findings_and_of_later_steps():
    batch = Batch(Engine(Library(snapshot((), ()))), Hardware())
    for subject in [HERE.read(TRANSPOSE).subjects[0]] * 2:
        diagnosis = batch.add(subject).diagnosis
        fill(diagnosis.findings[0])
        fill(diagnosis.plan[0])
    summary = summarize(Hierarchy(batch.analyses), set())
    for fix in (summary.findings[0], summary.plan[0]):
        assert {name: getattr(fix, name) for name in PARTS} == PARTS
