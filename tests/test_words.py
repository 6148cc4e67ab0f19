"""What people read: a headline that agrees with the rest, in their own words."""

import re

import pytest

from helpers import CORPUS, EXAMPLES, FIXTURES, HERE, SAMPLES, TRANSPOSE, analyze, first, launches, needs_corpus, said
from stalltree import export

PADDED = EXAMPLES / "transpose-padded.csv"
KNOWLEDGE = HERE.list_knowledge()
INTERNAL = {
    name
    for kind in KNOWLEDGE.kinds
    for name in (kind.name, *(fact.name for fact in kind.facts), *(rule.id for rule in kind.rules))
    if "." in name
} | {name for name in (*KNOWLEDGE.causes, "duration_ns", "total_ns", "missing_facts") if "_" in name}
INPUTS = [*(EXAMPLES / name for name in (*SAMPLES, "ranks")), *sorted((FIXTURES / "forms").iterdir())]
REAL = [
    "nvidia/forms/*.csv",
    "nvidia/raw/*.csv",
    "amd/*-*-*",
    "tenstorrent/*.csv",
    "reference/*.jsonl",
    "timelines/[a-d]*.gz",
]


def jargon_in(text):
    words = set(re.findall(r"\w+(?:\.\w+)*", text))
    return sorted(words & INTERNAL | words & {"DrGPU", "subject", "subjects", "site", "sites"})


def page_text(answer):
    """Returns the page without its markup, and without the parts that are for rule authors."""
    page = export(answer, "html").decode()
    page = re.sub(r"<(style|script)>.*?</\1>|<details><summary>For rule authors.*?</details>", "", page, flags=re.S)
    return re.sub(r"<[^>]*>", " ", page)


@pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.name)
def test_no_output_speaks_in_internal_names(path):
    request = HERE.read(path)
    for answer in (HERE.diagnose(request), HERE.diff(request, request)):
        assert jargon_in(page_text(answer)) == []
        assert [jargon_in(export(answer, format, top=5).decode()) for format in ("text", "md")] == [[], []]


@needs_corpus
@pytest.mark.parametrize("pattern", REAL)
def test_nor_does_any_on_real_files(pattern):
    found = {path.name: jargon_in(export(analyze(path), "md", top=5).decode()) for path in CORPUS.glob(pattern)}
    assert found == {name: [] for name in found} != {}


def test_no_rule_says_an_internal_name():
    for rule in (rule for kind in KNOWLEDGE.kinds for rule in kind.rules):
        prose = re.sub(r'{.*?}|\(".*?"\)', "", f"{rule.title} {rule.say}")  # Less placeholders, and strings in code.
        assert jargon_in(prose) == [], rule.id


def test_missing_facts_are_named_for_programs_and_their_causes_for_people():
    (notice,) = (each for each in first(FIXTURES / "forms/long.csv").notices if each.code == "missing_facts")
    assert ("stall.barrier" in notice.facts, "to check for these causes: " in notice.message) == (True, True)


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_headline_is_the_first_finding(sample):
    answer = analyze(EXAMPLES / sample)
    whole = answer.summary if answer.HasField("summary") else answer.diagnoses[0]
    assert whole.verdict.startswith(whole.findings[0].title)


def test_a_headline_that_is_not_the_costliest_ops_says_why():
    answer = analyze(EXAMPLES / "attention.mlir")
    own, why = answer.diagnoses[0].findings[0], answer.summary.why_first
    assert own.rule != answer.summary.findings[0].rule
    assert re.fullmatch(
        rf'For attention .* alone, .* "{own.title}" comes first, with 1\.\d+x\. For the whole, .*x\.', why
    )
    for format in ("text", "md", "html", "dot"):
        assert "the costliest op" in " ".join(export(answer, format).decode().split())
    assert not analyze(EXAMPLES / "tpu").summary.HasField("why_first")


def test_a_diffs_headline_has_the_change_and_its_cause():
    before, after = HERE.read(TRANSPOSE), HERE.read(PADDED)
    moved = "What changed: MIO throttle: queue to slow units full"
    assert HERE.diff(before, after).verdict == (
        f"1.42 times as fast (1.42 ms to 998 us) in all. {moved}, 711 us to 27.3 us (modelled). "
        'The finding "Remove shared-memory bank conflicts" is gone.'
    )
    assert HERE.diff(after, before).verdict == (
        f"1.42 times as slow (998 us to 1.42 ms) in all. {moved}, 27.3 us to 711 us (modelled). "
        'The finding "Remove shared-memory bank conflicts" is new.'
    )


def test_a_notice_says_which_run_or_file_it_is_about(write):
    damaged = write("damaged.csv", launches({}, {}).replace('"1","', '"1","extra","', 1))
    assert said(HERE.read(TRANSPOSE, damaged), "corrupt").startswith("damaged.csv: Left out")
    change = HERE.diff(HERE.read(TRANSPOSE), HERE.read(damaged))
    assert said(change, "corrupt").startswith("In the second run: Left out")
    assert "Part of the input is not in these figures" in export(analyze(damaged), "text").decode().split("\n\n")[0]


def test_unlike_repeats_are_not_given_as_a_product(write):
    times = [{"gpu__time_duration.sum": time} for time in (1, 1, 2)]
    assert (
        "4 ms in 3 repeats, of which one takes 1 ms" in export(analyze(write("a", launches(*times))), "text").decode()
    )


def test_a_gain_lists_only_the_assumptions_that_move_it():
    late = analyze(EXAMPLES / "ranks").summary.findings[0]
    assert {each.name for each in late.assumptions if not each.general} == {"loader.hidden"}
