"""Workers, reloads, metrics and replicas, with real processes on loopback."""

import gc
import os
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import threading
import time
import tracemalloc
import urllib.request
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

import grpc
import pytest

import stalltree
from helpers import EXAMPLES, HERE, TRANSPOSE, rules
from serving import Server, until
from stalltree.v1 import DiagnoseStreamRequest
from stalltree.v1.service_pb2_grpc import DiagnosisServiceStub

REQUEST = HERE.read(TRANSPOSE)
REQUEST.omit_dot = True
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


@contextmanager
def steady_calls(address, clients=4):
    """Gives the answers so far. A call that fails, fails the test."""
    answers, done = [], threading.Event()

    def call():
        with stalltree.Client(address) as client:
            while not done.wait(0.02):
                answers.append(client.diagnose(REQUEST))

    with ThreadPoolExecutor(clients) as pool:
        callers = [pool.submit(call) for _ in range(clients)]
        try:
            yield answers
        finally:
            done.set()
        for caller in callers:
            caller.result()


def more_than(answers, count):
    wanted = len(answers) + count
    until(lambda: len(answers) > wanted)


def serve(*flags):
    return subprocess.run(
        [sys.executable, "-m", "stalltree", "serve", *flags], capture_output=True, text=True, timeout=60
    )


def test_good_broken_good_edits_lose_no_call_and_mix_no_revisions(write):
    def pack(word):
        rule = "{id: team.%s, code: %s, when: 'true', say: %s}"
        return f"subject: nvidia.kernel\nnotices: [{rule % ('a', 'a', word)}, {rule % ('b', 'b', word)}]"

    folder = write("pack.yaml", pack("first")).parent
    with Server("--workers", 2, "--rules", folder) as server, stalltree.Client(server.address) as client:
        with steady_calls(server.address, clients=8) as answers:
            more_than(answers, 20)
            write("pack.yaml", pack("{broken"))
            server.process.send_signal(signal.SIGHUP)
            assert "pack.yaml:2:" in until(lambda: client.list_knowledge().reload_error)
            more_than(answers, 20)
            write("pack.yaml", pack("second"))
            server.process.send_signal(signal.SIGHUP)
            revision = server.wait_for("reloaded")["revision"]
            until(lambda: {answer.rules_revision for answer in answers[-50:]} == {revision})
        assert client.list_knowledge().reload_error == ""
    seen = {
        (answer.rules_revision, *(notice.message for notice in answer.diagnoses[0].notices[:2])) for answer in answers
    }
    assert seen == {(answers[0].rules_revision, "first", "first"), (revision, "second", "second")}
    assert revision == stalltree.Local(rules=[folder]).list_knowledge().rules_revision


def test_sighup_reloads_and_metrics_tell(write, tmp_path):
    with Server("--rules", tmp_path, "--metrics", "127.0.0.1:0") as server, stalltree.Client(server.address) as client:

        def scraped():
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            return opener.open(f"http://127.0.0.1:{server.wait_for('serving')['metrics_port']}").read().decode()

        client.diagnose(REQUEST)
        until(lambda: 'stalltree_rule_firings_total{rule="nvidia.bank_conflicts"} 1.0' in scraped())
        assert 'stalltree_calls_total{code="OK",method="Diagnose"} 1.0' in scraped()
        assert 'stalltree_call_seconds_count{method="Diagnose"} 1.0' in scraped()
        server.process.send_signal(signal.SIGHUP)
        server.wait_for("reloaded")
        write("pack.yaml", "nonsense: 1")
        until(lambda: "stalltree_reload_refused 1.0" in scraped())


