"""What sysinfo.csv or agent_info.csv says about each GPU."""

from pathlib import Path

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.numbers import Numbers
from stalltree.readers.source import opened
from stalltree.readers.table import Table
from stalltree.v1 import Subject


def read_devices(files: list[Path], catalogue: Catalogue) -> dict[str, Subject]:
    """The facts and labels of each GPU, by its agent's number."""
    devices: dict[str, Subject] = {}
    for path in (path for path in files if path.name.endswith(("sysinfo.csv", "agent_info.csv"))):
        with opened(path) as stream:
            table = Table(stream, "workload_name|gpu_arch|node_id")
            plan, numbers = catalogue.plan((name, "") for name in table.names), Numbers(stream.name)
            kind, node = table.column("Agent_Type"), table.column("Logical_Node_Id")
            places = {name: found[0].position for name, found in plan.metrics.items() if name.startswith("device.")}
            for row in (row for row in table if kind is None or row[kind].strip().upper() == "GPU"):
                values = {name: numbers.read(row[place], name, stream.line) for name, place in places.items()}
                devices["" if node is None else row[node].strip()] = Subject(
                    metrics={name: value for name, value in values.items() if value},
                    labels={name: row[place].strip() for name, place in plan.labels.items() if row[place].strip()},
                )
    return devices
