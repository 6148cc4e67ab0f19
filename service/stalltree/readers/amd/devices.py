"""Reads what sysinfo.csv or agent_info.csv says about each GPU."""

from collections.abc import Iterator
from pathlib import Path

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.numbers import Numbers
from stalltree.readers.stream import InputStream, opened
from stalltree.readers.table import Table
from stalltree.v1 import Subject


def read_devices(files: list[Path], catalogue: Catalogue) -> dict[str, Subject]:
    """Returns the facts and labels of each GPU, by its agent's number."""
    devices: dict[str, Subject] = {}
    for path in files:
        if path.name.endswith(("sysinfo.csv", "agent_info.csv")):
            with opened(path) as stream:
                devices.update(_devices_in(stream, catalogue))
    return devices


def _devices_in(stream: InputStream, catalogue: Catalogue) -> Iterator[tuple[str, Subject]]:
    table, numbers = Table(stream, "workload_name|gpu_arch|node_id"), Numbers(stream.name)
    columns = table.columns
    plan = catalogue.plan((name, "") for name in columns.names)
    agent_type, node = columns.find("Agent_Type"), columns.find("Logical_Node_Id")
    about_device = [name for name in plan.readings if name.startswith("device.")]
    for row in table:
        if agent_type is not None and row[agent_type].strip().upper() != "GPU":
            continue
        metrics = plan.metrics(numbers.in_row(row, columns.names, stream.line), about_device)
        # The profiler writes 0 for what it could not find out.
        known = {name: value for name, value in metrics.items() if value}
        yield "" if node is None else row[node].strip(), Subject(metrics=known, labels=plan.labels(row))
