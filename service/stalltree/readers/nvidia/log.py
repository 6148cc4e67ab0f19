"""Reads ncu's prose: its errors and warnings, and the figures that the details page gives only in its advice."""

import re
from collections.abc import Iterable, Iterator, Sequence

# A bare ncu command would select the collectives too, and hang in their replay.
COLLECT = "Collect with `stalltree profile -- COMMAND`, which runs ncu --set full on all kernels but the collectives"

_REMEDIES = {
    "ERR_NVGPUCTRPERM": (
        "Run ncu as root (in a container, with --cap-add SYS_ADMIN), or load the nvidia module with "
        "NVreg_RestrictProfilingToAdminUsers=0. On Windows, allow the counters in the NVIDIA Control Panel."
    ),
    "Profiling is not supported": (
        "This GPU is not supported by this ncu: a recent GPU needs a recent ncu, and an old one an earlier ncu. "
        "ncu --list-chips names those that it can profile."
    ),
    "resource was unavailable": "Another tool holds the counters. Stop it, or pause DCGM: dcgmi profile --pause",
    "driver is not compatible": "Update the driver, or use the ncu that came with its CUDA version.",
    "Failed to find metric": "This chip has no such counter. ncu --query-metrics lists those that it has.",
    "option '--nvtx-push-pop-scope'": (
        "--nvtx needs ncu 2024.4 or later. To profile only the thread that opens the range, replace --nvtx with "
        "--ncu-arg=--nvtx --ncu-arg=--nvtx-include=RANGE/"
    ),
    "LaunchFailed": "The launch failed, so nothing was measured. Try it under compute-sanitizer.",
}
# ncu also prints this after any error, and it then says nothing of the cause.
_NOTHING_PROFILED = re.compile(r"No \w+ were profiled")
_IF_NO_KERNELS = "Check the kernel's name, the launches skipped and the NVTX range."
_IF_NO_RANGES = "Check that the program opens the NVTX range, or calls cudaProfilerStart and cudaProfilerStop."
# Folders and hosts can name people. A folder's name can hold spaces, and "start/stop" or a URL is no path.
_PATH_START = r"(?:[A-Za-z]:|~|\.{1,2}|[\w.-]+(?=[/\\]\S+[/\\.]\w))?[/\\]+"
_PATH = re.compile(rf"""(?<![\w/\\:.-]){_PATH_START}(?:[^/\\"]*[^/\\"\s][/\\])*[^/\\"'\s]+""")
_HOST = re.compile(r"((?i:connect to (?:host|\S+ at)|processes on|resolve address:)) \S+")
_CAVEATS_QUOTED = 3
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
    return line.startswith("==ERROR==") or (line.startswith("==WARNING==") and bool(_NOTHING_PROFILED.search(line)))


def is_caveat(line: str) -> bool:
    return line.startswith("==WARNING==") and not is_complaint(line)


def complaint(lines: Iterable[str]) -> str:
    """Returns ncu's first errors, with the remedy where one is known."""
    if not (errors := _texts(filter(is_complaint, lines))):
        return ""
    remedy = next((text for error, text in _REMEDIES.items() if error in " ".join(errors)), "")
    if all(map(_NOTHING_PROFILED.search, errors)):
        remedy = _IF_NO_RANGES if "No ranges" in errors[0] else _IF_NO_KERNELS
    return f"ncu reported: {'; '.join(errors[:2])}. {remedy}".strip()


def caveats(lines: Iterable[str]) -> str:
    """Returns ncu's first warnings, which can say that a counter is absent or not to be trusted."""
    warnings = _texts(filter(is_caveat, lines))
    more = " It gave more warnings." if len(warnings) > _CAVEATS_QUOTED else ""
    return f"ncu warned: {'; '.join(warnings[:_CAVEATS_QUOTED])}.{more}" if warnings else ""


def why_nothing_was_measured(lines: Sequence[str]) -> str:
    """Returns ncu's errors and its warnings, since either can hold the reason."""
    return f"{complaint(lines)} {caveats(lines)}".strip()


def _texts(lines: Iterable[str]) -> list[str]:
    texts = (_anonymised(line.split("==", 2)[2][:300]).strip(' .,;"\t\r\n') for line in lines)
    return list(dict.fromkeys(filter(None, texts)))


def _anonymised(text: str) -> str:
    return _HOST.sub(r"\1 HOST", _PATH.sub("PATH", text))
