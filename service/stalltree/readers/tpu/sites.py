"""Divides a kernel's cycles and work among sites. A site is one source line's part of one stretch of bundles."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from stalltree.readers.tpu.listing import Bundle, Op
from stalltree.readers.tpu.machine import Machine
from stalltree.readers.tpu.op_cycles import OpCycles, code_of
from stalltree.readers.tpu.replay import Wait
from stalltree.readers.tpu.source_lines import NO_LINE, SourceLine, SourceLines
from stalltree.v1 import Code, Site

_RANGES, _SHORTEST_RANGE, _MOST_SITES = 8, 16, 200
_WORK = {role: f"work.{role}" for role in ("matmul", "transpose", "cross_lane", "eup", "valu")}
_WORK |= dict.fromkeys(("load", "store"), "work.vmem")

_Facts = dict[str, float]
_Charges = list[tuple[SourceLine, Op, float]]  # The cycles that single ops are charged with.


def sites_of(
    bundles: Sequence[Bundle], weights: Sequence[float], waits: Sequence[Wait], lines: SourceLines, machine: Machine
) -> tuple[list[Site], list[Code]]:
    """Returns sites that add up to the kernel's cycles, and their code. Bundle ranges name those with no line."""
    sites = []
    op_cycles: OpCycles = defaultdict(lambda: defaultdict(float))
    for places, weight in _stretches(weights):
        by_line: dict[SourceLine, _Facts] = defaultdict(lambda: defaultdict(float))
        span = f"bundles {bundles[places[0]].address}-{bundles[places[-1]].address}"
        for place in places:
            issued = _add_work(by_line, bundles[place], lines, machine)
            for line, op, cycles in issued + _add_wait(by_line, waits[place], lines, machine):
                op_cycles[line.name or span][id(op)] += cycles * weight
        sites += [_site(line, span, weight, facts) for line, facts in by_line.items()]
    total = sum(site.metrics["cycles"] for site in sites)
    sites = _largest(sites)
    if (entry := lines.entry).name:
        text = ", ".join(filter(None, (entry.remark, f"bundles 0-{bundles[-1].address}")))
        sites.append(Site(name=entry.name, kind="entry", metrics={"code.entry": 1}, labels={"text": text}))
    kept = {site.name for site in sites}
    return sites, code_of({name: own for name, own in op_cycles.items() if name in kept}, total, bundles, weights)


def _stretches(weights: Sequence[float]) -> Iterator[tuple[list[int], float]]:
    """Yields adjacent bundles that run equally often, and their weight. Outside loops, they are cut into ranges."""
    size = max(_SHORTEST_RANGE, math.ceil(len(weights) / _RANGES))

    def stretch_of(place: int) -> tuple[float, int]:
        is_in_loop = weights[place] != 1
        return weights[place], 0 if is_in_loop else place // size

    for (weight, _), places in groupby(range(len(weights)), stretch_of):
        yield list(places), weight


def _add_work(by_line: dict[SourceLine, _Facts], bundle: Bundle, lines: SourceLines, machine: Machine) -> _Charges:
    """Shares the bundle's cycle equally among the ops that take a slot, and counts those ops."""
    working = [(op, traits) for op in bundle.ops if (traits := machine.traits(op.opcode)).role != "none"]
    if not working:
        by_line[lines.whole]["cycles.issuing"] += 1
    charges = []
    for op, traits in working:
        facts = by_line[line := lines.of(op)]
        charges.append((line, op, 1 / len(working)))
        facts["cycles.issuing"] += 1 / len(working)
        if traits.role in _WORK:
            facts[_WORK[traits.role]] += 1
        if op.is_spill:
            facts["work.spill"] += 1
        elif traits.mnemonic == "vweird":
            facts["work.refined_divides"] += 1
    return charges


def _add_wait(by_line: dict[SourceLine, _Facts], wait: Wait, lines: SourceLines, machine: Machine) -> _Charges:
    """Charges a wait to the line of the op that is waited for, and not to the line of the op that waits."""
    if not wait.cycles:
        return []
    facts = by_line[line := lines.of(wait.cause) if wait.cause else lines.whole]
    facts["cycles"] += wait.cycles
    facts[f"wait.{wait.reason}"] += wait.cycles
    if wait.cause and (role := machine.traits(wait.cause.opcode).role) in ("transpose", "cross_lane"):
        facts[f"wait.{role}"] += wait.cycles
    return [(line, wait.cause, wait.cycles)] if wait.cause else []


def _site(line: SourceLine, span: str, weight: float, facts: _Facts) -> Site:
    """Returns the site that has these facts in each of its trips."""
    site = Site(name=line.name or span, kind="loop" if weight > 1 else "range")
    site.metrics.update({fact: amount * weight for fact, amount in facts.items()})
    site.metrics["cycles"] = (facts["cycles"] + facts["cycles.issuing"]) * weight
    trips = f"loop, {weight:,.0f} trips" if weight > 1 else ""
    if text := ", ".join(filter(None, (line.remark, span if line != NO_LINE else "", trips))):
        site.labels["text"] = text
    return site


def _largest(sites: list[Site]) -> list[Site]:
    """Returns the sites with most cycles, most first, and one site that sums up the others."""
    sites = sorted(sites, key=lambda site: -site.metrics["cycles"])
    if len(sites) <= _MOST_SITES:
        return sites
    rest = Site(name="other bundles", kind="rest")
    for site in sites[_MOST_SITES:]:
        for fact, amount in site.metrics.items():
            rest.metrics[fact] += amount
    return [*sites[:_MOST_SITES], rest]
