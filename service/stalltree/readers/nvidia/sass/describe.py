"""Runs the analyses of this package on a kernel's listing, and adds their facts and sites to its subject."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PureWindowsPath

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.kernel_origins import ORIGIN
from stalltree.readers.nvidia.sass import wait_shares
from stalltree.readers.nvidia.sass.blame import blame
from stalltree.readers.nvidia.sass.decoded_kernel import DecodedKernel
from stalltree.readers.nvidia.sass.listing import Listing
from stalltree.readers.nvidia.sass.opcodes import GLOBAL_LOAD, LOCAL, Opcodes
from stalltree.readers.nvidia.sass.site_code import code_of
from stalltree.readers.nvidia.sass.sites import Sites
from stalltree.readers.nvidia.sass.techniques import instruction_mix, pipelined_share
from stalltree.readers.nvidia.sass.user_lines import UserLine, user_lines
from stalltree.v1 import Subject

_WARP_SIZE = 32
# Each excess counter, with its actual and ideal counts. Older reports have only those two.
_EXCESSES = {
    "gmem.sectors_excess": ("gmem.sectors", "gmem.sectors_ideal"),
    "shared.wavefronts_excess": ("shared.wavefronts", "shared.wavefronts_ideal"),
}


def describe(subject: Subject, listing: Listing, catalogue: Catalogue) -> None:
    kernel = DecodedKernel(listing, Opcodes(catalogue, _architecture(subject)))
    counters, traced, waiters = blame(kernel)
    _add_instruction_facts(kernel, counters)
    lines = user_lines(kernel)
    facts = instruction_mix(kernel) | _coverage(kernel, lines)
    if kernel.is_traced and facts["code.sampled"]:
        wait_shares.add_wait_shares(kernel, counters)
        facts |= {name: sum(each.get(name, 0.0) for each in counters) for name in wait_shares.FACTS}
    if traced is not None:
        facts["code.blamed"] = traced
    _count_listed(subject, kernel, counters)
    if (pipelined := pipelined_share(kernel)) is not None:
        facts["code.pipelined"] = pipelined
    known = catalogue.facts
    subject.metrics.update({name: value for name, value in facts.items() if name in known})
    counters = [{name: value for name, value in each.items() if name in known} for each in counters]
    sites = Sites(kernel, counters, lines, waiters)
    subject.sites.extend(sites.line_sites() + sites.entry_site())
    subject.code.extend(code_of(sites, {site.name for site in subject.sites}))
    subject.sites.extend(sites.region_sites())
    suffix = PureWindowsPath(listing.first_frames[-1].path).suffix if listing.first_frames else ""
    if language := catalogue.tables["origins.by_suffix"].get(suffix.lower()):
        subject.labels.setdefault(ORIGIN, str(language))


def _architecture(subject: Subject) -> int | None:
    if "cc.major" not in subject.metrics:
        return None
    return int(10 * subject.metrics["cc.major"] + subject.metrics.get("cc.minor", 0))


def _add_instruction_facts(kernel: DecodedKernel, counters: Sequence[dict[str, float]]) -> None:
    """Gives each instruction `ops.ROLE` (its share of all executions), its idle lanes and its excess accesses."""
    total = sum(operation.executed for operation in kernel.operations)
    for operation, own in zip(kernel.operations, counters, strict=True):
        if operation.executed:
            own[f"ops.{operation.role}"] = operation.executed / total
        # A branch counts only the threads that take it.
        if (threads := own.pop("threads.executed", None)) is not None and not operation.flow:
            own["lanes.idle"] = max(0.0, _WARP_SIZE * operation.executed - threads)
        for excess, (actual, ideal) in _EXCESSES.items():
            if excess not in own and own.get(actual, 0.0) > own.get(ideal, 0.0) > 0:
                own[excess] = own[actual] - own[ideal]
        for _, ideal in _EXCESSES.values():
            own.pop(ideal, None)


def _count_listed(subject: Subject, kernel: DecodedKernel, counters: Sequence[dict[str, float]]) -> None:
    """Counts the local accesses and the uncoalesced loads in the listing, which findings quote."""
    if not kernel.listing.is_readable:
        return
    scattered = Counter(
        operation.opcode
        for operation, own in zip(kernel.operations, counters, strict=True)
        if operation.role == GLOBAL_LOAD and own.get("gmem.sectors_excess")
    )
    subject.metrics["listed.local"] = sum(operation.role == LOCAL for operation in kernel.operations)
    subject.metrics["listed.scattered"] = scattered.total()
    for opcode, _ in scattered.most_common(1):
        subject.labels["listed.scattered_opcode"] = opcode


def _coverage(kernel: DecodedKernel, lines: Sequence[UserLine | None]) -> dict[str, float]:
    """Returns the facts that say what the report held: samples, instruction text and source lines."""
    operations = kernel.operations
    sampled = any(name.startswith("stall.") for each in operations for name in each.instruction.counters)
    guessed = sum(each.executed for each, line in zip(operations, lines, strict=True) if line and line.stands_for)
    return {
        "code.size": len(operations),
        "code.sampled": sampled,
        "code.readable": kernel.listing.is_readable,
        "code.traced": kernel.is_traced,
        "code.has_lines": any(lines),
        "code.without_caller": guessed / (sum(each.executed for each in operations) or 1),
    }
