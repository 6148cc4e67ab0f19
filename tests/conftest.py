import gc
import os
from functools import cache, partial
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import stalltree
from helpers import needs_corpus
from serving import Server
from simulated import kineto
from stalltree.cli.main import run
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import _built_in, snapshot
from stalltree.readers.program.formats import chrome, sqlite, xplane

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure():
    gc.set_threshold(200_000)  # As in the command.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Each server and command would compile the source again.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The idle threads of NumPy's BLAS would spin in each of them.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests run in one process if they share a file's fixtures, or the requests that were read from the corpus."""
    for item in items:
        group = "corpus" if needs_corpus.mark in item.iter_markers() else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def _built_in_files_read_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("stalltree.knowledge.snapshot._built_in", cache(lambda pattern: tuple(_built_in(pattern))))
        yield


@pytest.fixture(scope="module", autouse=True)
def _frozen_heap():
    """What earlier files' tests left alive is not searched for garbage again and again."""
    gc.collect()
    gc.freeze()


class Result(NamedTuple):
    status: int
    out: str
    err: str


_library = cache(Library)
_locals = {}


def _local(rules, hwconfigs):
    key = snapshot(rules, hwconfigs) if rules or hwconfigs else None
    if key not in _locals:
        _locals[key] = stalltree.Local(rules=rules, hwconfigs=hwconfigs)
    return _locals[key]


@pytest.fixture
def cli(capfd, monkeypatch):
    """Runs a command in process. Commands with the same rule and hardware files share the packs that are built."""
    monkeypatch.setattr("stalltree.cli.connection.Local", _local)
    monkeypatch.setattr("stalltree.cli.ncu_command.Library", _library)
    monkeypatch.setattr("stalltree.rpc.client.Library", _library)

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return Result(status, *capfd.readouterr())

    return call


@pytest.fixture
def write(tmp_path):
    def to_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return to_file


@pytest.fixture
def trace(write):
    return lambda program, name="trace.json": write(name, kineto(program))


@pytest.fixture
def folder(write):
    def save(programs, name="job"):
        return [write(f"{name}/{9 - n}.json", kineto(program)) for n, program in enumerate(programs)][-1].parent

    return save


@pytest.fixture
def workers(monkeypatch):
    """Has even a small job's files read by a pool of processes, as a large job's are."""
    monkeypatch.setattr("stalltree.readers.program.jobs._QUICK_BYTES", 0)


@pytest.fixture
def decoded_once(monkeypatch):
    """Keeps the events of each trace file, for a test that reads many ranges or ranks of a file that never changes."""
    decoded = {}

    def load_once(load, stream, vocabulary):
        if stream.name not in decoded:
            decoded[stream.name] = load(stream, vocabulary)
        return decoded[stream.name]

    for format in (chrome, sqlite, xplane):
        monkeypatch.setattr(format, "load", partial(load_once, format.load))


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running
