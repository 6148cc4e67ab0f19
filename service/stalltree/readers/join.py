"""Joins the kernels of a counter report to the ops of a trace that launched them.

A joined kernel keeps its counters, and takes its count and its total time from the trace.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from stalltree.errors import InputError
from stalltree.figures import listed
from stalltree.ids import UniqueIds
from stalltree.kernel_names import function_name, template_words
from stalltree.knowledge.counters.catalogue import CRITICAL
from stalltree.readers import RUN_KIND
from stalltree.readers.context import ReadContext
from stalltree.readers.same_chip import other_chip
from stalltree.v1 import Site, Subject


class _Launches(NamedTuple):
    """The launches of one kernel at one grid size, by one op."""

    op: Subject
    site: Site


def joined(profiles: Sequence[list[Subject]], context: ReadContext, *, has_counters: bool = True) -> list[Subject]:
    """Returns the subjects of all profiles. If exactly one is a trace, the reports' kernels become part of its ops."""
    subjects = [subject for profile in profiles for subject in profile]
    runs = [subject for subject in subjects if subject.kind == RUN_KIND]
    kernels = [subject for subject in subjects if _is_kernel(subject) and not subject.parent]
    if len(runs) != 1 or not kernels or any(kernel.id == context.select for kernel in kernels):
        return subjects
    ops = {op.id: op for op in subjects if op.parent == runs[0].id}
    launches = _launches_in(subjects, runs[0])
    foreign = _on_other_chips(runs[0], kernels, context) if has_counters else {}
    own = [kernel for kernel in kernels if kernel.id not in foreign]
    if not (matches := _matches(own, launches)):
        raise InputError(f"{_why_not_joined(own, foreign)}. Analyze them one at a time")
    for reason in dict.fromkeys(foreign.values()):
        left_out = _with_ids([kernel for kernel in kernels if foreign.get(kernel.id) == reason])
        context.note("skipped", f"Left out, since {reason}: {left_out}.")
    if strays := [kernel for kernel in own if kernel.id not in matches]:
        context.note("skipped", f"Left out, since they stand for no launch in the trace's ops: {_with_ids(strays)}.")
    if has_counters:
        runs[0].metrics["kernels.profiled"] = len(matches)
    ids = UniqueIds()
    placed = [copy for kernel in kernels for copy in _in_each_op(kernel, matches.get(kernel.id, []), ids, has_counters)]
    traced = [subject for subject in subjects if _is_kernel(subject) and subject.parent in ops]
    unreported = _unreported(traced, launches, matches, ids)
    for kernel in unreported:
        _share_device(kernel, placed[0])
    replaced = {kernel.id for kernel in (*kernels, *traced)}
    return [subject for subject in subjects if subject.id not in replaced] + placed + unreported


def why_unrelated(profiles: Sequence[list[Subject]], context: ReadContext) -> str:
    """Returns why the profiles cannot be joined, or "" for a trace followed by reports on distinct launches of it."""
    trace, *reports = profiles
    if trace[0].kind != RUN_KIND:
        return "None of them is a trace"
    launches, taken = _launches_in(trace, trace[0]), set[int]()
    for report in reports:
        foreign = _on_other_chips(trace[0], report, context)
        own = [kernel for kernel in report if kernel.id not in foreign]
        claimed = {id(each) for match in _matches(own, launches).values() for each in match}
        if not claimed:
            return f"They cannot be joined, since {_why_not_joined(own, foreign)}"
        if claimed & taken:
            return "Two reports describe the same launches, so name the trace and the report that is meant"
        taken |= claimed
    return ""


def _launches_in(subjects: Sequence[Subject], run: Subject) -> list[_Launches]:
    return [_Launches(op, site) for op in subjects if op.parent == run.id for site in op.sites if site.kind == "kernel"]


def _on_other_chips(run: Subject, kernels: Sequence[Subject], context: ReadContext) -> dict[str, str]:
    """Returns, by the id of each kernel that was profiled on another chip than the run, a clause naming both chips."""
    chips = {kernel.id: other_chip(run, kernel, context) for kernel in kernels}
    return {id: f"the trace ran on {pair[0]}, and the counters are of {pair[1]}" for id, pair in chips.items() if pair}


