import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

import stalltree
from helpers import EXAMPLES, HERE, ROOT, TRANSPOSE, rows_of
from serving import until
from stalltree.rpc import limits
from stalltree.rpc.client import _batches
from stalltree.v1 import DiagnoseRequest, DiagnoseStreamRequest, Hardware, Site, Subject
from stalltree.v1.service_pb2_grpc import DiagnosisServiceStub

KIND = "nvidia.kernel"
KERNEL = HERE.read(TRANSPOSE).subjects[0]


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address) as opened:
        yield opened


@pytest.fixture
def stub(channel):
    return DiagnosisServiceStub(channel)


def test_a_large_run_is_streamed_to_the_same_answer(server):
    request = HERE.read(EXAMPLES / "tenstorrent-ops.csv", hardware="n300")
    for place in range(185):
        request.subjects.append(request.subjects[1 + place % 17])
        request.subjects[-1].id = f"copy {place}"
    with stalltree.Client(server.address) as client:
        assert client.diagnose(request) == HERE.diagnose(request)
    until(lambda: server.last_call and server.last_call["method"] == "DiagnoseStream")


def test_the_first_batch_carries_all_but_the_subjects():
    options = {"inputs": ["a.csv", "rank 2"], "excluded": ["fill"], "top": 3, "hardware": Hardware(name="h100")}
    batches = [message.batch for message in _batches(DiagnoseRequest(subjects=[KERNEL] * 201, **options))]
    assert batches == [DiagnoseRequest(subjects=[KERNEL] * 200, **options), DiagnoseRequest(subjects=[KERNEL])]


def test_vendor_counters_give_what_the_reader_gives(stub):
    subject = Subject(kind=KIND)
    for name, unit, value in list(zip(*rows_of(TRANSPOSE), strict=True))[3:]:
        if value[0].isdigit():
            subject.counters.add(name=name, unit=unit, value=float(value))
    ours, theirs = (stub.Diagnose(DiagnoseRequest(subjects=[each])).diagnoses[0] for each in (subject, KERNEL))
    assert (ours.verdict, ours.subject.duration_ns) == (theirs.verdict, pytest.approx(theirs.subject.duration_ns))


def test_a_hardware_file_is_sent_as_values(cli, server, write):
    arguments = "analyze", TRANSPOSE, "--hardware", write("mine.ini", "[Default]\nfb_latency = 9000\n")
    latency = 28 + 200 + (1 - KERNEL.metrics["l2.hit_rate"]) * 9000
    assert f"{latency:,.0f} cycles" in cli(*arguments, "--server", server.address).out


def test_in_a_stream_a_bad_subject_fails_alone(stub):
    subjects = [KERNEL, Subject(kind="no.such", id="bad"), Subject(kind=KIND, name="x" * 70_000), KERNEL]
    replies = list(stub.DiagnoseStream(iter([DiagnoseStreamRequest(batch=DiagnoseRequest(subjects=subjects))])))
    assert [reply.WhichOneof("result") for reply in replies] == ["diagnosis", "failure", "failure", "diagnosis", "end"]
    assert (replies[1].failure.subject_id, replies[1].failure.code) == ("bad", "INVALID_ARGUMENT")
    assert len(replies[-1].end.summary.tree.children) == 2


REFUSED = {
    "subjects: there is nothing": DiagnoseRequest(),
    "subjects: 5,001 entries": DiagnoseRequest(subjects=[Subject()] * 5001),
    "subjects[0].metrics: 10,001": DiagnoseRequest(subjects=[Subject(metrics={str(n): 1 for n in range(10_001)})]),
    "subjects[0].sites: 10,001": DiagnoseRequest(subjects=[Subject(sites=[Site()] * 10_001)]),
    "subjects[0].sites[0].labels: 70,000": DiagnoseRequest(
        subjects=[Subject(sites=[Site(labels={"a": "x" * 70_000})])]
    ),
    "inputs: 10,001": DiagnoseRequest(inputs=["a"] * 10_001),
    "inputs[1]: 70,000": DiagnoseRequest(inputs=["a", "x" * 70_000]),
    "excluded: 10,001": DiagnoseRequest(excluded=["a"] * 10_001),
    "excluded[0]: 70,000": DiagnoseRequest(excluded=["x" * 70_000]),
    "unknown hardware": DiagnoseRequest(subjects=[KERNEL], hardware=Hardware(name=str(ROOT / "hwconfigs/h100.ini"))),
    "not a finite number": DiagnoseRequest(subjects=[KERNEL], hardware=Hardware(figures={"units": float("nan")})),
}


@pytest.mark.parametrize(("message", "request_"), REFUSED.items(), ids=REFUSED)
def test_a_refusal_names_its_field(message, request_, stub):
    with pytest.raises(grpc.RpcError) as raised:
        stub.Diagnose(request_)
    assert raised.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert message in raised.value.details()


