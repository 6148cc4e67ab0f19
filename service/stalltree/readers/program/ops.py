"""Makes a subject of each op, with a site for each of its kernels and lines."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import groupby
from operator import attrgetter

from stalltree.knowledge.counters.catalogue import CRITICAL
from stalltree.readers.program import OP_KIND
from stalltree.readers.program.events import NONE
from stalltree.readers.program.timeline.kernel_totals import KernelTotals
from stalltree.readers.program.vocabulary import Vocabulary
from stalltree.v1 import Site, Subject

_MOST_OPS, _MOST_KERNELS, _MOST_LINES = 200, 100, 5


def ops_of(kernels: list[KernelTotals], critical: float, vocabulary: Vocabulary) -> list[Subject]:
    """Returns the costliest ops. `critical` is the share of the compute time that lies on the critical path."""
    groups = _costliest_groups(kernels, attrgetter("part", "op"), _MOST_OPS)
    return [_op(f"op{place}", own, critical, vocabulary) for place, own in enumerate(groups, 1)]


def _costliest_groups(
    kernels: list[KernelTotals], key: Callable[[KernelTotals], tuple[str, str | int]], most: int
) -> list[list[KernelTotals]]:
    groups = [list(own) for _, own in groupby(sorted(kernels, key=key), key)]
    return sorted((own for own in groups if _total_ns(own) >= 1), key=_total_ns, reverse=True)[:most]


def _op(id: str, kernels: list[KernelTotals], critical: float, vocabulary: Vocabulary) -> Subject:
    first, total, count = kernels[0], _total_ns(kernels), max(1, sum(kernel.calls for kernel in kernels))
    op = Subject(kind=OP_KIND, id=id, name=first.op, count=count, duration_ns=total / count, total_ns=total)
    op.labels["part"] = first.part
    op.metrics.update({**_times(kernels, critical), **first.op_spread})
    op.metrics["launches"] = sum(kernel.launches for kernel in kernels)
    if count > 1:
        op.metrics["spread.launch"] = math.sqrt(sum(kernel.variance for kernel in kernels) / count)
    for own in _costliest_groups(kernels, attrgetter("name", "blocks"), _MOST_KERNELS):
        op.sites.append(_kernel_site(own, critical, vocabulary))
    by_line: Counter[str] = Counter()
    for kernel in kernels:
        by_line[kernel.line] += round(kernel.total_ns)
    for line, time in sorted(by_line.items(), key=lambda entry: (-entry[1], entry[0]))[:_MOST_LINES]:
        line_ns = time if len(by_line) > 1 or line else 0
        op.sites.add(name=line or "no line", kind="line" if line else "rest", metrics={"line_ns": line_ns})
    return op


def _kernel_site(kernels: list[KernelTotals], critical: float, vocabulary: Vocabulary) -> Site:
    first = kernels[0]
    labels = {"work.group": first.work_class, "work.unit": vocabulary.meaning("kernels.units", first.name)}
    site = Site(name=first.name, kind="kernel", labels=labels, metrics=_times(kernels, critical))
    site.metrics.update({"total_ns": _total_ns(kernels), "count": sum(kernel.launches for kernel in kernels)})
    site.metrics["steady.launches"] = sum(kernel.steady_launches for kernel in kernels)
    if first.blocks != NONE:
        site.metrics["blocks"] = first.blocks
    return site


def _times(kernels: list[KernelTotals], critical: float) -> dict[str, float]:
    steady, summed = sum(kernel.steady_ns for kernel in kernels), sum(kernel.summed_ns for kernel in kernels)
    # The run's own gains already count what copies and collectives cost the step.
    share = min(1.0, max(0.0, steady / _total_ns(kernels))) * critical if kernels[0].part == "compute" else 0.0
    return {"steady_ns": steady, "summed_ns": summed, CRITICAL: share}


def _total_ns(kernels: list[KernelTotals]) -> float:
    return sum(kernel.total_ns for kernel in kernels)