def _why_not_joined(own: Sequence[Subject], foreign: dict[str, str]) -> str:
    if foreign:
        return next(iter(foreign.values()))
    names = listed(list(dict.fromkeys(function_name(kernel.name) for kernel in own)), 3)
    return f"the trace ran no kernel of the report ({names})"


def _with_ids(kernels: Sequence[Subject]) -> str:
    return listed([f"{function_name(kernel.name)} (ID {kernel.id})" for kernel in kernels], 4)


def _is_kernel(subject: Subject) -> bool:
    return subject.kind.endswith(".kernel")


def _unreported(
    traced: Sequence[Subject], launches: Sequence[_Launches], reported: dict[str, list[_Launches]], ids: UniqueIds
) -> list[Subject]:
    """Returns the kernels that the trace itself describes, less the launches that a report's kernels stand for."""
    taken = {id(each) for own in reported.values() for each in own}
    matches = _matches(traced, launches)
    copies = []
    for kernel in traced:
        left = [each for each in matches.get(kernel.id, []) if id(each) not in taken]
        copies += _in_each_op(kernel, left, ids, has_counters=False)
    return copies


def _share_device(traced: Subject, reported: Subject) -> None:
    """Copies the report's device facts to a trace's kernel, so that both kernels are judged on the same chip."""
    if traced.kind == reported.kind:
        device = {name: value for name, value in reported.metrics.items() if name.startswith("device.")}
        traced.metrics.update({**device, **traced.metrics})
        traced.labels.update({**reported.labels, **traced.labels})


def _matches(kernels: Sequence[Subject], launches: Sequence[_Launches]) -> dict[str, list[_Launches]]:
    """Returns, by a kernel's id, the launches that its counters stand for. No launch has two kernels."""
    by_function: dict[str, list[_Launches]] = defaultdict(list)
    for each in launches:
        by_function[function_name(each.site.name)].append(each)
    claims: dict[int, tuple[tuple[bool, float], str, _Launches]] = {}
    for kernel in kernels:
        namesakes = [each for each in by_function[function_name(kernel.name)] if _is_instance(each.site, kernel)]
        # Counters of another grid size say less, and are used only where the trace has no launch of this one.
        for each in [each for each in namesakes if _has_grid_of(each.site, kernel)] or namesakes:
            misfit = not _has_grid_of(each.site, kernel), abs(_mean_ns(each.site) - kernel.duration_ns)
            if id(each) not in claims or misfit < claims[id(each)][0]:
                claims[id(each)] = misfit, kernel.id, each
    matches: dict[str, list[_Launches]] = defaultdict(list)
    for _, kernel_id, each in claims.values():
        matches[kernel_id].append(each)
    return matches


def _is_instance(site: Site, kernel: Subject) -> bool:
    """Tells whether the trace's name has every template argument of the report's, which may have none."""
    return template_words(kernel.name) <= template_words(site.name) or "<" not in site.name


def _has_grid_of(site: Site, kernel: Subject) -> bool:
    threads, block = kernel.metrics.get("launch.threads"), kernel.metrics.get("launch.block")
    blocks = kernel.metrics.get("launch.grid") or (threads and block and math.ceil(threads / block))
    return bool(blocks) and site.metrics.get("blocks") == blocks


def _mean_ns(site: Site) -> float:
    return site.metrics["summed_ns"] / site.metrics["count"]


def _in_each_op(kernel: Subject, launches: Sequence[_Launches], ids: UniqueIds, has_counters: bool) -> list[Subject]:
    by_op: dict[str, list[_Launches]] = defaultdict(list)
    for each in launches:
        by_op[each.op.id].append(each)
    copies = []
    for op_id, own in by_op.items():
        copy, sites = Subject(), [each.site for each in own]
        copy.CopyFrom(kernel)
        copy.id, copy.parent = ids.claim(kernel.id), op_id
        copy.count = int(sum(site.metrics["count"] for site in sites))
        copy.total_ns = sum(site.metrics["total_ns"] for site in sites)
        copy.metrics[CRITICAL] = (
            sum(site.metrics[CRITICAL] * site.metrics["total_ns"] for site in sites) / copy.total_ns
        )
        if has_counters:
            copy.metrics["traced.mean_ns"] = sum(site.metrics["summed_ns"] for site in sites) / copy.count
        copies.append(copy)
    return copies
