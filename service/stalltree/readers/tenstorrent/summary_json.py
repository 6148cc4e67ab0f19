"""Reads a run summary in JSON: a timeline of ops with their cores, and a few figures on the device."""

import re
from collections import defaultdict
from typing import Any

from stalltree.figures import listed, valid_text
from stalltree.readers.context import ReadContext
from stalltree.readers.json_documents import Document
from stalltree.readers.stream import InputStream
from stalltree.readers.tenstorrent import RUN_KIND
from stalltree.v1 import Subject

_FIGURES = {
    "temperature": ("device_info", "temp", 1),
    "power": ("device_info", "power", 1),
    "l1.used": ("l1_usage", "used_bytes", 1),
    "l1.size": ("l1_usage", "total_bytes", 1),
    "claimed.utilisation": ("perf_summary", "avg_utilization", 1),
    "claimed.duration": ("perf_summary", "total_duration_us", 1000),
}


def read(stream: InputStream, documents: list[Document], context: ReadContext) -> list[Subject]:
    report = documents[0].value
    if others := [f"line {line}" for line, value in documents[1:] if _member(value, "op_timeline")]:
        context.note_loss("skipped", f"Only the first summary is read. Give the others as files: {listed(others)}.")
    run = Subject(kind=RUN_KIND, id="run", name=_text(report.get("report_name")) or "Whole run", count=1)
    for name, (section, key, scale) in _FIGURES.items():
        value = _member(report, section, key)
        if (figure := _as_number(value)) is not None:
            run.metrics[name] = figure * scale
        elif value is not None:
            context.note("missing_facts", f"{section}.{key} is not a number from 0 up, and is left out.")
    if chip := _text(_member(report, "device_info", "chip")):
        run.labels["device"] = chip
    if not isinstance(timeline := report["op_timeline"], list) or not timeline:
        stream.fail("op_timeline must be a list of ops, and not empty", line=0)
    ops: dict[str, list[tuple[float, int | None]]] = defaultdict(list)
    busy: dict[tuple[float, ...], float] = defaultdict(float)
    for place, op in enumerate(timeline):
        time = _number(stream, _member(op, "duration_us"), f"op_timeline[{place}].duration_us") * 1000
        cores = _cores(stream, op.get("cores"), f"op_timeline[{place}].cores")
        ops[_text(op.get("name")) or f"op {place}"].append((time, None if cores is None else len(cores)))
        for core in cores or ():
            busy[core] += time
    run.duration_ns, run.metrics["ops"] = (sum(time for uses in ops.values() for time, _ in uses), len(timeline))
    for name, uses in ops.items():
        total = sum(time for time, _ in uses)
        site = run.sites.add(name=name, kind="step", metrics={"total_ns": total, "count": len(uses)})
        if total and all(cores is not None for _, cores in uses):
            site.metrics["cores"] = sum(time * (cores or 0) for time, cores in uses) / total
    for (x, y), time in sorted(busy.items()):
        run.sites.add(name=f"{x:g},{y:g}", kind="core", metrics={"x": x, "y": y, "busy_ns": time})
    return [run]


def _member(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    return valid_text(value) if isinstance(value, str) else ""


def _as_number(value: Any) -> float | None:
    """Returns a number from 0 up, even one that is written as text."""
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}(\.[0-9]{1,30})?", value.strip()):
        return float(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number and 0 <= value < 1e18 else None


def _number(stream: InputStream, value: Any, field: str) -> float:
    if (number := _as_number(value)) is None:
        stream.fail(f"{field} must be a number from 0 up", line=0)
    return number


def _cores(stream: InputStream, cores: Any, field: str) -> set[tuple[float, ...]] | None:
    if cores is None:
        return None
    if not isinstance(cores, list) or not all(isinstance(core, list) and len(core) == 2 for core in cores):
        stream.fail(f"{field} must be a list of [x, y] pairs", line=0)
    return {tuple(_number(stream, side, field) for side in core) for core in cores}
