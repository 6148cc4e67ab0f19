"""Matches each launch's source page to its kernel, and gives the kernel the page's sites."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from stalltree.figures import shorten
from stalltree.kernel_names import function_name
from stalltree.readers.context import ReadContext
from stalltree.readers.nvidia import KIND
from stalltree.readers.nvidia.log import COLLECT
from stalltree.readers.nvidia.sass.listing import EXECUTED
from stalltree.readers.nvidia.source_page import Page, pages_by_function
from stalltree.readers.stream import opened
from stalltree.v1 import Subject

# The facts of a kernel that decide how its instructions are read.
_CHIP = ("cc.major", "cc.minor")


class _Candidates:
    """The pages that could belong to one kernel. Pages have no launch ids, so the instruction count decides."""

    def __init__(self, pages: Mapping[str, list[Page]]) -> None:
        self._functions = list(pages)
        everything = [page for own in pages.values() for page in own]
        self._first = everything[0]
        self._by_count = {page.totals.get(EXECUTED, 0.0): page for page in reversed(everything)}
        self._counts = sorted(self._by_count)

    def page_of(self, subject: Subject) -> Page:
        if EXECUTED not in subject.metrics:
            if len(self._functions) > 1:
                taken = shorten(self._functions[0], 80)
                message = f"Several functions of the source page fit; its lines are those of {taken}."
                subject.notices.add(code="assumed", message=message)
            return self._first
        executed = subject.metrics[EXECUTED]
        index = bisect_left(self._counts, executed)
        neighbours = self._counts[max(0, index - 1) : index + 1]
        return self._by_count[min(neighbours, key=lambda count: abs(count - executed))]


def attach_source_page(subjects: list[Subject], path: str | Path, context: ReadContext) -> None:
    with opened(path) as stream:
        pages = pages_by_function(stream, context.catalogue(KIND))
        if not pages:
            stream.fail(f"no line has a sample. {COLLECT}", line=0)
        owned = list(_with_their_pages(subjects, pages))
        if "" in pages:
            owned.append((_likeliest(subjects, stream.name, context.select), _Candidates({"": pages[""]})))
        # Many launches can share one page, and tracing its instructions is the costly part.
        described: dict[tuple[object, ...], Subject] = {}
        for subject, candidates in owned:
            page = candidates.page_of(subject)
            chip = {name: subject.metrics[name] for name in _CHIP if name in subject.metrics}
            if (key := (page, *chip.items())) not in described:
                described[key] = Subject(metrics=chip)
                page.describe(described[key])
            _copy_description(subject, described[key])
        if not any(subject.sites for subject in subjects):
            stream.fail(f"is about {shorten(next(iter(pages)), 80)}, which is not among the kernels read", line=0)


def _with_their_pages(
    subjects: list[Subject], pages: Mapping[str, list[Page]]
) -> Iterator[tuple[Subject, _Candidates]]:
    """Matches by the exact name, or else to unclaimed pages whose names differ only in types and namespaces."""
    names = {subject.name for subject in subjects}
    exact = {
        function: _Candidates({function: own}) for function, own in pages.items() if function and function in names
    }
    spare: dict[str, dict[str, list[Page]]] = defaultdict(dict)
    for function, own in pages.items():
        if function and function not in names:
            spare[function_name(function)][function] = own
    alike = {name: _Candidates(own) for name, own in spare.items()}
    for subject in subjects:
        if candidates := exact.get(subject.name) or alike.get(function_name(subject.name)):
            yield subject, candidates


def _copy_description(subject: Subject, described: Subject) -> None:
    subject.metrics.update(described.metrics)
    subject.labels.update({**described.labels, **subject.labels})
    del subject.sites[:], subject.code[:]
    subject.sites.extend(described.sites)
    subject.code.extend(described.code)


def _likeliest(subjects: list[Subject], page_name: str, select: str) -> Subject:
    """Returns the kernel for a page that names none, with a notice if the choice is a guess."""
    chosen = next((subject for subject in subjects if select.lower() in subject.name.lower()), subjects[0])
    if len(subjects) > 1:
        message = f"{page_name} names no kernel; its lines were given to this one. Choose with --select."
        chosen.notices.add(code="assumed", message=message)
    return chosen
