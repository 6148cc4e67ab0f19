"""Writes TPU dumps whose cycles and calls are known without reading them."""

import re
from dataclasses import dataclass

LEGEND = "= control target key start\nLB: loop body\n= control target key end\n\n"
DELAY_SLOTS = 4  # Those of v5e, which a dump without any sign of its chip is taken for.
MOVE = "%v1_v0 = vmov 0.0"

LISTING = "03-final_bundles"
CYCLES = "00-pre-delay_hlo-static-per-bundle-utilization"
FINAL = "01-final_hlo-static-per-bundle-utilization"
ANALYSIS = "02-schedule-analysis_final_bundles"
ALIASES = "04-deduplication-map"


@dataclass
class Loop:
    trips: int
    body: list[str]


def listing(parts, first="", last=""):
    """Each part is the ops of one bundle, or a loop. The first and the last bundle get these comments."""
    bundles = []
    for part in parts:
        if isinstance(part, Loop):
            bundles.append(f"LB: > {{ %p1_p0 = scmp.ge.s32.totalorder %s1_s0, {part.trips} /* loop exit test */ }}")
            bundles += [f"  : > {{ {ops} }}" for ops in part.body]
            bundles += ["  :  { %9 = sbr.rel (!%p1_p0) target = $region1 }", *["  :  {}"] * DELAY_SLOTS]
        else:
            bundles.append(f"  :  {{ {part} }}")
    bundles[0] += f" /* {first} */" if first else ""
    bundles[-1] += f" /* {last} */" if last else ""
    return LEGEND + "".join(f"{hex(place) if place else 0:>6} {bundle}\n" for place, bundle in enumerate(bundles))


def kernel(instruction, parts):
    return listing(parts, f"entry bundle: {instruction}", f"exit bundle: {instruction}")


def top_level(parts):
    return listing(["%1 = sfence", *parts, "%2 = sfence"], "Start region 0", "End region 0")


def call(instruction):
    return f"%3 = inlined_call %s1_s0 /* {instruction} */"


def table(moves, idle=0):
    """The table of a kernel of moves, which waits before its last one."""
    head = "== CAPACTIY:\n  MXU|  XLU| VALU|  EUP| LOAD|STORE| SALU\n  4  3  4  1  3  1  2\n== UTILIZATION:\n"
    busy, waiting = "0 0 1 0 0 0 0\n", "0 0 0 0 0 0 0\n"
    return head + busy * (moves - 1) + waiting * idle + busy


def analysis(instruction, bundles):
    return (
        f"Schedule analysis:\n\ttotal scheduled bundles:    {bundles}\n"
        f"\t  {bundles}.00 scheduled bundles (100.00%): {instruction}\n"
    )


def folder_of(write, files):
    paths = [write(f"dump/{file}.txt", text) for file, text in files.items()]
    return paths[0].parent


def joined(files):
    return "\n".join(f"==> dump/{file}.txt <==\n{text}" for file, text in files.items())


def speaks_of_pallas(finding):
    words = " ".join((finding.title, finding.message, *(setting.name for setting in finding.settings)))
    return bool(re.search(r"pallas|\bpl\.|pltpu|\bgrid\b|\bblock", words, re.IGNORECASE))
