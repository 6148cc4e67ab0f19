"""Reads an ops_perf_results CSV into one subject for the run, and one for each distinct op."""

import math
import re
import statistics
from functools import cache

from stalltree.figures import listed
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.knowledge.counters.plan import Plan
from stalltree.readers.job import Job
from stalltree.readers.repeats import Repeat, medians
from stalltree.readers.stream import InputStream
from stalltree.readers.tenstorrent import OP_KIND, work
from stalltree.readers.tenstorrent.run import run_subject
from stalltree.readers.tenstorrent.trace import DURATION, GAP, Row, Trace
from stalltree.v1 import Subject

_NEEDED = (DURATION, GAP, "CORE COUNT", "MATH FIDELITY", "ATTRIBUTES", "INPUT_0_DATATYPE", "INPUT_0_MEMORY")
_SUFFIX = re.compile(r"(?<=.)(Device)?Operation$")


def read(stream: InputStream, job: Job) -> list[Subject]:
    catalogue = job.catalogue(OP_KIND)
    trace = Trace(stream, job, catalogue.knows)
    if not trace.rows and not trace.host_ops:
        stream.fail("holds no op with a usable timing or shape", line=0)
    if absent := [name for name in _NEEDED if name not in (*trace.places, *trace.setting_names)]:
        job.note("missing_facts", f"The file has no column {listed(absent)}, so what rests on it is left out.")

    @cache
    def role(code: str) -> str:
        return str(catalogue.lookup("roles", code) or "other")

    rows = trace.merged(lambda code: role(code) == "collective")
    repeats = [Repeat(_id(trace, row), row.settings, row.duration, row) for row in rows]

    plan = catalogue.plan((column, _unit(column)) for column in trace.places)

    def subjects(select: str) -> list[Subject]:
        return [_op(trace, catalogue, plan, role(row.name), subject, row) for subject, row in medians(repeats, select)]

    ops = subjects("")
    run = run_subject(trace, job, rows, ops, role)
    facts, labels = _device(trace, ops)
    if job.select:
        ops = subjects(job.select)
    for op in ops:
        op.parent = run.id
    for subject in (run, *ops):
        subject.metrics.update(facts)
        subject.labels.update(labels)
    return [run, *ops]


def _id(trace: Trace, row: Row) -> str:
    count = trace.number(row, "GLOBAL CALL COUNT")
    return f"line-{row.line}" if count is None else f"{count:.0f}"


def _op(trace: Trace, catalogue: Catalogue, plan: Plan, role: str, subject: Subject, row: Row) -> Subject:
    settings = dict(zip(trace.setting_names, row.settings, strict=False))
    tensors, attributes = work.tensors_of(settings), settings.get("ATTRIBUTES", "")
    shown = ("input_0", "input_1") if role in ("matmul", "conv") else ("input_0",)
    shapes = [str(tensors[name]) for name in shown if name in tensors]
    subject.kind, subject.name = OP_KIND, f"{_SUFFIX.sub('', row.name)} {' @ '.join(shapes)}".strip()
    facts = _counted(trace, catalogue, plan, row, settings) | _output_shape(tensors)
    facts["flops"] = work.count_flops(role, tensors, attributes)
    work.count_bytes(subject, tensors, row.name, catalogue)
    labels = _labels(settings, tensors) | {"role": role}
    subject.metrics.update({name: value for name, value in facts.items() if value is not None})
    subject.labels.update({name: text for name, text in labels.items() if text})
    return subject


def _counted(
    trace: Trace, catalogue: Catalogue, plan: Plan, row: Row, settings: dict[str, str]
) -> dict[str, float | None]:
    """Returns the facts that the row's own columns and attributes give."""
    facts = {
        "cores": trace.parse(settings.get("CORE COUNT", ""), "CORE COUNT", row),
        "cores.available": trace.parse(settings.get("AVAILABLE WORKER CORE COUNT", ""), "AVAILABLE CORE COUNT", row),
        "device.fastest_ns": row.fastest,
        "device.mean_ns": row.mean,
    }
    facts.update(plan.metrics(trace.numbers_in(row)))
    for spelling, fact in catalogue.tables["attributes"].items():
        if (value := work.attribute(settings.get("ATTRIBUTES", ""), spelling)) is not None:
            facts[str(fact)] = value
    return facts


def _output_shape(tensors: dict[str, work.PaddedTensor]) -> dict[str, float | None]:
    if not ((output := tensors.get("output_0")) and (first := tensors.get("input_0"))):
        return {}
    return {
        "rows": first.logical[2],
        "rows.padded": first.padded[2],
        "depth.padded": first.padded[3],
        "columns": output.logical[3],
        "elements": math.prod(output.logical),
        "elements.padded": output.size,
    }


def _labels(settings: dict[str, str], tensors: dict[str, work.PaddedTensor]) -> dict[str, str]:
    labels = {"fidelity": settings.get("MATH FIDELITY", "").strip()}
    if attributes := settings.get("ATTRIBUTES"):
        config = re.search(r"\b(\w*Matmul\w*Config)\(", attributes)
        labels["config"] = config[1] if config else "none"
    for prefix, name in (("in0", "input_0"), ("in1", "input_1"), ("out", "output_0")):
        if tensor := tensors.get(name):
            labels |= {f"{prefix}.dtype": tensor.dtype, f"{prefix}.memory": tensor.memory}
    return labels


def _unit(column: str) -> str:
    return "%" if "(%)" in column else ""


def _device(trace: Trace, ops: list[Subject]) -> tuple[dict[str, float], dict[str, str]]:
    """Returns the architecture, the clock and the widest op, which tell the chip and its budget of cores."""
    clocks = []
    for row in trace.rows[:200]:
        start, end, time = (trace.number(row, f"DEVICE FW {n}") for n in ("START CYCLE", "END CYCLE", "DURATION [ns]"))
        if start and end and time and end > start:
            clocks.append(round((end - start) / time, 2) * 1e9)
    facts: dict[str, float] = {"ops": sum(op.count for op in ops)}
    if clocks:
        facts["clock"] = statistics.median_low(clocks)
    # A DRAM-sharded matmul reports more cores than it computes on.
    plain = [op for op in ops if "DRAMSharded" not in op.labels.get("config", "")]
    if cores := [op.metrics["cores"] for op in plain if "cores" in op.metrics]:
        facts["cores.widest"] = max(cores)
    arch = next(filter(None, (trace.text(row, "DEVICE ARCH") for row in trace.rows)), "")
    return facts, {"device": arch} if arch else {}