def test_old_rules_are_freed(write):
    def load(number):
        folder = write("pack.yaml", f"subject: nvidia.kernel\nset: {{excess.high: 0.{number + 10}}}").parent
        engine = (here := stalltree.Local(rules=[folder]))._engine
        assert rules(here.diagnose(REQUEST).diagnoses[0])
        runner = engine.runner("nvidia.kernel")
        return [weakref.ref(part) for part in (engine, engine.library, runner, runner.pack, runner._matcher)]

    def memory_after(parts):
        gc.collect()
        assert [part() for part in parts] == [None] * len(parts)
        return tracemalloc.get_traced_memory()[0]

    load(0)
    tracemalloc.start()
    try:
        held = [memory_after(load(number)) for number in range(1, 6)]
    finally:
        tracemalloc.stop()
    # A leak grows with every load. A single jump is Python's table of interned strings, which is rebuilt now and then:
    # tracemalloc counts the new table, but never saw the old one.
    assert statistics.median(after - before for before, after in pairwise(held)) < 25_000


def test_the_native_rulesets_of_old_rules_are_deleted(monkeypatch):
    native, created, deleted = pytest.importorskip("durable_rules_engine"), [], []
    create, delete = native.create_ruleset, native.delete_ruleset
    monkeypatch.setattr(native, "create_ruleset", lambda *given: created.append(create(*given)) or created[-1])
    gc.collect()  # Handles are used again, so earlier tests' rulesets must be gone first.
    monkeypatch.setattr(native, "delete_ruleset", lambda handle: deleted.append(handle) or delete(handle))
    stalltree.Local().diagnose(REQUEST)
    gc.collect()
    assert created
    assert sorted(deleted) == sorted(created)


def test_no_valid_rules_no_service(write):
    result = serve("--listen", "127.0.0.1:0", "--rules", write("pack.yaml", "nonsense: 1").parent)
    assert (result.returncode, "unknown key 'nonsense'" in result.stderr) == (2, True)


def test_a_port_in_use_is_an_error(server):
    result = serve("--listen", server.address)
    assert (result.returncode, "already in use" in result.stderr) == (1, True)


def test_a_dead_worker_is_replaced_and_no_call_is_lost():
    with Server("--workers", 2) as server, steady_calls(server.address, clients=8) as answers:
        more_than(answers, 20)
        os.kill(server.workers[0], signal.SIGKILL)
        server.wait_for("worker_started", 3)
        more_than(answers, 20)
        assert len(server.workers) == 2


def test_sigterm_drains_calls_in_flight():
    def batches():
        yield DiagnoseStreamRequest(batch=REQUEST)
        until(lambda: resumed)
        yield DiagnoseStreamRequest(batch=REQUEST)

    def is_refusing():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(server.address.split(":")[1]))) != 0

    resumed = False
    with Server() as server, grpc.insecure_channel(server.address) as channel:
        replies = DiagnosisServiceStub(channel).DiagnoseStream(batches())
        next(replies)
        server.process.terminate()
        resumed = until(is_refusing)
        assert [reply.WhichOneof("result") for reply in replies] == ["diagnosis", "end"]
        assert server.process.wait(60) == 0


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_two_replicas_behind_nginx_with_one_killed(write, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        front = f"127.0.0.1:{free.getsockname()[1]}"
    with Server() as one, Server() as two:
        config = (EXAMPLES / "nginx.conf").read_text()
        for port, address in ((50051, front), (50061, one.address), (50062, two.address)):
            config = config.replace(f"127.0.0.1:{port}", address)
        with subprocess.Popen([NGINX, "-p", tmp_path, "-e", "stderr", "-c", write("nginx.conf", config)]) as nginx:
            try:
                with steady_calls(front) as answers:
                    until(lambda: min(one.calls, two.calls) > 20)
                    for pid in (one.process.pid, *one.workers):
                        os.kill(pid, signal.SIGKILL)
                    more_than(answers, 100)
                two.stop()
                started = time.monotonic()
                with stalltree.Client(front, timeout=1) as client, pytest.raises(stalltree.StalltreeError) as raised:
                    client.diagnose(REQUEST)
                assert ("no replica answers" in str(raised.value), time.monotonic() - started >= 1) == (True, True)
            finally:
                nginx.terminate()
    wanted = HERE.diagnose(REQUEST)
    assert all(answer == wanted for answer in answers)
