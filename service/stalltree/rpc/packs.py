"""Carries a server's own rule and hardware files to a client, whose readers need the counters and chips in them."""

from collections.abc import Iterable

from stalltree.knowledge.snapshot import KnowledgeFile, Snapshot, snapshot
from stalltree.v1 import ListPacksResponse, PackFile


def packs_of(files: Snapshot) -> ListPacksResponse:
    def own(layered: Iterable[KnowledgeFile]) -> list[PackFile]:
        return [PackFile(name=file.name, text=file.text, layer=file.layer) for file in layered if file.layer]

    return ListPacksResponse(rules=own(files.rules), hardware=own(files.hardware))


def snapshot_with(packs: ListPacksResponse) -> Snapshot:
    """Lays the packs over the client's own built-in files, which match the client's readers."""

    def received(sent: Iterable[PackFile]) -> tuple[KnowledgeFile, ...]:
        return tuple(KnowledgeFile(file.name, file.text, max(1, file.layer)) for file in sent)

    builtin = snapshot()
    return Snapshot(builtin.rules + received(packs.rules), builtin.hardware + received(packs.hardware))
