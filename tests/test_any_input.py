"""Whatever the bytes, there is an answer or an error of our own."""

import re
from functools import cache, lru_cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stalltree
from helpers import EXAMPLES, FIXTURES, HERE, ROOT, TRANSPOSE
from stalltree.v1 import DiagnoseRequest, Hardware, Site, Subject

SEEDS = {
    path.name: path.read_bytes()
    for path in [
        *(FIXTURES / "forms").iterdir(),
        *(EXAMPLES / name for name in ("transpose.csv", "tenstorrent-ops.csv", "attention.mlir", "sparse-cases.jsonl")),
        EXAMPLES / "amd/pmc_perf.csv",
        FIXTURES / "released/0.1/facts.json",
        next((FIXTURES / "tpu/v5e-pallas_no_spill").glob("*-final_bundles.txt")),
    ]
}
REQUEST = HERE.read(TRANSPOSE)
ODD = [
    b"",
    b"0",
    b"-1",
    b"1e999",
    b"9" * 400,
    b"nan",
    b'"',
    b",",
    b"\n",
    b"\0",
    b"\xff",
    b"{",
    b"]",
    b"/*",
    b"?",
    b"null",
]
edits = st.lists(
    st.tuples(st.floats(0, 1), st.integers(1, 3), st.sampled_from(ODD) | st.binary(max_size=4)), max_size=4
)


@cache
def tokens_of(content):
    return re.findall(rb"[\w.]+|[^\w.]", content)


def edited(content, changes):
    pieces = tokens_of(content).copy()
    for place, length, new in changes:
        start = int(place * len(pieces))
        pieces[start : start + length] = [new]
    return b"".join(pieces)


def answer_to(path):
    return diagnosed(HERE.read(path).SerializeToString(deterministic=True))


@lru_cache
def diagnosed(request):
    """Many kinds of damage leave the same facts."""
    return HERE.diagnose(DiagnoseRequest.FromString(request))


def assert_answers_or_refuses(call):
    try:
        assert stalltree.export(call(), "text").strip()
    except stalltree.InputError as error:
        assert str(error)


@pytest.mark.parametrize("seed", SEEDS)
@settings(max_examples=120)
@given(changes=edits, kept=st.just(1) | st.floats(0, 1))
def test_damaged_profiles(seed, changes, kept, tmp_path):
    content = edited(SEEDS[seed], changes)
    (path := tmp_path / "input").write_bytes(content[: int(kept * len(content))])
    assert_answers_or_refuses(lambda: answer_to(path))


@pytest.mark.parametrize("seed", SEEDS)
def test_each_seed_is_whole(seed, write):
    assert HERE.diagnose(HERE.read(write("input", SEEDS[seed]))).diagnoses


@given(content=st.binary())
def test_any_bytes(content, tmp_path):
    (path := tmp_path / "input").write_bytes(content)
    assert_answers_or_refuses(lambda: answer_to(path))


@settings(max_examples=40)
@given(changes=edits, name=st.sampled_from(["rules/nvidia/advice_launch.yaml", "hwconfigs/ampere_rtx.ini"]))
def test_damaged_rules_and_hardware(changes, name, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    content = (ROOT / name).read_bytes().replace(b"nvidia.", b"team.").replace(b"team.kernel", b"nvidia.kernel")
    (folder / name.split("/")[-1]).write_bytes(edited(re.sub(rb"(?s)thresholds:.*?\n\n", b"", content), changes))
    assert_answers_or_refuses(lambda: stalltree.Local(rules=[folder], hwconfigs=[folder]).diagnose(REQUEST))


KINDS = {kind.name: [fact.name for fact in kind.facts] for kind in HERE.list_knowledge().kinds}


@cache
def requests_of(kind):
    values = st.floats() | st.sampled_from([0, 1, 0.5, 1e-300, 1e308])
    metrics = st.dictionaries(st.sampled_from(KINDS[kind]), values, max_size=40)
    sites = st.builds(Site, kind=st.sampled_from(["core", "step", "matmul"]), metrics=metrics)
    subject = st.builds(Subject, kind=st.just(kind), metrics=metrics, sites=st.lists(sites, max_size=2))
    hardware = st.builds(Hardware, figures=st.dictionaries(st.sampled_from(["units", "clock", "bandwidth"]), values))
    return st.builds(DiagnoseRequest, subjects=st.lists(subject, min_size=1, max_size=2), hardware=hardware)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=60)
@given(data=st.data())
def test_any_facts(kind, data):
    request = data.draw(requests_of(kind))
    assert_answers_or_refuses(lambda: HERE.diagnose(request))
    assert_answers_or_refuses(lambda: HERE.diff(request, request))
