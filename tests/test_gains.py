"""The gain model, on a made-up kind whose arithmetic can be done by hand, and on the built-in rules."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import stalltree
from helpers import (
    CORPUS,
    EXAMPLES,
    FIXTURES,
    HERE,
    SAMPLES,
    TRANSPOSE,
    analyze,
    first,
    needs_corpus,
    nodes,
    rules,
    said,
)
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import snapshot
from stalltree.v1 import DiagnoseRequest, DiagnoseResponse, Subject

TOY = """
subject: toy.op
kind:
  doc: A toy.
  units: {memory: memory.busy, math: math.busy}
  gains: {waits: waiting, floor: 1000 / duration_ns}
facts:
  memory.busy: {doc: Memory., unit: fraction}
  math.busy: {doc: Math., unit: fraction}
  waiting: {doc: Waiting., unit: fraction}
  waste: {doc: Waste., unit: fraction, optional: true}
  reuse: {doc: Reuse., unit: flag, optional: true}
assumptions:
  tiles.left: {doc: What tiles leave., unit: fraction, low: 0.25, likely: 0.5, high: 0.75, source: Made up.}
derive:
  memory.tiled: {doc: With tiles., unit: fraction, value: memory.busy * tiles.left}
branches:
  - {id: time, label: Time, value: duration_ns, unit: ns, show: [memory.busy, memory.tiled]}
  - {id: waits, under: time, label: Waiting, value: waiting}
  - {id: work, under: time, label: Working, value: 1 - waiting}
suggestions:
  - {id: toy.waste, cause: uncoalesced_access, when: waste > 0, say: x, under: [waits, work],
     after: {memory.busy: now * (1 - waste), waste: 0}}
  - {id: toy.tiles, cause: low_reuse, when: reuse, say: x, after: {memory.busy: memory.tiled}}
  - {id: toy.prefetch, cause: memory_latency, when: waiting > 0, say: x, after: {waiting: 0}}
  - {id: toy.math, cause: slow_math, when: math.busy > 0.8, say: x, after: {math.busy: now / 2}}
  - {id: toy.roof, cause: at_roof, when: memory.busy > 0.8, say: x, explained_by: uncoalesced_access}
  - {id: toy.after_roof, cause: thermal, when: fired(toy.roof), say: x}
