"""All the knowledge of one revision. A pack is built when it is first needed."""

from functools import cached_property

from stalltree.errors import InputError, did_you_mean
from stalltree.knowledge.chips.chip import Chips
from stalltree.knowledge.chips.inheritance import load_chips
from stalltree.knowledge.faults import Faults
from stalltree.knowledge.packs.builder import PackBuilder
from stalltree.knowledge.packs.document import Record
from stalltree.knowledge.packs.layers import Layers, read_file
from stalltree.knowledge.packs.model import Pack
from stalltree.knowledge.snapshot import KnowledgeFile, Snapshot

_SHARED_FOLDER = "common"


class Library:
    def __init__(self, files: Snapshot) -> None:
        self.snapshot = files
        self.revision = files.revision()
        self._packs: dict[str, Pack] = {}

    @cached_property
    def chips(self) -> Chips:
        faults = Faults()
        chips = load_chips(self.snapshot.hardware, faults)
        faults.raise_if_any()
        return chips

    @cached_property
    def kinds(self) -> list[str]:
        return _kinds_in(_documents(self.snapshot.rules, Faults()))

    def pack(self, kind: str) -> Pack:
        if kind not in self._packs:
            faults = Faults()
            documents = _documents(self._files_for(kind), faults)
            if kind not in _kinds_in(documents):
                faults.raise_if_any()
                hint = did_you_mean(kind, self.kinds) or f": the kinds are {', '.join(self.kinds)}"
                raise InputError(f"unknown subject kind '{kind}'{hint}")
            pack = PackBuilder(kind, Layers(kind, documents, faults), self.chips, faults).build()
            faults.raise_if_any()
            self._packs[kind] = pack
        return self._packs[kind]

    def check(self, *, require_tests: bool = False) -> None:
        """Builds every pack, and raises one error with all the faults of all the files."""
        faults = Faults()
        chips = load_chips(self.snapshot.hardware, faults)
        documents = _documents(self.snapshot.rules, faults)
        self._check_subjects(documents, faults)
        layers = {kind: Layers(kind, documents, faults) for kind in self.kinds}
        packs = {kind: PackBuilder(kind, layers[kind], chips, faults).build() for kind in self.kinds}
        _check_unmatched(layers, packs, faults)
        _check_detection(chips, packs, faults)
        if require_tests:
            _check_tests(packs, faults)
        faults.raise_if_any()
        self.chips, self._packs = chips, packs

    def _files_for(self, kind: str) -> tuple[KnowledgeFile, ...]:
        """Built-in files lie in a folder named after their family, so the others need no parsing."""
        folders = (_SHARED_FOLDER, kind.partition(".")[0])
        return tuple(file for file in self.snapshot.rules if file.layer or file.name.split("/")[1] in folders)

    def _check_subjects(self, documents: list[Record], faults: Faults) -> None:
        for record in documents:
            if "kind" in record and not record.get("subject"):
                faults.add(record["kind"].at, "a file that declares a kind needs `subject`")
            for kind in record.get("subject", ()):
                if kind not in self.kinds:
                    hint = did_you_mean(kind, self.kinds) or "; a new one needs a `kind` section"
                    faults.add(kind.at, f"unknown subject kind '{kind}'{hint}")


def _documents(files: tuple[KnowledgeFile, ...], faults: Faults) -> list[Record]:
    documents = []
    for file in files:
        records, found = read_file(file)
        documents += records
        faults += found
    return documents


def _kinds_in(documents: list[Record]) -> list[str]:
    return sorted({str(kind) for record in documents if "kind" in record for kind in record.get("subject", ())})


def _check_unmatched(layers: dict[str, Layers], packs: dict[str, Pack], faults: Faults) -> None:
    matched = {name for each in layers.values() for name in (*each.settings, *each.disabled)}
    known = {name for pack in packs.values() for name in (*pack.rules, *pack.thresholds)}
    for name in {name for each in layers.values() for name in each.unmatched if name not in matched}:
        faults.add(name.at, f"unknown rule or threshold '{name}'{did_you_mean(name, known)}")


def _check_detection(chips: Chips, packs: dict[str, Pack], faults: Faults) -> None:
    known = {name for pack in packs.values() for name in pack.catalogue.facts}
    for chip in chips.values():
        for key in ("detect", "guess"):
            condition = chip.condition(key)
            for name in condition.names.keys() - known if condition else ():
                faults.add(chip.at, f"unknown fact '{name}'{did_you_mean(name, known)}", key)


def _check_tests(packs: dict[str, Pack], faults: Faults) -> None:
    for pack in packs.values():
        for suggestion in pack.suggestions:
            for wanted in {True, False} - {case.get("fires") for case in suggestion.tests}:
                faults.add(suggestion.at, f"needs a test with `fires: {str(wanted).lower()}`", suggestion.id)
