"""Counts one kernel: its ops by unit, its cycles and waits, and where in the listing they lie."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from stalltree.figures import listed
from stalltree.readers.tpu import KIND, replay
from stalltree.readers.tpu.listing import Listing
from stalltree.readers.tpu.loops import find_loops, guessed_trips, weights_of
from stalltree.readers.tpu.machine import Machine
from stalltree.readers.tpu.transfers import transfer_facts
from stalltree.v1 import Site, Subject

_WAITS = ("mxu", "mxu_busy", "xlu", "eup", "valu", "other")
_SLOTS = ("valu", "pop", "load", "store", "scalar", "eup", "transpose", "cross_lane", "fill", "spill")
_OPERAND = re.compile(r"shape: (\w+)\[([\d,]{0,80})\]")
_RANGES, _MOST_SITES = 8, 200


def kernel_subject(listing: Listing, machine: Machine, compiler_cycles: int | None) -> Subject:
    bundles = listing.bundles
    loops = find_loops(bundles, int(machine.figure("delay_slots")))
    weights, waits = weights_of(loops, len(bundles)), _waits(listing, machine, compiler_cycles)
    cycles = [1 + wait for wait, _ in waits]
    subject = Subject(kind=KIND, name=listing.name, count=1, sites=_sites(listing, weights, waits))
    facts = dict.fromkeys((f"wait.{reason}" for reason in _WAITS), 0.0)
    for (wait, reason), weight in zip(waits, weights, strict=True):
        facts[f"wait.{reason or 'other'}"] += wait * weight
    facts |= {"bundles": len(bundles), "cycles.issuing": sum(weights), "loops": len(loops)}
    facts |= {
        "cycles.static": round(sum(cycles)),
        "cycles": round(sum(map(math.prod, zip(cycles, weights, strict=True)))),
    }
    facts |= {"grid.steps": max((loop.trips for loop in loops if loop.steps), default=1)}
    subject.metrics.update(
        facts | transfer_facts(bundles, weights, cycles, machine) | _operands(listing, subject, machine)
    )
    _count_ops(subject, listing, weights, machine)
    known = "compiler" if compiler_cycles else "replay" if machine.figure("cost.matmul") else "bundles"
    subject.labels["cycles.source"] = known
    if listing.hlo_kind:
        subject.labels["hlo"] = listing.hlo_kind
    subject.notices.extend(guessed_trips(loops))
    return subject


def _waits(listing: Listing, machine: Machine, compiler_cycles: int | None) -> list[replay.Wait]:
    """Returns the replay's waits, scaled to the compiler's total where there is one."""
    count = len(listing.bundles)
    waits = list(replay.waits(listing.bundles, machine)) if machine.figure("cost.matmul") else [(0.0, "")] * count
    if not compiler_cycles:
        return waits
    wanted, found = max(0, compiler_cycles - count), sum(wait for wait, _ in waits)
    return [(wait * wanted / found, reason) for wait, reason in waits] if found else [(wanted / count, "")] * count


def _count_ops(subject: Subject, listing: Listing, weights: Sequence[float], machine: Machine) -> None:
    """Counts the ops of each unit: `ops.*` over one pass of the listing, and `work.*` weighted by trips."""
    static: Counter[str] = Counter()
    work: dict[str, float] = defaultdict(float)
    valu: dict[str, float] = defaultdict(float)
    unknown: Counter[str] = Counter()
    mxus, misc = set(), "load" if machine.figure("misc_is_load") else "none"
    for bundle, weight in zip(listing.bundles, weights, strict=True):
        actions = [machine.action(op.opcode) for op in bundle.ops]
        if all(action.role in ("scalar", "none", "misc") for action in actions):
            work["scalar_only"] += weight
        for op, action in zip(bundle.ops, actions, strict=True):
            keys = [misc if action.role == "misc" else action.role, f"is.{action.mnemonic}"]
            if action.role == "eup":
                keys.append("valu")
            elif action.role == "valu":
                valu[action.mnemonic] += weight
            elif action.role in ("load", "store") and "_spill]" in op.operands:
                keys.append("fill" if action.role == "load" else "spill")
            elif action.role == "matmul":
                mxus.add(action.instance)
                if "msk" in action.words:
                    keys.append("masked")
                work["rows"] += weight * machine.sublanes * action.packing
            elif action.role == "unknown":
                unknown[action.mnemonic] += 1
            for key in keys:
                static[key] += 1
                work[key] += weight
            work[f"held.{action.role}"] += weight * action.cost
    facts = {f"ops.{slot}": float(static[slot]) for slot in (*_SLOTS, "unknown")}
    facts |= {f"work.{key}": work[key] for key in (*_SLOTS, "scalar_only")}
    facts |= {"work.bounds_checks": work["is.shalt"], "work.refined_divides": min(work["is.vrcp"], work["is.vweird"])}
    facts |= {"mxu.pushes": static["push"], "mxu.matmuls": static["matmul"], "mxu.masked": static["masked"]}
    facts |= {"mxu.used": len(mxus), "mxu.flops": 2 * work["rows"] * machine.figure("mxu_edge") ** 2}
    if machine.figure("cost.matmul"):
        facts |= {f"held.{role}": work[f"held.{role}"] for role in ("matmul", "push", "transpose", "cross_lane", "eup")}
    subject.metrics.update(facts)
    if valu:
        subject.labels["valu.commonest"] = ", ".join(sorted(valu, key=lambda name: -valu[name])[:3])
    if unknown:
        names = listed([f"{name} (x{count:,})" for name, count in unknown.most_common()])
        subject.notices.add(code="unknown_opcode", message=f"Counted, but given to no unit: {names}.")


def _operands(listing: Listing, subject: Subject, machine: Machine) -> dict[str, float]:
    found = (op for bundle in listing.bundles for op in bundle.ops if op.opcode.startswith("inlined_call_operand"))
    operands = [match for op in found if (match := _OPERAND.search(op.operands))]
    shapes = [[int(side) for side in re.findall(r"\d{1,12}", match[2])] for match in operands]
    if not (matrices := [shape for shape in shapes if len(shape) > 1]):
        return {}
    subject.labels["dtypes"] = " ".join(
        dict.fromkeys(m[1] for m, shape in zip(operands, shapes, strict=True) if shape[1:])
    )
    widths = [shape[-1] for shape in matrices]
    facts: dict[str, float] = {"operand.narrowest": min(widths), "operand.widest": max(widths)}
    if [len(shape) for shape in shapes] == [2, 2, 2] and (edge := machine.figure("mxu_edge")):
        (m, k), (depth, n), output = shapes
        if k == depth and output == [m, n]:
            facts["flops"] = 2 * m * k * n
            facts["flops.padded"] = 2 * m * math.ceil(k / edge) * math.ceil(n / edge) * edge**2
    return facts


def _sites(listing: Listing, weights: Sequence[float], waits: Sequence[replay.Wait]) -> Iterator[Site]:
    """Yields the stretches of bundles that run equally often. Those outside loops are cut into a few ranges."""
    bundles, size = listing.bundles, max(16, math.ceil(len(listing.bundles) / _RANGES))

    def stretch_of(place: int) -> tuple[float, int]:
        is_in_loop = weights[place] != 1
        return weights[place], 0 if is_in_loop else place // size

    stretches = groupby(range(len(bundles)), stretch_of)
    parts = [(weight, list(places)) for (weight, _), places in stretches]
    for weight, places in sorted(parts, key=lambda part: -part[0] * len(part[1]))[:_MOST_SITES]:
        site = Site(name=f"bundles {bundles[places[0]].address}-{bundles[places[-1]].address}", kind="range")
        if weight > 1:
            site.kind, site.labels["text"] = "loop", f"loop, {weight:,.0f} trips"
        site.metrics["cycles"] = site.metrics["cycles.issuing"] = weight * len(places)
        for place in places:
            if wait := waits[place][0] * weight:
                site.metrics["cycles"] += wait
                site.metrics[f"wait.{waits[place][1] or 'other'}"] += wait
            if spills := sum(op.opcode.startswith("vst") and "_spill]" in op.operands for op in bundles[place].ops):
                site.metrics["work.spill"] += spills * weight
        yield site