# The limits of docs/service.md, each with a request of a given size.
LIMITS = {
    "subjects": (5_000, lambda n: DiagnoseRequest(subjects=[Subject()] * n)),
    "notices": (1_000, lambda n: DiagnoseRequest(notices=[{}] * n)),
    "inputs": (10_000, lambda n: DiagnoseRequest(inputs=["a"] * n)),
    "excluded[0]": (65_536, lambda n: DiagnoseRequest(excluded=["x" * n])),
    "hardware.figures": (10_000, lambda n: DiagnoseRequest(hardware={"figures": {str(k): 1 for k in range(n)}})),
    "hardware.texts": (10_000, lambda n: DiagnoseRequest(hardware={"texts": {str(k): "" for k in range(n)}})),
    "subjects[0].name": (65_536, lambda n: DiagnoseRequest(subjects=[{"name": "x" * n}])),
    "subjects[0].labels": (10_000, lambda n: DiagnoseRequest(subjects=[{"labels": {str(k): "" for k in range(n)}}])),
    "subjects[0].counters": (10_000, lambda n: DiagnoseRequest(subjects=[{"counters": [{}] * n}])),
    "subjects[0].sites": (10_000, lambda n: DiagnoseRequest(subjects=[{"sites": [{}] * n}])),
    "subjects[0].code": (10_000, lambda n: DiagnoseRequest(subjects=[{"code": [{}] * n}])),
    "subjects[0].notices": (1_000, lambda n: DiagnoseRequest(subjects=[{"notices": [{}] * n}])),
    "subjects[0].timelines": (1_000, lambda n: DiagnoseRequest(subjects=[{"timelines": [{"lanes": [{}]}] * n}])),
}


@pytest.mark.parametrize("field", LIMITS)
def test_a_request_may_reach_each_limit_but_not_pass_it(field):
    limit, request_of_size = LIMITS[field]
    limits.check_request(request_of_size(limit))
    with pytest.raises(stalltree.InputError) as raised:
        limits.check_request(request_of_size(limit + 1))
    assert str(raised.value).startswith(f"{field}: {limit + 1:,} ")


def test_bytes_that_are_no_request(channel):
    with pytest.raises(grpc.RpcError) as raised:
        channel.unary_unary("/stalltree.v1.DiagnosisService/Diagnose")(b"\xff\xff")
    assert (raised.value.code(), raised.value.details()) == (
        grpc.StatusCode.INVALID_ARGUMENT,
        "the message is not a DiagnoseRequest",
    )


def test_a_message_too_large(stub):
    with pytest.raises(grpc.RpcError) as raised:
        stub.Diagnose(DiagnoseRequest(subjects=[Subject(name="x" * limits.MESSAGE_BYTES)]))
    assert raised.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_a_deadline_stops_the_work_and_the_log_holds_no_request(server, channel):
    secret = Subject(kind=KIND, name="secret_kernel", metrics=KERNEL.metrics)
    message = DiagnoseRequest(subjects=[secret]).SerializeToString() * 5000
    grpc.channel_ready_future(channel).result()
    with pytest.raises(grpc.RpcError):
        channel.unary_unary("/stalltree.v1.DiagnosisService/Diagnose")(message, timeout=0.5)
    until(lambda: server.last_call and server.last_call["code"] in ("DEADLINE_EXCEEDED", "CANCELLED"))
    assert server.last_call["subjects"] == 0  # A unary call counts its subjects when all are done.
    assert "secret" not in str([server.last_call, server.events])


def test_health_reflection_and_listing(channel, server):
    assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
    assert "stalltree.v1.DiagnosisService" in ProtoReflectionDescriptorDatabase(channel).get_services()
    with stalltree.Client(server.address) as client:
        assert client.list_knowledge() == HERE.list_knowledge()


def test_the_wrapper_runs_on_generated_stubs_alone(server, tmp_path):
    protos = ROOT / "protos"
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{protos}", "--python_out=.", "--grpc_python_out=."]
    subprocess.run([*protoc, *protos.rglob("*.proto")], cwd=tmp_path, check=True)
    (tmp_path / "stalltree" / "__init__.py").touch()  # So that it hides the installed package.
    wrapper = shutil.copy(EXAMPLES / "wrapper.py", tmp_path)
    assert subprocess.check_output([sys.executable, wrapper, server.address], text=True).startswith(
        "bank_conflicts 94%"
    )


def test_first_calls_at_once_give_the_answer_of_a_lone_call():
    request, usual = HERE.read(TRANSPOSE), sys.getswitchinterval()
    wanted = HERE.diagnose(request)
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            for _ in range(40):
                fresh = stalltree.Local()
                fresh._engine.runner(KIND)  # As a worker does before it serves.
                assert list(pool.map(fresh.diagnose, [request] * 8)) == [wanted] * 8
    finally:
        sys.setswitchinterval(usual)
