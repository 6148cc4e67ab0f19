"""A fixture for tests that run many commands in process, each of which would otherwise build the rule packs again."""

from functools import cache

import pytest

import stalltree
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import snapshot

_library = cache(Library)
_builtin = cache(stalltree.Local)
_by_files = {}


def _local(rules, hwconfigs):
    if not rules and not hwconfigs:
        return _builtin()
    if (files := snapshot(rules, hwconfigs)) not in _by_files:
        _by_files[files] = stalltree.Local(rules=rules, hwconfigs=hwconfigs)
    return _by_files[files]


@pytest.fixture(autouse=True)
def shared_backends(monkeypatch):
    """Commands with the same rule and hardware files share one `Local`, or as clients one library."""
    monkeypatch.setattr("stalltree.cli.connection.Local", _local)
    monkeypatch.setattr("stalltree.cli.ncu_command.Library", _library)
    monkeypatch.setattr("stalltree.rpc.client.Library", _library)
