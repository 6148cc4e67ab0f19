"""Reads what ncu says in words: its errors, and the figures that the details page gives only in its advice."""

import re
from collections.abc import Iterable, Iterator

_REMEDIES = {
    "ERR_NVGPUCTRPERM": (
        "Run ncu as root (in a container, with --cap-add SYS_ADMIN), or load the nvidia module with "
        "NVreg_RestrictProfilingToAdminUsers=0. On Windows, allow the counters in the NVIDIA Control Panel."
    ),
    "LaunchFailed": "The launch failed, so nothing was measured. Try it under compute-sanitizer.",
    "No kernels were profiled": "Check the kernel's name, the launches skipped and the NVTX range.",
}
_EXCESS = re.compile(r"\b(\d{1,20}) +excessive +(sectors|wavefronts) +\(\d+% +of +the +total +(\d+) ")
_PIPE = re.compile(r"\b(FP64|Tensor) +is +the +highest-utilized +pipeline +\((\d{1,3})[.,](\d)%")
_EXCESS_COUNTERS = {"sectors": "memory_l2_theoretical_sectors_global", "wavefronts": "memory_l1_wavefronts_shared"}


def counters_in(advice: str) -> Iterator[tuple[tuple[str, str], str]]:
    """Yields the name and unit of each counter that the advice quotes, with its value."""
    for excess, noun, total in _EXCESS.findall(advice) if "excessive" in advice else ():
        yield (_EXCESS_COUNTERS[noun], ""), total
        yield (f"derived__{_EXCESS_COUNTERS[noun]}_excessive", ""), excess
    for pipe, whole, tenths in _PIPE.findall(advice) if "highest-utilized" in advice else ():
        yield (f"SM: Pipe {pipe} Cycles Active", "fraction"), f"{whole}{tenths}e-3"


def is_complaint(line: str) -> bool:
    return line.startswith("==ERROR==") or (line.startswith("==WARNING==") and "No kernels were" in line)


def complaint(lines: Iterable[str]) -> str:
    """Returns ncu's first errors, with the remedy where one is known."""
    errors = list(dict.fromkeys(line.split("==", 2)[2].strip(" .,;\n")[:300] for line in lines if is_complaint(line)))
    remedy = next((text for error, text in _REMEDIES.items() if error in " ".join(errors)), "")
    return f"ncu reported: {'; '.join(errors[:2])}. {remedy}".strip() if errors else ""
