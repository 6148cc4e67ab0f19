"""A suggestion that is written as `seen`, `do` and `edit`."""

import pytest

import stalltree
from stalltree.knowledge.language.scope import Scope
from stalltree.knowledge.language.template import parse_code, parse_template
from stalltree.v1 import Site, Subject

PACK = """
subject: toy.op
kind:
  doc: A toy.
  gains: {waits: [first, second]}
  regions: {reach: reach, say: "Most of it is in {site.name}."}
facts:
  first: {doc: First wait., unit: fraction}
  second: {doc: Second wait., unit: fraction}
  reach: {doc: Reach., unit: fraction, optional: true}
  block: {doc: Block., unit: count, optional: true}
  tile: {doc: Tile., unit: count, optional: true}
labels: {language: Language.}
branches: [{id: time, label: Time, value: duration_ns, unit: ns}]
suggestions:
  - id: toy.first
    cause: memory_latency
    when: first > 0.1
    seen:
      - It waits {first * duration_ns:ns}.
      - A tile has {tile:#row}.
    do: Double the block.
    edit:
      - when: language == "cuda"
        code: |
          if (wide) {
            dim3 block{${block * 2}, 1};
          }
      - {when: language == "triton", code: 'config = {"BLOCK": ${block * 2}}'}
      - "// ${tile} rows"
    sites: first
    after: {first: 0}
    tests:
      - {facts: {first: 0.5, block: 8, language: triton}, fires: true, speedup: 2, says: [Double, '{"BLOCK": 16}']}
      - {facts: {first: 0}, fires: false}
  - id: toy.second
    cause: synchronization
    when: second > 0.3
    seen: Barriers take {second}.
    do: Drop one.
    edit: sync(false);
    after: {second: 0}
  - {id: toy.whole, cause: spills, when: first > 0.1, say: In one piece.}
"""
CUDA = "if (wide) {\n  dim3 block{2048, 1};\n}"


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    (folder / "toy.yaml").write_text(PACK)
    return stalltree.Local(rules=[folder])


def diagnose(here, language="", sites=(), **metrics):
    metrics = {"first": 0.5, "second": 0.2, "block": 1024} | metrics
    subject = Subject(kind="toy.op", duration_ns=4e6, metrics=metrics, labels={"language": language}, sites=sites)
    return here.diagnose(stalltree.v1.DiagnoseRequest(subjects=[subject, subject], omit_dot=True))


@pytest.mark.parametrize(
    ("language", "metrics", "seen", "edit"),
    [
        ("cuda", {}, "It waits 2 ms.", CUDA),
        ("triton", {}, "It waits 2 ms.", 'config = {"BLOCK": 2048}'),
        ("cuda", {"tile": 1}, "It waits 2 ms. A tile has 1 row.", f"{CUDA}\n// 1 rows"),
        ("other", {}, "It waits 2 ms.", ""),
    ],
)
def test_the_parts_stand_apart_and_the_message_joins_them(here, language, metrics, seen, edit):
    answer = diagnose(here, language, **metrics)
    for finding in (answer.diagnoses[0].findings[0], answer.summary.findings[0]):
        assert (finding.seen, finding.action, finding.edit) == (seen, "Double the block.", edit)
        assert finding.HasField("edit") == bool(edit)
        assert finding.message == f"{seen} Double the block.\n{edit}".strip()


def test_say_fills_only_the_message(here):
    finding = diagnose(here).diagnoses[0].findings[1]
    assert finding.message == "In one piece."
    assert not any(map(finding.HasField, ("seen", "action", "edit")))


def test_evidence_comes_from_every_part_that_is_shown(here):
    def cited(language):
        return [figure.fact for figure in diagnose(here, language).diagnoses[0].findings[0].figures]

    assert (cited("cuda"), cited("other")) == (["first", "duration_ns", "block"], ["first", "duration_ns"])


def test_the_region_is_part_of_what_was_seen(here):
    loop = Site(name="the loop", kind="region", metrics={"first": 0.5, "reach": 1})
    finding = diagnose(here, sites=[loop]).diagnoses[0].findings[0]
    assert finding.seen == "It waits 2 ms. Most of it is in the loop."
    assert finding.message == f"{finding.seen} Double the block."


def test_a_later_step_of_the_plan_has_the_parts(here):
    # The first fix halves the time, so the barriers' 20% become 40%.
    step = diagnose(here).diagnoses[0].plan[1]
    assert (step.seen, step.action, step.edit) == ("Barriers take 40%.", "Drop one.", "sync(false);")
    assert step.message == "Barriers take 40%. Drop one.\nsync(false);"


def test_the_listing_joins_the_parts(here):
    rules = {rule.id: rule for kind in here.list_knowledge().kinds for rule in kind.rules}
    assert rules["toy.second"].say == "seen: Barriers take {second}.\ndo: Drop one.\nedit: sync(false);"


@pytest.mark.parametrize(
    ("parser", "text", "expected"),
    [
        (parse_template, "{size / 2:bytes}, {1 - share:.0%}, {size * 2:,}", "2.05 kB, 75%, 8,192"),
        (parse_template, "{size:d} {size:,d} {size:count} {{size}}", "4096 4,096 4,096 {size}"),
        (parse_template, "{share * 4:#warp}, {share * 8:#warp}, {absent + 1:.1f}", "1 warp, 2 warps, unknown"),
        (parse_template, '{"wide" if size > 1 else "narrow":text}', "wide"),
        (parse_code, "\n  a[${size}] = {0};\n\n\tb = {{${share}}};\n", "  a[4096] = {0};\n\n\tb = {{0.25}};"),
        (parse_code, "$${HOME}/${size / 3:d} $PATH # ${size:bytes}", "${HOME}/1365 $PATH # 4.1 kB"),
    ],
)
def test_placeholders(parser, text, expected):
    scope, units = Scope({"size": 4096.0, "share": 0.25}), {"size": "bytes", "share": "fraction"}
    assert parser(text).render(scope, units) == expected
