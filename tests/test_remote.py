"""`--server` gives the answer of the same command in process, for every format, with a pack and without."""

import pytest

import stalltree
from helpers import EXAMPLES, FIXTURES, SAMPLES, TRANSPOSE, launches, said
from serving import Server, until
from simulated import MS, training
from test_nvidia_code import transpose
from trace_writers import WRITERS

# Each part changes what a reader does: the counters that it keeps, a tally, a threshold or a table.
PACK = """
subject: [nvidia.kernel, amd.kernel, tenstorrent.op]
facts:
  team.count:
    doc: A count.
    unit: count
    optional: true
    counters: [team__counter.sum, launch__grid_size, SQ_ACTIVE_INST_EXP_GDS, GLOBAL CALL COUNT]
notices:
  - {id: team.seen, code: team, when: known(team.count), say: "The team counts {team.count:d}."}
---
subject: tenstorrent.run
facts:
  team.gaps: {doc: Gaps., unit: count, optional: true, tally: sum(1 for site in sites)}
---
subject: program.run
set: {steps.slow: 0.5}
---
subject: workload.op
tables:
  element_bytes: {values: {f16: 3, bf16: 3, f32: 5}, replace: true}
"""
CHIP = "[latency]\nmatmul = 400\ntranspose = 900\n"
FORMS = sorted((FIXTURES / "forms").iterdir())
INPUTS = [*(EXAMPLES / name for name in SAMPLES), *FORMS, FIXTURES / "released/0.1/facts.json"]


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    (folder / "team.yaml").write_text(PACK)
    for generation in ("v4", "v5e", "v6e"):
        (folder / f"tpu_{generation}.ini").write_text(CHIP)
    (folder / "team_tpu.ini").write_text(f"[chip]\nextends = tpu_v5p\n{CHIP}")
    return "--rules", folder, "--hwconfigs", folder


@pytest.fixture(scope="module")
def packed(pack):
    with Server(*pack) as running:
        yield running


@pytest.fixture
def same_answer(cli, server, packed, pack):
    def check(*arguments):
        """Returns the output without the pack and with it."""
        plain, own = cli(*arguments), cli(*arguments, *pack)
        assert (plain.status, own.status) == (0, 0)
        assert cli(*arguments, "--server", server.address) == plain
        assert cli(*arguments, "--server", packed.address) == own
        return plain.out, own.out

    return check


@pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.name)
def test_every_input(path, same_answer):
    same_answer("analyze", path, "--format", "json")


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_pack_changes_what_is_read_and_the_server_says_so(sample, same_answer):
    plain, own = same_answer("facts", EXAMPLES / sample)
    assert plain != own


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.__name__)
def test_every_trace(writer, same_answer, write):
    first, *_ = [write(name, content) for name, content in writer(training(loader=30 * MS)).items()]
    same_answer("analyze", first, "--format", "json")


@pytest.mark.parametrize("format", ["text", "md", "dot", "svg", "html"])
@pytest.mark.parametrize("sample", ["transpose.csv", "tpu"])
def test_every_output(sample, format, same_answer):
    same_answer("analyze", EXAMPLES / sample, "--format", format)


def test_a_binary_report_and_a_source_page(same_answer, write):
    plain, own = same_answer("analyze", write("a.ncu-rep", transpose(86)))
    assert ("The team counts" in plain, "The team counts" in own) == (False, True)
    same_answer("analyze", TRANSPOSE, "--source", FIXTURES / "forms/source.csv", "--format", "json")


def test_a_counter_that_only_the_pack_reads(same_answer, write):
    header, units, row = launches({}).splitlines()
    report = write("report.csv", f'{header},"team__counter.sum"\n{units},""\n{row},"77"\n')
    plain, own = same_answer("analyze", report)
    assert ("The team counts" in plain, "The team counts 77." in own) == (False, True)
    same_answer("diff", report, TRANSPOSE, "--format", "json", "--fail-above", 5)
    same_answer("explain", "nvidia.bank_conflicts", report, "--format", "json")


def test_a_chip_that_only_the_server_has(cli, packed, pack):
    arguments = "analyze", EXAMPLES / "tpu", "--hardware", "team_tpu", "--format", "json"
    assert cli(*arguments, "--server", packed.address) == (0, cli(*arguments, *pack).out, "")


def test_a_client_follows_a_reload_and_says_when_it_could_not(write):
    rules = write("team.yaml", "# No rules yet.\n")
    with Server("--rules", rules.parent) as server, stalltree.Client(server.address) as client:
        stale = client.read(TRANSPOSE)
        assert said(client.diagnose(stale), "other_rules") == ""
        rules.write_text(PACK)
        server.wait_for("reloaded")
        until(lambda: "has reloaded since" in said(client.diagnose(stale), "other_rules"))
        here = stalltree.Local(rules=[rules.parent])
        assert client.diagnose(client.read(TRANSPOSE)) == here.diagnose(here.read(TRANSPOSE))
