"""Reads a TPU dump: one listing, several joined, or the compiler's whole folder."""

import math
import re
import statistics
from collections import defaultdict
from itertools import islice
from pathlib import Path

from stalltree.errors import InputError
from stalltree.figures import listed
from stalltree.knowledge.chips.chip import Chip
from stalltree.readers.job import Job
from stalltree.readers.repeats import MOST_REPEATS
from stalltree.readers.stream import InputStream, opened
from stalltree.readers.tpu import KIND
from stalltree.readers.tpu.kernel import kernel_subject
from stalltree.readers.tpu.listing import FILE_NAME, Listing, listings
from stalltree.readers.tpu.loops import find_loops, guessed_trips, weights_of
from stalltree.readers.tpu.machine import Machine
from stalltree.readers.tpu.transfers import granule_sizes
from stalltree.v1 import Hardware, Subject

_TABLE = re.compile(r"(\d+)-(.+)-\d+-(pre-delay|final)_hlo-static-per-bundle-utilization\.txt")
_CALLEE = re.compile(r"%([\w.\-]+) = ")
_CAPACITIES = {"mxu": "slots.mxu", "valu": "slots.valu"}

# By timestamp and program: the compiler's tables, `pre-delay` or `final`.
_Tables = dict[tuple[str, ...], dict[str, Path]]


def read(stream: InputStream, job: Job) -> list[Subject]:
    found = list(listings(stream))
    has_siblings = stream.path and FILE_NAME.search(stream.path.name)
    return _subjects(stream.name, found, _tables(stream.path.parent) if stream.path and has_siblings else {}, job)


def read_folder(folder: Path, job: Job) -> list[Subject]:
    found: list[Listing] = []
    for path in sorted(folder.iterdir()):
        if (name := FILE_NAME.match(path.name)) and not name[2].startswith("<") and path.is_file():
            with opened(path) as stream:
                in_file = list(listings(stream))
                if not in_file:
                    stream.fail("holds no bundle", line=0)
                found += in_file
    return _subjects(str(folder), found, _tables(folder), job)


def _tables(folder: Path) -> _Tables:
    tables: _Tables = defaultdict(dict)
    for path in sorted(folder.iterdir()):
        if (name := _TABLE.match(path.name)) and path.is_file():
            tables[name[1], name[2]][name[3]] = path
    return tables


def _subjects(name: str, found: list[Listing], tables: _Tables, job: Job) -> list[Subject]:
    own = [tables.get(match.groups(), {}) if (match := FILE_NAME.search(each.file)) else {} for each in found]
    facts, labels = _evidence(found, [path for paths in own for path in paths.values()][:1])
    chip, assumption = job.choose_chip(KIND, facts | labels, job.hardware)
    if chip is None:
        raise InputError(f"{name}: name the TPU with --hardware")
    machine = Machine(chip, job.catalogue(KIND))
    modules: list[list[Subject]] = [[]]  # A top-level program is dumped before its kernels.
    calls: dict[str, tuple[int, float]] = {}
    called: list[str] = []
    for listing, paths in zip(found, own, strict=True):
        if listing.name == "TLP":
            calls = _calls(listing, machine, job)
            called += calls
            modules.append([])
        elif not listing.name.startswith("<"):
            subject = kernel_subject(listing, machine, _compiler_cycles(paths.get("pre-delay"), listing, job))
            subject.metrics.update(facts)
            subject.labels.update(labels | {"replayed_on": str(chip.values.get("hw.generation", chip.name))})
            if listing.name in calls:
                subject.metrics["call_order"], count = calls[listing.name]
                subject.count = int(min(count, MOST_REPEATS))
            modules[-1].append(subject)
    if not any(modules):
        what = "only the top-level program; the kernels are in the files beside it" if found else "no bundle"
        raise InputError(f"{name}: holds {what}")
    if absent := sorted(set(called) - {listing.name for listing in found}):
        job.note_loss("skipped", f"Called, but left out of the time, since the dump has no listing: {listed(absent)}.")
    ordered = [s for module in modules for s in sorted(module, key=lambda s: s.metrics.get("call_order", math.inf))]
    for number, subject in enumerate(ordered):
        subject.id, subject.hardware = str(number), _name_in_library(chip, job.hardware)
        if assumption:
            subject.notices.add(code="assumed", message=assumption)
    return ordered


def _name_in_library(chip: Chip, given: Hardware) -> str:
    """Returns the chip's name, or that of the chip under it where the user's own figures were laid over one."""
    return chip.base.name if chip.base and (given.figures or given.texts) else chip.name


def _evidence(found: list[Listing], tables: list[Path]) -> tuple[dict[str, float], dict[str, str]]:
    """Returns the facts and labels that tell the generation, gathered over the whole dump."""
    opcodes = {op.opcode for listing in found for bundle in listing.bundles for op in bundle.ops}
    words = sorted({word for opcode in opcodes for word in re.findall(r"[a-z]+\d?", opcode)})
    facts = {}
    if granules := [size for listing in found for size in granule_sizes(listing.bundles)]:
        facts["dma.granule"] = statistics.median_low(granules)
    for path in tables:
        with opened(path) as stream:
            _, names, counts = [*islice(stream, 3), "", "", ""][:3]
        capacities = dict(zip(re.findall(r"[\w:]+", names.lower()), re.findall(r"[0-9]{1,3}", counts), strict=False))
        facts |= {fact: float(capacities[unit]) for unit, fact in _CAPACITIES.items() if unit in capacities}
    return facts, {"opcode_words": f" {' '.join(words[:2000])} "}


def _compiler_cycles(path: Path | None, listing: Listing, job: Job) -> int | None:
    """Counts the rows of the pre-delay table, which has one for each cycle that the compiler modelled."""
    if path is None:
        return None
    with opened(path) as stream:
        rows = sum(line[:1].isdigit() for line in stream)
    if rows < 0.9 * len(listing.bundles):
        job.note("implausible", f"{path.name} has fewer cycles than the listing has bundles, so it is not used.")
        return None
    return rows


def _calls(program: Listing, machine: Machine, job: Job) -> dict[str, tuple[int, float]]:
    """Returns each kernel's place in the top-level program's order, and how often it is called."""
    loops = find_loops(program.bundles, int(machine.figure("delay_slots")))
    calls: dict[str, tuple[int, float]] = {}
    for bundle, weight in zip(program.bundles, weights_of(loops, len(program.bundles)), strict=True):
        for op in bundle.ops:
            if op.opcode == "inlined_call" and (callee := _CALLEE.search(op.comment)):
                place, count = calls.get(callee[1], (len(calls) + 1, 0.0))
                calls[callee[1]] = place, count + weight
    job.notices += guessed_trips(loops)
    return calls
