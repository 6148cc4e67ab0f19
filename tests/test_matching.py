"""durable-rules against the plain evaluator, also at each size that crashes or hangs it when unguarded."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import TRANSPOSE, analyze
from stalltree.engine.engine import Engine
from stalltree.engine.matcher import PlainMatcher
from stalltree.knowledge.faults import RulesError
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import KnowledgeFile, Snapshot, snapshot
from stalltree.v1 import Hardware, Subject

pytest.importorskip("durable_rules_engine", reason="durable-rules is not installed")

COMMON = tuple(file for file in snapshot().rules if "/common/" in file.name)


def runner_of(conditions, facts):
    """Rule rN has the Nth condition."""
    lines = ["subject: toy.op", "kind: {doc: A toy.}", "labels: {word: A word.}", "branches: [{id: root, label: Root}]"]
    lines += ["facts:", *(f"  {name}: {{doc: x, unit: ratio, range: [-1.79e308, 1.79e308]}}" for name in facts)]
    lines += ["notices:", *(f"  - {{id: r{n}, code: x, say: x, when: '{when}'}}" for n, when in enumerate(conditions))]
    return Engine(Library(Snapshot((*COMMON, KnowledgeFile("toy.yaml", "\n".join(lines), 1)), ()))).runner("toy.op")


def matched_both_ways(runner, metrics, word=""):
    evaluation = runner.evaluate(Subject(metrics=metrics, labels={"word": word}), Hardware())
    return set(evaluation.fired), PlainMatcher(runner.pack.rules.values()).match(evaluation.scope)


def agreed(runner, metrics, word=""):
    """The rules that fire, which must be the same both ways."""
    by_durable_rules, by_plain_evaluator = matched_both_ways(runner, metrics, word)
    assert by_durable_rules == by_plain_evaluator
    return by_durable_rules - {"root"}


NUMBERS = [0.0, -0.0, 1.0, -1.0, 0.1, 0.30000000000000004, 0.3, 1e-05, 1e20, 5e-324, 1.7e308, 2.0**53 + 2, 2.0**64]
fact = st.sampled_from("abcd")
number = st.one_of(st.sampled_from(NUMBERS), st.floats(-1e300, 1e300))
operand = st.one_of(fact, number.map(repr), st.builds("({} {} {})".format, fact, st.sampled_from("+-*/"), fact))
comparison = st.builds("{} {} {}".format, operand, st.sampled_from(["<", "<=", ">", ">=", "==", "!="]), operand)


def combined(inner):
    return inner.map("not ({})".format) | st.builds("({}) {} ({})".format, inner, st.sampled_from(["and", "or"]), inner)


def condition_of_rule(place):
    """A rule can ask whether any earlier rule fired."""
    chained = [st.integers(0, place - 1).map("fired(r{})".format)] if place else []
    return st.recursive(st.one_of(comparison, fact, fact.map("known({})".format), *chained), combined, max_leaves=5)


CONDITIONS = [condition_of_rule(place) for place in range(8)]


@st.composite
def rule_conditions(draw):
    return [draw(condition) for condition in CONDITIONS[: draw(st.integers(1, 8))]]


@settings(max_examples=300)
@given(
    rule_conditions(), st.lists(st.dictionaries(fact, st.floats() | st.sampled_from(NUMBERS)), min_size=4, max_size=4)
)
def test_random_rules_and_facts(conditions, cases):
    runner = runner_of(conditions, "abcd")
    for metrics in cases:
        by_durable_rules, by_plain_evaluator = matched_both_ways(runner, metrics)
        assert by_durable_rules == by_plain_evaluator


def test_a_thousand_rules_over_a_thousand_facts():
    dice, facts = random.Random(1), [f"f{n}" for n in range(1000)]
    conditions = [
        f"f{n} > 0.3 and ({dice.choice(facts)} < {dice.choice(facts)}"
        f" or {dice.choice(['', 'not'])} fired(r{dice.randrange(n)}))"
        for n in range(1, 1000)
    ]
    runner = runner_of(["f0 > 0.3", *conditions], facts)
    for _ in range(10):
        assert 200 < len(agreed(runner, {name: dice.random() for name in facts if dice.random() < 0.9})) < 800


LARGE = {
    "300 properties": ([f"f{n} > 0" for n in range(300)], 300),
    "100 siblings true at once": ([f"f0 > -{n}" for n in range(100)], 100),
    "600 distinct first tests": ([f"f0 < {n + 2}" for n in range(600)], 600),
    "300 rules that end alike": ([f"f{n} > 0 and f0 < 5" for n in range(300)], 300),
    "300 dependants of one rule": (["f0 > 0"] + ["fired(r0)"] * 300, 301),
    "5000 rules": ([f"f{n % 300} < {n + 2}" for n in range(5000)], 5000),
    "a chain of 300": (["f0 > 0"] + [f"fired(r{n})" for n in range(300)], 301),
    "a chain of 300 negations": (["f0 > 0"] + [f"not fired(r{n})" for n in range(300)], 151),
    "groups nested 25 deep": (["(f0 > 0 and " * 25 + "f1 > 0" + ")" * 25], 1),
    "the most joins": (["f0 > 0"] * 14 + [" and ".join(f"fired(r{n})" for n in range(14))], 15),
    "the most comparisons": ([" and ".join(f"f{n} < f{n + 1} + 1" for n in range(50))] * 9, 9),
    "two true alternatives": (["f0 > 0 or f1 > 0"], 1),
    "nothing fires": (["f0 < 0"], 0),
    "division by zero": (["f0 / 0 > 0", "1 // 0 < f0", "f0 % (f1 - f2) == 0"], 0),
    "exponents": (["f0 > 1e-05", "f0 < 1e+20", "f0 < 100000000000000000000000"], 3),
    "a missing right operand": (["f0 > absent", "f0 < absent", "f0 != absent", "not f0 > absent"], 0),
    "text against a number": (["first_known(word) > 5"], 0),
}


@pytest.mark.parametrize(("conditions", "count"), LARGE.values(), ids=LARGE)
def test_past_the_engines_own_limits(conditions, count):
    facts = [f"f{n}" for n in range(300)]
    assert len(agreed(runner_of(conditions, [*facts, "absent"]), dict.fromkeys(facts, 1.0), "abc")) == count


@pytest.mark.parametrize(
    ("last", "limit"),
    [
        (" and ".join(f"fired(r{n})" for n in range(17)), "14 fired"),
        (" and ".join(["(a > 1 or a < 0)"] * 7), "64 alternatives"),
        (" and ".join(["a > 1"] * 101), "100 comparisons"),
    ],
)
def test_what_cannot_be_encoded_is_refused_at_load(last, limit):
    with pytest.raises(RulesError, match=f"limit of {limit}"):
        runner_of(["a > 0"] * 17 + [last], "a")


def test_names_with_equal_hashes_stay_apart():
    assert agreed(runner_of(["costarring > 0"], ["costarring", "liquid"]), {"liquid": 1}) == set()


def test_long_and_odd_text_never_reaches_the_engine():
    runner = runner_of(['word == "x"', '"x" in word'], "a")
    assert agreed(runner, {}, "x" * 17_000_000) == {"r1"}
    assert agreed(runner, {}, '"}]\\\0\u2028') == set()


def test_more_evaluations_than_the_engine_has_states():
    runner = runner_of(["a > 1000", "not fired(r0)"], "a")
    assert [agreed(runner, {"a": n}) for n in range(2000)] == [{"r1"}] * 1001 + [{"r0"}] * 999


def test_threads_share_one_matcher():
    runner = runner_of([f"a > {n}" for n in range(50)], "a")
    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(lambda n: len(agreed(runner, {"a": n % 50})), range(2000)))
    assert counts == [n % 50 for n in range(2000)]


def test_the_plain_evaluator_stands_in_and_says_so():
    script = (
        "import sys; sys.modules['durable_rules_engine'] = None; import stalltree\n"
        "answer = stalltree.analyze(sys.argv[1]); print(answer.engine, answer.diagnoses[0].verdict)"
    )
    answer = analyze(TRANSPOSE)
    assert answer.engine == "durable-rules"
    assert subprocess.check_output([sys.executable, "-c", script, TRANSPOSE], text=True) == (
        f"plain {answer.diagnoses[0].verdict}\n"
    )
