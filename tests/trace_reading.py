"""What the tests of traces share: the built-in vocabulary, packs that set thresholds, and reading without a pool."""

from functools import cache

import pytest

import stalltree
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import snapshot
from stalltree.readers.program import jobs
from stalltree.readers.program.vocabulary import Vocabulary


@cache
def vocabulary():
    catalogue = Library(snapshot()).catalogue("program.run")
    return Vocabulary(catalogue.tables, catalogue.thresholds)


def with_thresholds(write, settings):
    """Returns a `Local` with a pack that sets these thresholds."""
    return stalltree.Local(rules=[write("pack/mine.yaml", f"set: {settings}\n").parent])


@pytest.fixture(autouse=True)
def ranks_in_this_process(request, monkeypatch):
    """Starting a pool costs far more than reading a small job. A test that uses `workers` gets the real pool."""
    if "workers" not in request.fixturenames:
        monkeypatch.setattr(jobs, "mapped", lambda function, tasks, scheduler: list(map(function, tasks)))


@pytest.fixture
def workers():
    """Has a job's files read by other processes, as they are outside the tests."""
