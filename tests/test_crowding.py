"""One client cannot stall the rest: not by idling, trickling, leaving its replies unread or asking for much."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc

import stalltree
from helpers import HERE, TRANSPOSE
from serving import Server, Stalled, until
from stalltree.rpc import limits
from stalltree.rpc.call import CallError
from stalltree.rpc.call_slots import CallSlots
from stalltree.rpc.fair_scheduler import FairScheduler
from stalltree.v1 import DiagnoseRequest, DiagnoseStreamRequest
from stalltree.v1.service_pb2_grpc import DiagnosisServiceStub

REQUEST = HERE.read(TRANSPOSE)
ANSWER = HERE.diagnose(REQUEST)
BATCH = DiagnoseStreamRequest(batch=REQUEST)
HEAVY = DiagnoseRequest(subjects=[*REQUEST.subjects] * 100)
STREAM, UNARY = (f"/stalltree.v1.DiagnosisService/{name}" for name in ("DiagnoseStream", "Diagnose"))
REFLECTION = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
CHECK, WATCH = (f"/grpc.health.v1.Health/{name}" for name in ("Check", "Watch"))
OVER = 20


@pytest.fixture(scope="module")
def patient():
    with Server("--idle-timeout", 600, "--drain", 1) as running:
        yield running


@pytest.fixture(scope="module")
def impatient():
    with Server("--idle-timeout", 0.5) as running:
        yield running


def assert_serves(server):
    with stalltree.Client(server.address) as client, grpc.insecure_channel(server.address) as channel:
        assert client.diagnose(REQUEST) == ANSWER
        assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=60).status == 1


def ended(calls, count):
    until(lambda: sum(call.done() for call in calls) >= count)
    return [call for call in calls if call.done()]


@pytest.mark.parametrize("connections", ["one", "many"])
@pytest.mark.parametrize(
    ("method", "slots"),
    [(STREAM, limits.CALLS_AT_ONCE), (UNARY, limits.CALLS_AT_ONCE), (REFLECTION, limits.PUBLIC_CALLS_AT_ONCE)],
)
def test_idle_calls_give_way(method, slots, connections, patient):
    with Stalled(patient.address) as stalled:
        shared = stalled.connect()
        channels = [shared if connections == "one" else stalled.connect() for _ in range(slots + OVER)]
        calls = [stalled.call(channel, method) for channel in channels]
        losers = ended(calls, OVER)
        assert {(call.code(), f"limit of {slots} open calls" in call.details()) for call in losers} == {
            (StatusCode.RESOURCE_EXHAUSTED, True)
        }
        assert_serves(patient)
        # A proxy brings its clients in on one connection.
        assert DiagnosisServiceStub(shared).Diagnose(REQUEST, timeout=60).diagnoses


def test_health_watchers_cannot_keep_a_check_out(patient):
    with Stalled(patient.address) as stalled:
        channel, watchers = stalled.connect(), []
        for _ in range(limits.PUBLIC_CALLS_AT_ONCE + OVER):
            watchers.append(stalled.call(channel, WATCH, health_pb2.HealthCheckRequest()))
            assert health_pb2.HealthCheckResponse.FromString(next(watchers[-1])).status == 1
        assert ended(watchers, OVER) == watchers[:OVER]
        assert_serves(patient)


def test_the_connection_that_holds_most_gives_way_first(patient):
    with Stalled(patient.address) as stalled:
        modest, greedy = stalled.call(stalled.connect(), STREAM, BATCH), stalled.connect()
        next(modest)
        ended([stalled.call(greedy, STREAM) for _ in range(limits.CALLS_AT_ONCE + OVER)], OVER + 1)
        assert not modest.done()


def test_a_flood_of_work_is_refused_while_others_are_served(patient):
    with Stalled(patient.address) as stalled:
        flood = stalled.connect().unary_unary(UNARY)
        message = HEAVY.SerializeToString()
        calls = [flood.future(message) for _ in range(limits.CALLS_AT_ONCE + OVER)]
        ended(calls, OVER)
        assert_serves(patient)
        # A call that had to queue behind the flood would find most of it answered.
        codes = [call.code() for call in calls if call.done()]
        assert (StatusCode.RESOURCE_EXHAUSTED in codes, len(codes) < len(calls) / 2) == (True, True)


@pytest.mark.parametrize("method", [STREAM, UNARY, REFLECTION, CHECK, WATCH])
def test_an_idle_call_times_out(method, impatient):
    with Stalled(impatient.address) as stalled:
        (call,) = ended([stalled.call(stalled.connect(), method)], 1)
        assert (call.code(), call.details()) == (
            StatusCode.DEADLINE_EXCEEDED,
            "idle or too slow: the server waits 0.5 s at a time, and 5 s in all",
        )


def test_a_trickle_times_out(impatient):
    def trickle():
        for _ in range(600):
            yield DiagnoseStreamRequest()
            time.sleep(0.1)

    with grpc.insecure_channel(impatient.address) as channel, pytest.raises(grpc.RpcError) as raised:
        list(DiagnosisServiceStub(channel).DiagnoseStream(trickle()))
    assert raised.value.code() == StatusCode.DEADLINE_EXCEEDED


def test_a_caller_that_reads_no_reply_times_out(impatient):
    with Stalled(impatient.address) as stalled:
        calls_before = impatient.calls
        stalled_call = stalled.call(
            stalled.connect(("grpc.http2.bdp_probe", 0)), STREAM, DiagnoseStreamRequest(batch=HEAVY)
        )
        until(lambda: impatient.calls > calls_before and impatient.last_call["subjects"])
        assert (impatient.last_call["code"], impatient.last_call["subjects"] < 100) == ("CANCELLED", True)
        stalled_call.cancel()


def test_a_large_reply_that_is_never_read_times_out(impatient):
    with Stalled(impatient.address) as stalled:
        calls_before = impatient.calls
        unread = stalled.call(stalled.connect(("grpc.http2.bdp_probe", 0)), UNARY, HEAVY)
        until(lambda: impatient.calls > calls_before and impatient.last_call["method"] == "Diagnose")
        with pytest.raises(grpc.RpcError) as raised:
            list(unread)
        assert raised.value.code() == StatusCode.CANCELLED


def test_work_and_watching_are_not_idling(impatient):
    with grpc.insecure_channel(impatient.address) as channel:
        watcher = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        long = DiagnoseRequest(subjects=[*REQUEST.subjects] * 250, omit_dot=True)
        with stalltree.Client(impatient.address) as client:
            assert len(client.diff(long, long).comparisons) == 250
        assert (next(watcher).status, watcher.done()) == (1, False)


def test_a_connection_that_says_nothing_is_closed(impatient):
    host, port = impatient.address.split(":")
    with socket.create_connection((host, int(port)), timeout=60) as silent, silent.makefile("rb") as received:
        assert len(received.read()) < 1000


def test_many_clients_at_once_all_get_the_right_answer(patient):
    def call(_):
        with stalltree.Client(patient.address) as client:
            return [client.diagnose(REQUEST) for _ in range(5)]

    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(call, range(32))) == [[ANSWER] * 5] * 32


def test_connections_get_equal_time_slices_however_many_calls_each_has():
    scheduler, granted = FairScheduler(), []
    for name in "aaabbbcccddde":
        scheduler.request(name).add_done_callback(lambda ticket, name=name: granted.append((name, ticket)))
    for name, ticket in granted:
        scheduler.release(name, ticket)
    assert "".join(name for name, _ in granted) == "abcdeabcdabcd"


def test_four_connections_work_at_once_and_a_waiting_call_can_leave():
    scheduler = FairScheduler()
    tickets = {name: scheduler.request(name) for name in "abcdef"}
    assert [name for name, ticket in tickets.items() if ticket.done()] == list("abcd")
    for name in "ea":
        scheduler.release(name, tickets[name])
    assert (tickets["e"].done(), tickets["f"].done()) == (False, True)


class OpenCall:
    """`a` is a busy call of connection a, and `a5` a call that has idled since second 5."""

    def __init__(self, text):
        self.connection, self.idle_since, self.is_ended = text[0], float(text[1:] or 0) or None, False

    def end(self, _):
        self.is_ended = True


@pytest.mark.parametrize(
    ("open_calls", "newcomer", "evicted"),
    [
        ("a a", "b", 1),  # a would still hold 1, as b would. The newest call goes.
        ("a a b", "b", None),  # a would hold 1, and b 2.
        ("a b", "c", None),
        ("a a", "a", None),
        ("a5 a3 a", "a", 1),  # The longest idle.
        ("a5 b", "b", 0),  # An idle call gives way to a connection that holds as many...
        ("a5 b b", "b", None),  # ...but not to a connection that holds more.
        ("a1 b b7 b", "c", 2),  # The number of calls counts before the idle time.
        ("a1 b b b", "c", 3),
    ],
)
def test_which_call_loses_its_slot(open_calls, newcomer, evicted):
    calls = [OpenCall(text) for text in open_calls.split()]
    slots = CallSlots(len(calls))
    with ExitStack() as stack:
        for call in calls:
            stack.enter_context(slots.taken_by(call))
        with pytest.raises(CallError, match="try again") if evicted is None else ExitStack():
            stack.enter_context(slots.taken_by(OpenCall(newcomer)))
        assert len(slots.calls()) == len(calls)
    assert [call.is_ended for call in calls] == [index == evicted for index in range(len(calls))]
    assert slots.calls() == []