"""


@pytest.fixture
def toy(write):
    def diagnosed(memory, math, waiting=0, more="", assumed=(), **facts):
        write("b.yaml", f"subject: toy.op\n{more}")
        metrics = {"memory.busy": memory, "math.busy": math, "waiting": waiting, "duration_ns": 1e6} | facts
        known = {name: value for name, value in metrics.items() if value is not None}
        request = DiagnoseRequest(subjects=[Subject(kind="toy.op", metrics=known, assumed=assumed)])
        return stalltree.Local(rules=[write("a.yaml", TOY).parent]).diagnose(request).diagnoses[0]

    return diagnosed


UNITS = "memory: memory.busy, math: math.busy"
STAKES = {"z": 0.3, "a": "0.1 + 0.2", "large": 0.301}


def suggestions(*keys):
    return "suggestions:" + "".join(f"\n  - {{when: 'true', say: x, {each}}}" for each in keys)


def steps(answer):
    return [(step.rule, round(step.speedup, 3), step.then) for step in answer.plan]


@pytest.mark.parametrize(
    ("facts", "speedup", "then", "busy"),
    [
        ({"memory": 0.9, "math": 0.09, "waste": 0.5}, 2, "memory", 0.9),
        ({"memory": 0.9, "math": 0.6, "waste": 0.9}, 1.5, "math", 0.9),
        ({"memory": 0.45, "math": 0.09, "waste": 0.5}, 4 / 3, "memory", 0.3),
        ({"memory": 0.6, "math": 0.5, "waste": 0.9}, 1.2, "math", 0.6),
        ({"memory": 0.45, "math": 0.09, "waiting": 0.8}, 2, "memory", 0.9),
        ({"memory": 0.09, "math": 0, "waiting": 0.2}, 1.25, "memory", 0.1125),
        ({"memory": 0.9, "math": 0, "waste": 0.9, "duration_ns": 4000}, 4, "memory", 0.36),
    ],
    ids=[
        "work leaves the unit at its roof",
        "the next unit limits",
        "only the time spent on the work goes",
        "removing work does not improve the overlap",
        "hiding a wait does",
        "only the wait goes",
        "the floor stays",
    ],
)
def test_the_formula(facts, speedup, then, busy, toy):
    finding = toy(**facts).findings[0]
    assert (finding.speedup, finding.then, finding.then_busy) == (approx(speedup), then, approx(busy))


def test_a_fix_never_promises_a_slowdown(toy):
    stated = "suggestions: [{id: toy.stated, cause: fp64, when: 'true', say: x, speedup: 0.5}]"
    found = {f.rule: f for f in toy(memory=0.3, math=0.99, waiting=0.5, more=stated).findings}
    for finding in (found["toy.prefetch"], found["toy.stated"]):
        assert (finding.speedup_low, finding.speedup, finding.speedup_high, finding.stake) == (1, 1, 1, 0)


def test_without_the_load_that_a_fix_changes_there_is_no_estimate(toy):
    diagnosis = toy(memory=None, math=0.1, waste=0.5)
    assert (diagnosis.findings[0].HasField("speedup"), diagnosis.findings[0].stake, diagnosis.plan) == (False, 0.06, [])


def test_the_range_comes_from_the_assumptions(toy):
    finding = toy(memory=0.9, math=0, reuse=True).findings[0]
    assert (finding.speedup_low, finding.speedup, finding.speedup_high) == approx((1 / (1 - 0.7 * 0.25), 2, 4))
    assert [(each.name, each.general) for each in finding.assumptions] == [
        ("tiles.left", False),
        ("fix.achieved", True),
        ("fix.overlap", True),
    ]
    assert (finding.assumptions[0].low, finding.assumptions[0].source) == (0.25, "Made up.")


def test_the_high_end_allows_for_better_overlap(toy):
    assert toy(memory=0.6, math=0.5, waste=0.9).findings[0].speedup_high == approx(1.5)


def test_two_assumptions_widen_the_range_together(toy):
    both = "suggestions: [{id: toy.both, cause: fp64, when: 'true', say: x,"
    both += " after: {memory.busy: memory.tiled * hiding.part}}]"
    finding = toy(memory=0.9, math=0, more=both).findings[0]
    assert (finding.speedup_low, finding.speedup_high) == approx((1 / (1 - 0.7 * (1 - 0.75**2)), 1 / (0.25 * 0.1)))


def test_setting_an_assumption_moves_its_likely_value_and_stretches_its_range(toy):
    finding = toy(memory=0.9, math=0, reuse=True, more="set: {tiles.left: 0.2}").findings[0]
    assert (finding.speedup, finding.speedup_high) == approx((5, 5))
    finding = toy(memory=0.9, math=0, reuse=True, more="set: {tiles.left: 0.8}").findings[0]
    assert (finding.speedup_low, finding.speedup, finding.speedup_high) == approx((1 / (1 - 0.7 * 0.2), 1.25, 4))
    assert (finding.assumptions[0].low, finding.assumptions[0].high) == (0.25, 0.8)


def test_what_rests_on_an_assumption_is_never_measured(toy):
    diagnosis = toy(memory=0.9, math=0, reuse=True, waste=0.1)
    assert {f.rule: f.basis for f in diagnosis.findings if f.basis} == {"toy.tiles": "assumed", "toy.waste": "modelled"}
    assert [figure.basis for figure in diagnosis.tree.figures] == ["measured", "assumed"]


def test_what_a_subject_says_it_assumed_reaches_every_figure_that_rests_on_it(toy):
    tree = nodes(toy(memory=0.5, math=0, waiting=0.3, assumed=["waiting"]).tree)
    assert [tree[id].basis for id in ("time", "waits", "work")] == ["measured", "assumed", "assumed"]


@pytest.mark.parametrize(("waiting", "node"), [(0.7, "waits"), (0.3, "work")])
def test_a_finding_hangs_from_the_largest_of_its_parents(waiting, node, toy):
    assert {f.rule: f.node for f in toy(memory=0.9, math=0, waiting=waiting, waste=0.5).findings}["toy.waste"] == node


def test_a_plan_counts_gains_that_overlap_once(toy):
    diagnosis = toy(memory=0.9, math=0.3, waste=0.6, reuse=True)
    assert [finding.speedup for finding in diagnosis.findings] == approx([2.5, 2])
    assert steps(diagnosis) == [("toy.waste", 2.5, "memory"), ("toy.tiles", 3, "math"), ("toy.math", 5, "memory")]


def test_a_plan_finds_a_fix_that_fires_only_after_another(toy):
    diagnosis = toy(memory=0.9, math=0.45, waste=0.9)
    assert rules(diagnosis) == ["toy.waste"]
    assert steps(diagnosis) == [("toy.waste", 2, "math"), ("toy.math", 4, "math")]
    assert (diagnosis.plan[1].speedup_low, diagnosis.plan[1].speedup_high) == approx((1 / 0.65**2, 4))


def test_a_wait_keeps_its_length_while_another_fix_removes_work(toy):
    diagnosis = toy(memory=0.72, math=0, waiting=0.2, waste=0.5)
    assert steps(diagnosis) == [("toy.waste", round(1 / 0.6, 3), "memory"), ("toy.prefetch", 2.5, "memory")]


def test_a_proportional_wait_keeps_its_share(toy):
    kind = f"kind: {{doc: x, replace: true, units: {{{UNITS}}}, gains: {{proportional_waits: waiting}}}}"
    diagnosis = toy(memory=0.72, math=0, waiting=0.2, waste=0.5, more=kind)
    assert [step.speedup for step in diagnosis.plan] == approx([1 / 0.6, 1 / 0.6 / 0.8])


def test_a_fix_cannot_remove_more_than_there_is(toy):
    too_much = "suggestions: [{id: toy.much, cause: fp64, when: 'true', say: x, after: {waiting: now - 0.5}}]"
    assert [finding.speedup for finding in toy(memory=0, math=0, waiting=0.2, more=too_much).findings] == [1.25, 1.25]


@pytest.mark.parametrize(("load", "is_impossible"), [(1.05, False), (2, True)])
def test_a_unit_past_its_peak_is_reported(load, is_impossible, toy):
    kind = f"kind: {{doc: x, replace: true, units: {{{UNITS}, the link: link.busy}}, gains: {{waits: waiting}}}}"
    diagnosis = toy(memory=0, math=0, more=f"{kind}\nderive: {{link.busy: {{doc: x, unit: fraction, value: {load}}}}}")
    assert ("the link reads as 200% of its peak" in said(diagnosis, "implausible")) == is_impossible
    assert diagnosis.verdict == ("Nothing stands out in the facts given." if is_impossible else "Nothing stands out.")


@pytest.mark.parametrize(
    ("keys", "stake", "is_minor"),
    [
        ("cause: fp64, speedup: 4", 0.75, False),
        ("cause: fp64, speedup: 1.0527", 1 - 1 / 1.0527, False),  # Just over the 5% that is minor.
        ("cause: fp64, speedup: 1.0526", 1 - 1 / 1.0526, True),
        ("cause: fp64, stake: 0.05", 0.05, False),
        ("cause: fp64, stake: 7", 1, False),
        ("cause: fp64, stake: -1", 0, True),
        ("cause: fp64, stake: 0.3, speedup: 2", 0.5, False),
        ("cause: fp64, speedup: 2, caveat: true", 1, False),
        ("cause: fp64", 0.06, False),
        ("cause: at_roof", 0.1, False),
    ],
)
def test_the_stake(keys, stake, is_minor, toy):
    (finding,) = toy(memory=0, math=0, more=suggestions(f"id: toy.x, {keys}")).findings
    assert (finding.stake, finding.minor, finding.healthy) == (approx(stake), is_minor, "at_roof" in keys)


def test_equal_stakes_keep_the_order_of_the_rules(toy):
    more = suggestions(*(f"id: toy.{id}, cause: fp64, stake: {stake}" for id, stake in STAKES.items()))
    assert rules(toy(memory=0, math=0, more=more)) == ["toy.large", "toy.z", "toy.a"]


def test_a_plan_has_at_most_five_steps(toy):
    halving = suggestions(*(f"id: toy.n{n}, cause: fp64, after: {{memory.busy: now / 2}}" for n in range(6)))
    assert [step.speedup for step in toy(memory=0.9, math=0, more=halving).plan] == approx([2, 4, 8, 16, 32])


@pytest.mark.parametrize(("waiting", "plan"), [(0.051, ["toy.prefetch"]), (0.049, [])])
def test_a_step_must_save_more_than_a_minor_share(waiting, plan, toy):
    assert [step.rule for step in toy(memory=0, math=0, waiting=waiting).plan] == plan


def test_the_high_end_of_a_plan_is_that_of_one_step_going_well(toy):
    # Tiles give 2x (4x at best). A later step of 1.25x makes 2.5x, and its best, 2 * 1.25, is below that 4x.
    later = suggestions("id: toy.later, cause: fp64, after: {memory.busy: now * 0.8}")
    plan = toy(memory=0.9, math=0, reuse=True, more=later).plan
    assert [(step.speedup, step.speedup_high) for step in plan] == [approx((2, 4)), approx((2.5, 4))]


@pytest.mark.parametrize(("first", "second"), [("raises", "lowers"), ("lowers", "raises")])
def test_of_two_opposed_fixes_the_larger_gain_stays(first, second, toy):
    small, large = (
        f"id: toy.small, cause: fp64, speedup: 2, {first}: x",
        f"id: toy.large, cause: fp64, speedup: 3, {second}: x",
    )
    assert rules(toy(memory=0, math=0, more=suggestions(small, large))) == ["toy.large"]


@pytest.mark.parametrize(
    ("fact", "possible", "impossible"),
    [
        ("duration_ns", (0.001, 1e18), (0.0009, 1.1e18)),
        ("total_ns", (0.001, 1e21), (0.0009, 1.1e21)),
        ("run.critical_share", (0, 1), (-0.01, 1.06)),
    ],
)
def test_the_range_of_a_common_fact(fact, possible, impossible, toy):
    refused = [bool(said(toy(memory=0, math=0, **{fact: value}), "implausible")) for value in possible + impossible]
    assert refused == [False, False, True, True]


def test_explain_says_why_there_is_no_estimate(cli, write):
    rule = "id: team.rule, cause: fp64, when: 'true', say: x, after: {l2.busy: tlb.miss_rate}"
    folder = write("a.yaml", f"subject: nvidia.kernel\nsuggestions: [{{{rule}}}]").parent
    said = cli("explain", "team.rule", TRANSPOSE, "--rules", folder).out
    assert "not after the fix: L2" in said
    assert "unknown  the input lacks tlb." in said


def test_a_later_step_must_gain_even_at_its_low_end(toy):
    doubtful = "assumptions: {tiles.left: {doc: x, low: 0.5, likely: 0.5, high: 1, source: x, replace: true}}"
    assert steps(toy(memory=0.9, math=0, reuse=True, more=doubtful)) == [("toy.tiles", 2, "memory")]
    assert steps(toy(memory=0.9, math=0, reuse=True, waste=0.75, more=doubtful)) == [("toy.waste", 4, "memory")]


def test_a_speedup_that_is_stated_outright_ends_the_plan(toy):
    stated = "suggestions: [{id: toy.stated, cause: fp64, when: 'true', say: x, speedup: 3}]"
    assert steps(toy(memory=0.9, math=0, waste=0.5, more=stated)) == [("toy.stated", 3, "")]


def test_a_rule_gives_way_only_to_a_cause_that_fired_and_is_worthwhile(toy):
    assert rules(toy(memory=0.9, math=0, waste=0.5)) == ["toy.waste"]
    assert rules(toy(memory=0.9, math=0, waste=0.01)) == ["toy.roof", "toy.after_roof", "toy.waste"]
    assert rules(toy(memory=0.9, math=0, waste=0.5, more="disable: toy.waste")) == ["toy.roof", "toy.after_roof"]


def test_a_fix_that_is_tried_after_another_waits_for_its_turn(toy):
    late = "suggestions: [{id: toy.late, cause: fp64, when: 'true', say: x, tried_after: uncoalesced_access,"
    diagnosis = toy(memory=0.9, math=0, waste=0.5, more=late + " after: {memory.busy: now / 4}}]")
    assert [(f.rule, f.HasField("speedup")) for f in diagnosis.findings] == [("toy.waste", True), ("toy.late", False)]
    assert steps(diagnosis) == [("toy.waste", 2, "memory"), ("toy.late", 8, "memory")]


@pytest.mark.parametrize("format", ["text", "md", "html"])
def test_a_step_that_no_finding_explains_brings_its_own_advice(toy, format):
    later = "suggestions: [{id: toy.later, cause: fp64, when: waste == 0, say: 'Memory is at {memory.busy}.',"
    diagnosis = toy(memory=0.9, math=0, waste=0.5, more=later + " after: {memory.busy: now / 4}}]")
    assert [(step.rule, step.message) for step in diagnosis.plan] == [
        ("toy.waste", ""),
        ("toy.later", "Memory is at 90%."),
    ]
    page = stalltree.export(DiagnoseResponse(diagnoses=[diagnosis]), format).decode()
    assert "Predicted after the steps above: Memory is at 90%." in page


@pytest.mark.parametrize("format", ["text", "md", "html"])
def test_each_output_gives_the_range_the_next_limit_and_the_plan(format, cli):
    page = cli("analyze", TRANSPOSE, "--format", format).out
    assert (page.count("1.5x (1.3x to 1.5x)") > 1, page.count("DRAM, 90% busy") > 1) == (True, True)
    assert "Speedup so far" in page


def test_json_from_a_server_gives_them_too(cli, server):
    (diagnosis,) = json.loads(cli("analyze", TRANSPOSE, "--format", "json", "--server", server.address).out)[
        "diagnoses"
    ]
    finding, (step,) = diagnosis["findings"][0], diagnosis["plan"]
    assert (finding["speedup_low"], finding["speedup_high"]) == approx((1.28, 1.45), abs=0.005)
    assert (finding["then"], step["rule"], step["speedup"]) == ("DRAM", "nvidia.bank_conflicts", finding["speedup"])


def assert_consistent(answer):
    for holder in (answer.summary, *answer.diagnoses):
        for fix in (*(finding for finding in holder.findings if finding.HasField("speedup")), *holder.plan):
            assert 1 <= fix.speedup_low <= fix.speedup * (1 + 1e-9) <= fix.speedup_high * (1 + 2e-9), fix.rule
            assert fix.then, fix.rule
        assert all(finding.basis != "measured" for finding in holder.findings)
        reached = [step.speedup for step in holder.plan]
        assert reached == sorted(set(reached))
        assert len({step.rule for step in holder.plan}) == len(holder.plan)


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_family_gets_a_plan(sample):
    answer = analyze(EXAMPLES / sample)
    assert answer.summary.plan or answer.diagnoses[0].plan
    assert_consistent(answer)


@needs_corpus
def test_ranges_and_plans_are_consistent_on_real_profiles():
    patterns = ("nvidia/raw/*", "nvidia/pairs/*", "amd/mi*", "tpu/*/*", "tenstorrent/*.csv")
    paths = [path for pattern in patterns for path in CORPUS.glob(pattern)]
    assert len(paths) > 100
    for path in paths:
        assert_consistent(analyze(path))


KERNEL = HERE.read(TRANSPOSE).subjects[0]


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(sorted(KERNEL.metrics)), st.sampled_from([0, 0.01, 0.3, 3, 100]), max_size=25))
def test_no_plan_drives_a_unit_past_its_peak(factors):
    kernel = Subject()
    kernel.CopyFrom(KERNEL)
    kernel.metrics.update({name: (KERNEL.metrics[name] or 0.01) * factor for name, factor in factors.items()})
    answer = HERE.diagnose(DiagnoseRequest(subjects=[kernel], omit_dot=True))
    assert_consistent(answer)
    assert [step.rule for step in answer.diagnoses[0].plan if step.then_busy > 0.9 + 1e-9] == []


def test_filling_the_grid_does_not_leave_its_idle_sms_to_be_counted_again():
    quiet = dict.fromkeys(("l2.busy", "dram.busy", "l1.busy_active", "pipe.fma", "issue.reported"), 0.01)
    limits = {f"limit.{name}": 1 for name in ("warps", "blocks", "registers", "shared")}
    launch = {"launch.grid": 20, "device.sms": 40, "cycles": 1e6, "sm.cycles": 0.5e6}
    kernel = Subject(kind="nvidia.kernel", duration_ns=1e6, metrics=quiet | limits | launch)
    assert steps(HERE.diagnose(DiagnoseRequest(subjects=[kernel])).diagnoses[0]) == [("nvidia.small_grid", 2, "DRAM")]


def test_the_compilers_own_figure_for_removing_spills_lies_in_the_range():
    old, new = (first(FIXTURES / f"tpu/v5e-pallas_{name}") for name in ("spill", "no_spill"))
    finding = old.findings[0]
    assert (finding.rule, finding.speedup_low < old.time_ns / new.time_ns < finding.speedup_high) == (
        "tpu.spills",
        True,
    )


def without(rule, write):
    return stalltree.Local(rules=[write("off.yaml", f"disable: {rule}").parent])


def test_the_example_gets_an_answer_without_the_rule_for_its_cause(write):
    diagnosis = without("nvidia.bank_conflicts", write).diagnose(HERE.read(TRANSPOSE)).diagnoses[0]
    assert (rules(diagnosis)[0], diagnosis.findings[0].minor) == ("nvidia.l1_bound", False)


@needs_corpus
def test_each_transpose_keeps_its_cause_without_the_coalescing_rule(write):
    request = HERE.read(CORPUS / "nvidia/raw/rtx4090-transpose-steps.csv")
    answer = without("nvidia.uncoalesced", write).diagnose(request)
    assert [diagnosis.findings[0].cause for diagnosis in answer.diagnoses] == ["uncoalesced_access", *["at_roof"] * 4]


@needs_corpus
def test_larger_blocks_pay_only_after_coalescing():
    diagnosis = first(CORPUS / "nvidia/pairs/life_column_to_square_block.before.csv")
    assert [(f.rule, f.minor) for f in diagnosis.findings] == [
        ("nvidia.uncoalesced", False),
        ("nvidia.small_blocks", True),
    ]
    assert [step.rule for step in diagnosis.plan] == ["nvidia.uncoalesced", "nvidia.small_blocks"]


LIBRARY = Library(snapshot())


@pytest.mark.parametrize("kind", LIBRARY.kinds)
def test_no_built_in_rule_sets_its_own_worth(kind):
    suggestions = LIBRARY.pack(kind).suggestions
    assert any(rule.fix for rule in suggestions)
    assert [rule.id for rule in suggestions if rule.stake or (rule.fix and rule.fix.speedup)] == []


@pytest.mark.parametrize("kind", LIBRARY.kinds)
def test_every_built_in_threshold_has_a_name_and_a_reason(kind):
    pack = LIBRARY.pack(kind)
    conditions = [condition for rule in pack.rules.values() for condition in rule.when]
    sentences = [sentence for rule in pack.suggestions for sentence in (*rule.say, *rule.do, *rule.edit)]
    sentences += [sentence for rule in pack.notices for sentence in rule.say]
    conditions += [test for sentence in sentences for test in sentence.when]
    trees = [condition.expression.tree for condition in conditions]
    trees += [comparison for derived in pack.derived.values() for comparison in derived.value.comparisons]
    constants = [(tree, node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert [ast.unparse(tree) for tree, value in constants if not isinstance(value, str) and value not in (0, 1)] == []
    assert [name for name, threshold in pack.thresholds.items() if not threshold.doc] == []


@pytest.mark.parametrize(("top", "kept"), [("", 8), (", top: 3", 3), (", top: 0", 1)])
def test_a_repeated_branch_keeps_its_largest_sites(top, kept, write):
    branch = (
        f"  - {{id: site, under: waits, each: 'true', label: '{{site.name}}', value: site.waste{top}}}\nsuggestions:"
    )
    here = stalltree.Local(rules=[write("a.yaml", TOY.replace("suggestions:", branch)).parent])
    sites = [{"name": f"site {n}", "metrics": {"waste": n / 100}} for n in range(1, 11)]
    subject = Subject(kind="toy.op", duration_ns=1e6, metrics={"waiting": 0.5}, sites=sites)
    shown = nodes(here.diagnose(DiagnoseRequest(subjects=[subject], omit_dot=True)).diagnoses[0].tree)["waits"].children
    assert [node.label for node in shown if node.label[:5] == "site "] == [f"site {10 - n}" for n in range(kept)]
