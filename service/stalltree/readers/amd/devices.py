"""Describes each GPU from sysinfo.csv or agent_info.csv, or else infers what it can from the GPU's kernels."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from stalltree.errors import InputError
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.numbers import Numbers
from stalltree.readers.stream import opened
from stalltree.readers.table import Table
from stalltree.v1 import Subject

AGENT_TABLE = "agent_info.csv"

_WAVE_WIDTHS = (32, 64)


class Devices(dict[str, Subject]):
    """Holds the facts and labels of each GPU, by its agent's number."""

    def of(self, agent: str) -> Subject:
        """Returns that GPU, or else the first. sysinfo.csv describes just one, and gives it no number."""
        return self.get(re.sub(r"\D", "", agent)) or next(iter(self.values()), Subject())


def devices_in_tables(files: Iterable[Path], name: str, catalogue: Catalogue) -> Devices:
    devices = Devices()
    for number, device in _listed_in(files, catalogue):
        if _chip_of(devices.setdefault(number, device)) != _chip_of(device):
            raise InputError(f"{name}: its *{AGENT_TABLE} files are of different GPUs. Name the files of one run")
    return devices


def _chip_of(device: Subject) -> tuple[str | float | None, ...]:
    return device.labels.get("architecture"), device.metrics.get("device.cus"), device.metrics.get("device.id")


def _listed_in(files: Iterable[Path], catalogue: Catalogue) -> Iterator[tuple[str, Subject]]:
    for path in files:
        if not path.name.endswith(("sysinfo.csv", AGENT_TABLE)):
            continue
        with opened(path) as stream:
            table, numbers = Table(stream, "workload_name|gpu_arch|node_id"), Numbers(stream.name)
            agent_type, node = table.columns.find("Agent_Type"), table.columns.find("Logical_Node_Id")
            for row in table:
                if agent_type is None or row[agent_type].strip().upper() == "GPU":
                    device = device_in(table.columns.names, row, numbers, stream.line, catalogue)
                    yield "" if node is None else row[node].strip(), device


def device_in(names: Sequence[str], cells: Sequence[str], numbers: Numbers, line: int, catalogue: Catalogue) -> Subject:
    plan = catalogue.plan((name, "") for name in names)
    about_device = [name for name in plan.readings if name.startswith("device.")]
    metrics = plan.metrics(numbers.in_row(cells, names, line), about_device)
    # The profiler writes 0 for what it could not find out.
    return Subject(metrics={name: value for name, value in metrics.items() if value}, labels=plan.labels(cells))


def infer_device(kernels: Sequence[Subject]) -> None:
    """Marks the kernels of an undescribed GPU as such, and gives them all the wave width if any kernel shows it."""
    facts: dict[str, float] = {"device.unnamed": 1}
    if width := next(filter(None, map(_wave_width, kernels)), None):
        facts["device.warp_size"] = width
    for kernel in kernels:
        kernel.metrics.update({**facts, **kernel.metrics})


def _wave_width(kernel: Subject) -> int | None:
    """Returns the width that alone explains how many waves the kernel ran."""
    threads, block, waves = (kernel.metrics.get(name) for name in ("launch.threads", "launch.block", "waves.run"))
    if not threads or not block:
        return None
    widths = [width for width in _WAVE_WIDTHS if waves == threads / block * math.ceil(block / width)]
    return widths[0] if len(widths) == 1 else None
