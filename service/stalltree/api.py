"""Stalltree in process."""

import os
from collections.abc import Iterable, Mapping
from functools import cache

from stalltree import answers
from stalltree.engine.engine import Engine
from stalltree.knowledge.chips.option import hardware_of
from stalltree.knowledge.language.scope import Scope
from stalltree.knowledge.library import Library
from stalltree.knowledge.snapshot import Folder, snapshot
from stalltree.readers.job import Job
from stalltree.readers.reading import read_all
from stalltree.v1 import (
    DiagnoseRequest,
    DiagnoseResponse,
    DiffRequest,
    DiffResponse,
    ExplainRequest,
    ExplainResponse,
    Hardware,
    ListKnowledgeResponse,
)

File = str | os.PathLike[str]
Names = str | Iterable[str]


class Local:
    """Gives the answers of a server with these folders laid over the built-in rules and hardware."""

    def __init__(self, *, rules: Iterable[Folder] = (), hwconfigs: Iterable[Folder] = ()) -> None:
        rules, hwconfigs = list(rules), list(hwconfigs)
        self._library = Library(snapshot(rules, hwconfigs))
        if rules or hwconfigs:
            self._library.check()
        self._engine = Engine(self._library)

    def read(
        self,
        *paths: File,
        hardware: File | None = None,
        select: str | None = None,
        source: File | None = None,
        start: str | None = None,
        end: str | None = None,
        assume: Mapping[str, float | str] | None = None,
        exclude: Names = (),
        scheduler: str | None = None,
    ) -> DiagnoseRequest:
        """Returns the facts in a profiler's output. The keywords are the command line's flags."""
        job = Job(
            catalogue=lambda kind: self._library.pack(kind).catalogue,
            choose_chip=lambda kind, facts, given: self._library.chip_chooser(kind).choose(Scope(facts), given),
            hardware=hardware_of(os.fspath(hardware)) if hardware else Hardware(),
            select=select or "",
            exclude=[exclude] if isinstance(exclude, str) else list(exclude),
            options={
                "source": os.fspath(source or ""),
                "start": start,
                "end": end,
                "assume": assume,
                "scheduler": scheduler,
            },
        )
        return read_all([os.fspath(path) for path in paths], job)

    def diagnose(self, request: DiagnoseRequest) -> DiagnoseResponse:
        return answers.diagnose(self._engine, request)

    def diff(self, before: DiagnoseRequest, after: DiagnoseRequest, *, fail_above: float | None = None) -> DiffResponse:
        return answers.diff(self._engine, DiffRequest(before=before, after=after, fail_above=fail_above))

    def explain(self, rule: str, request: DiagnoseRequest) -> ExplainResponse:
        from stalltree.engine.explain import explain

        return explain(self._engine, ExplainRequest(rule=rule, facts=request))

    def list_knowledge(self) -> ListKnowledgeResponse:
        from stalltree.engine.listing import listing

        return listing(self._engine)


@cache
def _builtin() -> Local:
    return Local()


def read(*paths: File, hardware: File | None = None, select: str | None = None, exclude: Names = ()) -> DiagnoseRequest:
    """Returns the facts in a profiler's output, ready to send. `Local.read` has more options."""
    return _builtin().read(*paths, hardware=hardware, select=select, exclude=exclude)


def analyze(
    *paths: File, hardware: File | None = None, select: str | None = None, exclude: Names = ()
) -> DiagnoseResponse:
    """Reads a profiler's output and diagnoses it with the built-in rules."""
    return _builtin().diagnose(read(*paths, hardware=hardware, select=select, exclude=exclude))
