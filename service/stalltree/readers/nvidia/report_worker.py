"""Answers requests about a binary report. It runs as a script, with the report's path as its argument.

A request is a line of JSON on standard input: the name of a method of `_Report`, and its arguments. Each value that
the method yields is printed as a line of JSON, and a line with `null` follows the last.
"""

import json
import os
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

_AT_EACH_ADDRESS = ("smsp__pcsamp_warps_issue_stalled_", "derived__memory_", "memory_", "inst_executed", "thread_inst_")
_OPCODE_COUNTS = ("sass__inst_executed_per_opcode_with_modifier_all", "sass__inst_executed_per_opcode")
_SPACES = {4: "global", 8: "local", 16: "shared"}
_ACCESSES = {2: "load", 4: "store"}
_ACTIONS_KEPT = 32  # Loading a launch takes about 15 ms, and megabytes.


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # NVIDIA's library must not print among the answers.
    report = _Report(sys.argv[1])
    for method, *arguments in map(json.loads, sys.stdin):
        answers.writelines(f"{json.dumps(answer)}\n" for answer in getattr(report, method)(*arguments))
        print("null", file=answers, flush=True)


class _Report:
    def __init__(self, path: str) -> None:
        import ncu_report

        self._report = ncu_report.load_report(path)
        self._launches = [(actions, index) for actions in self._report for index in range(actions.num_actions())]
        if not self._report.num_ranges():
            sys.exit("it holds no launch, so it is cut off or is no report")
        self._action = lru_cache(_ACTIONS_KEPT)(self._load_action)
        if self._launches:
            self._action(0)  # The first call loads a large library. The parent loads its rules meanwhile.

    def launches(self, wanted: list[str]) -> Iterator[dict[str, Any]]:
        """Yields the totals of each launch, and `{}` where the report is cut off."""
        for action in map(self._action, range(len(self._launches))):
            if action.name() is None:
                yield {}
                return
            metrics = _metrics(action, wanted)
            has_code = any(_instances(metrics[name]) for name in metrics if name.startswith(_AT_EACH_ADDRESS))
            yield {
                "name": action.name(action.NameBase_DEMANGLED),
                "symbol": action.name(action.NameBase_MANGLED) if has_code else None,
                "counters": [(name, metric.unit(), metric.value()) for name, metric in metrics.items()],
            }

    def code(self, launches: list[int], wanted: list[str]) -> Iterator[dict[str, Any]]:
        """Yields the counters and the source line at each address of these launches."""
        return (_code(action, _metrics(action, wanted)) for action in map(self._action, launches))

    def texts(self, launch: int, addresses: list[int]) -> Iterator[str]:
        return map(self._action(launch).sass_by_pc, addresses)

    def _load_action(self, launch: int) -> Any:
        actions, index = self._launches[launch]
        return actions.action_by_idx(index)


def _metrics(action: Any, wanted: list[str]) -> dict[str, Any]:
    names = set(wanted)
    return {name: action.metric_by_name(name) for name in action.metric_names() if name in names}


def _code(action: Any, metrics: dict[str, Any]) -> dict[str, Any]:
    columns = {name: _by_address(metric) for name, metric in metrics.items() if name.startswith(_AT_EACH_ADDRESS)}
    if not (columns := {name: column for name, column in columns.items() if column}):
        return {}
    addresses = sorted(set().union(*columns.values(), _addresses(metrics.get("inst_executed"))))
    spaces, accesses = (_by_address(action.metric_by_name(name)) for name in ("memory_type", "memory_access_type"))
    instructions = []
    for address in addresses:
        info = action.source_info(address)
        frame = (info.file_name(), info.line()) if info and info.line() else None
        access = f"{_SPACES.get(spaces.get(address, 0), '')} {_ACCESSES.get(accesses.get(address, 0), '')}".strip()
        instructions.append((address, frame, access))
    paths = {frame[0] for _, frame, _ in instructions if frame}
    starts = action.metric_by_name("launch__function_pcs")
    return {
        "entry": starts.as_uint64(0) if starts and starts.as_uint64(0) in addresses else addresses[0],
        "counters": {name: list(column.items()) for name, column in columns.items()},
        "instructions": instructions,
        "source": {path: text for path, text in dict(action.source_files()).items() if path in paths},
        "opcodes": _opcode_counts(action),
    }


def _instances(metric: Any) -> range:
    """Returns the indices of a metric's values by address or by opcode. A plain total has none."""
    return range(metric.num_instances() if metric and metric.has_correlation_ids() else 0)


def _addresses(metric: Any) -> Iterator[int]:
    return (metric.correlation_ids().as_uint64(index) for index in _instances(metric))


def _by_address(metric: Any) -> dict[int, int]:
    """Returns the values that are not 0."""
    addresses: Any = metric.correlation_ids() if _instances(metric) else None
    return {addresses.as_uint64(index): value for index in _instances(metric) if (value := metric.as_uint64(index))}


def _opcode_counts(action: Any) -> dict[str, float]:
    metric: Any = next(filter(None, map(action.metric_by_name, _OPCODE_COUNTS)), None)
    return {metric.correlation_ids().as_string(index): metric.as_double(index) for index in _instances(metric)}


if __name__ == "__main__":
    main()
