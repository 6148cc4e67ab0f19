"""Counts the work of one op from its tensors and attributes."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.v1 import Subject

_SIDE = re.compile(r"\s*([0-9]{1,12})(?:[.,]0+)?(?:\[([0-9]{1,12})\])?\s*")
_PLACE = re.compile(r"^DEV_\d+_")


class PaddedTensor(NamedTuple):
    """Holds a tensor's shape as the user sees it, and as it is padded to whole tiles."""

    padded: tuple[int, ...]  # W, Z, Y, X
    logical: tuple[int, ...]
    dtype: str
    memory: str

    @property
    def size(self) -> int:
        return math.prod(self.padded)

    def __str__(self) -> str:
        sides = self.logical[next((place for place in (0, 1) if self.logical[place] != 1), 2) :]
        return "x".join(map(str, sides))


def tensors_of(settings: Mapping[str, str]) -> dict[str, PaddedTensor]:
    """Returns the op's tensors by name, such as input_0."""
    tensors = {}
    for prefix in dict.fromkeys(match[0] for name in settings if (match := re.match(r"(IN|OUT)PUT_\d+", name))):
        cells = (
            settings.get(f"{prefix}_{axis}_PAD[LOGICAL]") or settings.get(f"{prefix}_{axis}", "") for axis in "WZYX"
        )
        if len(sides := [match for cell in cells if (match := _SIDE.fullmatch(cell))]) == 4:
            tensors[prefix.lower()] = PaddedTensor(
                tuple(int(side[1]) for side in sides),
                tuple(int(side[2] or side[1]) for side in sides),
                settings.get(f"{prefix}_DATATYPE", "").strip().upper(),
                _PLACE.sub("", settings.get(f"{prefix}_MEMORY", "").strip().upper()),
            )
    return tensors


def attribute(attributes: str, name: str) -> float | None:
    """Returns a whole number or truth value from the attribute text, at any depth."""
    match = re.search(rf"\b{name}(?:': '|=)([0-9]{{1,12}}|true|false)\b", attributes.lower())
    return float({"true": 1, "false": 0}.get(match[1], match[1])) if match else None


def count_bytes(subject: Subject, tensors: Mapping[str, PaddedTensor], code: str, catalogue: Catalogue) -> None:
    """Counts each tensor once. An op that touches only a part of its tensors is bounded by one that it moves whole."""
    bound, widths = catalogue.lookup("bounded_by", code), catalogue.tables["element_bytes"]
    if not tensors or (bound and bound not in tensors):
        return
    if unknown := sorted({t.dtype or "none given" for t in tensors.values() if t.dtype.lower() not in widths}):
        subject.notices.add(
            code="missing_facts", message=f"Bytes not counted, for the data type: {', '.join(unknown)}."
        )
        return
    most = tensors[str(bound)].size if bound else math.inf
    sizes = {name: min(t.size, most) * float(widths[t.dtype.lower()]) for name, t in tensors.items()}
    subject.metrics["bytes.read"] = sum(size for name, size in sizes.items() if name.startswith("in"))
    subject.metrics["bytes.written"] = sum(size for name, size in sizes.items() if name.startswith("out"))
    if all(tensor.memory for tensor in tensors.values()):
        in_dram = {name: size for name, size in sizes.items() if "DRAM" in tensors[name].memory}
        subject.metrics["dram.bytes"] = sum(in_dram.values())
        subject.metrics["dram.second_input"] = in_dram.get("input_1", 0.0)


def count_flops(role: str, tensors: Mapping[str, PaddedTensor], attributes: str) -> float | None:
    """Counts on padded shapes, which are what the matrix engine runs."""
    if not {"input_0", "input_1", "output_0"} <= tensors.keys():
        return None
    first, second, output = (tensors[name].padded for name in ("input_0", "input_1", "output_0"))
    depth = first[2 if attribute(attributes, "transpose_a") else 3]
    if role == "matmul":
        return 2.0 * math.prod(output) * depth
    if role == "sparse_matmul" and (active := attribute(attributes, "nnz")):
        return 2.0 * output[2] * output[3] * depth * active
    if role == "conv" and (window := re.search(r"window_hw=\((\d{1,6})[;,] ?(\d{1,6})\)", attributes)):
        return 2.0 * math.prod(output[:3]) * first[3] * int(window[1]) * int(window[2]) * second[3]
    if role == "attention":
        keys = attribute(attributes, "logical_n") or second[2]
        return math.prod(first[:3]) * keys * (first[3] + output[3]) * (1 if attribute(attributes, "is_causal") else 2)
    return None
