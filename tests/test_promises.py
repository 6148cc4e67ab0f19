"""Files stored with a release still open, names that packs use stay, and the design's boundaries hold."""

import configparser
import json
import re
import subprocess
import sys

import grpc
import pytest
from google.protobuf import json_format, message_factory
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool

import stalltree
from helpers import EXAMPLES, FIXTURES, HERE, ROOT, TRANSPOSE, analyze
from stalltree.rpc.servicer import SERVICE

RELEASED = FIXTURES / "released"


def test_stored_facts_hardware_and_rules_open_together():
    release = RELEASED / "0.1"
    here = stalltree.Local(rules=[release], hwconfigs=[release])
    answer = here.diagnose(here.read(release / "facts.json"))
    assert len({diagnosis.subject.kind for diagnosis in answer.diagnoses}) == 6
    assert [n.message for d in answer.diagnoses for n in d.notices if n.code in ("unknown_fact", "unknown_unit")] == []
    kernel = next(diagnosis for diagnosis in answer.diagnoses if diagnosis.subject.kind == "nvidia.kernel")
    assert (kernel.hardware, kernel.findings[0].message) == ("team_gpu", "The team's rule, on 56 SMs.")


@pytest.mark.parametrize(
    ("name", "leading"),
    [
        ("joined.json", {"program.data_loading": 1.401, "nvidia.bank_conflicts": 1.127}),
        ("ranks.json", {"program.late_rank": 1.459, "program.data_loading": 1.459}),
    ],
)
def test_stored_facts_of_traces_give_the_findings_of_their_release(name, leading):
    path = RELEASED / "468b752" / name
    stored, answer = json.loads(path.read_text()), analyze(path)
    assert json_format.MessageToDict(HERE.read(path), preserving_proto_field_name=True) == stored
    assert [n.message for d in answer.diagnoses for n in d.notices if n.code in ("unknown_fact", "implausible")] == []
    assert [(finding.rule, round(finding.speedup, 3)) for finding in answer.summary.findings[:2]] == [*leading.items()]


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/*.ini")), ids=lambda path: path.name)
def test_a_stored_hardware_file_keeps_every_figure(path):
    stored = configparser.ConfigParser(inline_comment_prefixes="#")
    stored.read(path)
    keys = {f"{section}.{key}".removeprefix("figures.") for section in stored for key in stored[section]}
    given = HERE.read(TRANSPOSE, hardware=path).hardware
    assert {*given.figures, *given.texts} == {key for key in keys if not key.startswith("chip.")} != set()


@pytest.mark.parametrize("part", ["engine", "knowledge", "render", "rpc"])
def test_no_vendor_is_named(part):
    vendors = re.compile(r"\b(nvidia|cuda|ncu|tenstorrent|wormhole|tpu|amd|rocprof|mlir)\b", re.IGNORECASE)
    files = [path for path in (ROOT / "service/stalltree" / part).rglob("*.*") if path.suffix != ".pyc"]
    assert files
    assert [path.name for path in files if vendors.search(path.read_text())] == []


@pytest.mark.parametrize("release", sorted(RELEASED.iterdir()), ids=lambda path: path.name)
def test_names_that_packs_refer_to_stay(release):
    listing = HERE.list_knowledge()
    now = {kind.name: {fact.name for fact in kind.facts} | {rule.id for rule in kind.rules} for kind in listing.kinds}
    now |= {"causes": set(listing.causes), "chips": {chip.name for chip in listing.hardware}}
    for line in (release / "names.txt").read_text().splitlines():
        group, *names = line.split()
        assert set(names) - now[group] == set()


def first_finding(pack, write):
    here = stalltree.Local(rules=[write("a.yaml", f"subject: nvidia.kernel\n{pack}").parent])
    return here.diagnose(here.read(TRANSPOSE)).diagnoses[0].findings[0]


OWN_RULE = "suggestions: [{id: team.a, cause: fp64, when: 'true', say: x, speedup: %s}]"
DELETED_NAMES = {
    OWN_RULE % "gain.no_conflicts": "unknown fact 'gain.no_conflicts'",
    OWN_RULE % "outside.busy": "unknown fact 'outside.busy'",
    OWN_RULE % "shortest": "unknown fact 'shortest'",
    "set: {hidden: 0.75}": "unknown threshold 'hidden'",
    "aliases: {team.part: hiding.part}": "unknown key 'aliases'",
    "kind: {doc: x, whole: false}": "unknown key 'whole'",
    "kind: {doc: x, conditions: clock}": "unknown key 'conditions'",
    "facts: {team.stall: {doc: x, unit: ratio, set: stalls}}": "unknown key 'set'",
}


@pytest.mark.parametrize(("pack", "fault"), DELETED_NAMES.items(), ids=DELETED_NAMES.values())
def test_a_deleted_name_is_a_fault_with_its_file_and_line(pack, fault, write):
    with pytest.raises(stalltree.InputError, match=rf"a\.yaml:2:\d+: .*{fault}"):
        first_finding(pack, write)


def test_a_stake_of_a_packs_own_still_ranks(write):
    finding = first_finding("suggestions: [{id: team.a, cause: fp64, when: 'true', say: x, stake: 0.9}]", write)
    assert (finding.rule, finding.stake, finding.HasField("speedup")) == ("team.a", 0.9, False)


def released_files():
    image = (ROOT / "protos/released.json").read_text()
    return json_format.Parse(image, FileDescriptorSet(), ignore_unknown_fields=True)


RELEASED_CLIENT = """
import sys, grpc
from stalltree.v1 import service_pb2 as messages, service_pb2_grpc
facts = messages.DiagnoseRequest.FromString(sys.stdin.buffer.read())
stub = service_pb2_grpc.DiagnosisServiceStub(grpc.insecure_channel(sys.argv[1]))
print(stub.Diagnose(facts).diagnoses[0].findings[0].cause)
replies = stub.DiagnoseStream(iter([messages.DiagnoseStreamRequest(batch=facts)]))
print(*(reply.WhichOneof("result") for reply in replies))
print(stub.Diff(messages.DiffRequest(before=facts, after=facts)).speedup)
print(stub.Explain(messages.ExplainRequest(rule="nvidia.bank_conflicts", facts=facts)).explanations[0].rule.result)
print("h100" in [chip.name for chip in stub.ListKnowledge(messages.ListKnowledgeRequest()).hardware])
"""


def test_stubs_generated_from_the_released_protos_make_every_call(server, write):
    image = write("released.bin", released_files().SerializeToString())
    protoc = ["-m", "grpc_tools.protoc", f"--descriptor_set_in={image}", "--python_out=.", "--grpc_python_out=."]
    subprocess.run([sys.executable, *protoc, *(f.name for f in released_files().file)], cwd=image.parent, check=True)
    write("stalltree/__init__.py", "")  # So that it hides the installed package.
    command = [sys.executable, write("client.py", RELEASED_CLIENT), server.address]
    said = subprocess.check_output(command, input=HERE.read(TRANSPOSE).SerializeToString())
    assert said.decode().splitlines() == ["bank_conflicts", "diagnosis end", "1.0", "true", "True"]


def test_a_client_of_the_released_protos_gets_its_answers(server):
    classes = message_factory.GetMessages(released_files().file, DescriptorPool())
    request, response = (classes[f"stalltree.v1.Diagnose{side}"] for side in ("Request", "Response"))
    sent = request.FromString(HERE.read(EXAMPLES / "tenstorrent-ops.csv").SerializeToString())
    sent.DiscardUnknownFields()
    with grpc.insecure_channel(server.address) as channel:
        answer = response.FromString(channel.unary_unary(f"/{SERVICE}/Diagnose")(sent.SerializeToString(), timeout=60))
    whole, *ops = answer.diagnoses
    assert (whole.run, any(op.run for op in ops)) == (True, False)
    assert answer.summary.tree.subject_id == whole.subject.id
    assert answer.summary.findings[0].speedup == analyze(EXAMPLES / "tenstorrent-ops.csv").summary.findings[0].speedup
    assert answer.summary.dot.startswith("digraph")
