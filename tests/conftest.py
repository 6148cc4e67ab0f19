from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from serving import Server
from simulated import kineto
from stalltree.cli.main import run

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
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


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running
