"""Prints a binary report as JSON Lines, one launch each, when it is run as a script.

It takes the report's path as its argument, and the names of the counters on standard input.
"""

import json
import sys
from collections import defaultdict
from pathlib import PureWindowsPath
from typing import Any

_PER_LINE = ("smsp__pcsamp_warps_issue_stalled_", "derived__memory_")


def main() -> None:
    import ncu_report

    wanted = set(json.load(sys.stdin))
    report = ncu_report.load_report(sys.argv[1])
    if not report.num_ranges():
        sys.exit("it holds no launch, so it is cut off or is no report")
    for actions in report:
        for action in actions:
            metrics = {name: action.metric_by_name(name) for name in action.metric_names() if name in wanted}
            per_line = {name: metric for name, metric in metrics.items() if name.startswith(_PER_LINE)}
            launch = {
                "name": action.name(action.NameBase_DEMANGLED),
                "counters": [(name, metric.unit(), metric.value()) for name, metric in metrics.items()],
                "line_counters": list(per_line),
                "lines": _lines(action, list(per_line.values())),
            }
            print(json.dumps(launch))


def _lines(action: Any, metrics: list[Any]) -> list[tuple[str, str, list[float]]]:
    """Returns each line of code with its text and counters, or each instruction where the report has no lines."""
    by_address: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(metrics))
    for place, metric in enumerate(metrics):
        addresses = metric.correlation_ids() if metric.has_correlation_ids() else None
        for instance in range(metric.num_instances() if addresses else 0):
            if addresses and (value := metric.as_double(instance)):
                by_address[addresses.as_uint64(instance)][place] += value
    files = {path: text.split("\n") for path, text in dict(action.source_files()).items()}
    lines: dict[str, tuple[str, str, list[float]]] = {}
    for address, values in sorted(by_address.items()):
        if (info := action.source_info(address)) and info.line():
            name = f"{PureWindowsPath(info.file_name()).name}:{info.line()}"
            text = "".join(files.get(info.file_name(), [])[info.line() - 1 : info.line()])
        else:
            name, text = f"{address:#x}", ""
        _, text, sums = lines.get(name) or (name, text or action.sass_by_pc(address), [0.0] * len(metrics))
        lines[name] = name, text, [a + b for a, b in zip(sums, values, strict=True)]
    return list(lines.values())


if __name__ == "__main__":
    main()
