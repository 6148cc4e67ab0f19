"""Makes subjects of attention and matmul ops. A size of None is dynamic, and makes the FLOPs and bytes unknown."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from stalltree.figures import listed
from stalltree.knowledge.counters.catalogue import Catalogue
from stalltree.readers.workload import KIND
from stalltree.v1 import Subject

Size = float | None


class Operand(NamedTuple):
    """Describes a tensor that an op reads or writes."""

    sides: tuple[Size, ...]
    dtype: str


def product(sizes: Iterable[Size]) -> Size:
    result = 1.0
    for size in sizes:
        if size is None:
            return None
        result *= size
    return result


def attention(
    sizes: Mapping[str, Size], tensors: list[Operand], catalogue: Catalogue, *, causal: bool | None
) -> Subject:
    """Returns the subject of an attention op. `tensors` are all that is read or written, the query first."""
    queries, keys, depth, width = (sizes[name] for name in ("queries", "keys", "head_dim", "value_dim"))
    scores = product((queries, keys))
    if causal and queries and keys:
        # The causal mask hides the scores above the diagonal.
        scores = queries * keys - (min(queries, keys) * (2 * keys - min(queries, keys) - 1)) / 2
    per_score = None if depth is None or width is None else 2 * (depth + width)
    name = f"attention {_shown(sizes, 'batch', 'heads', 'queries', 'keys')} d{_shown(sizes, 'head_dim')}"
    if causal:
        name += " causal"
    subject = _subject("attention", name, tensors[0].dtype, sizes, tensors, catalogue)
    _set(subject, flops=product((sizes["batch"], sizes["heads"], scores, per_score)), causal=causal)
    return subject


def matmul(sizes: Mapping[str, Size], tensors: list[Operand], catalogue: Catalogue) -> Subject:
    """Returns the subject of a matmul of the first two tensors. The wider of their two types sets the peak."""
    widths = catalogue.tables["element_bytes"]
    wider = max(tensors[:2], key=lambda factor: float(widths.get(family_of(factor.dtype, catalogue), 0)))
    sides = ("m", "n", "k") if sizes["batch"] == 1 else ("batch", "m", "n", "k")
    subject = _subject("matmul", f"matmul {_shown(sizes, *sides)}", wider.dtype, sizes, tensors, catalogue)
    _set(subject, flops=product((2, *sizes.values())))
    return subject


def family_of(dtype: str, catalogue: Catalogue) -> str:
    """Returns the name under which chips state their peak for a type, such as f8 for f8E4M3FN."""
    return str(catalogue.lookup("dtypes", f" {dtype}") or dtype)


def bytes_of(tensor: Operand, catalogue: Catalogue) -> Size:
    width = catalogue.tables["element_bytes"].get(family_of(tensor.dtype, catalogue))
    return None if width is None else product((*tensor.sides, float(width)))


def _shown(sizes: Mapping[str, Size], *names: str) -> str:
    return "x".join("?" if sizes[name] is None else f"{sizes[name]:.0f}" for name in names)


def _set(subject: Subject, **facts: Size) -> None:
    subject.metrics.update({name: float(value) for name, value in facts.items() if value is not None})


def _subject(
    op: str, name: str, dtype: str, sizes: Mapping[str, Size], tensors: list[Operand], catalogue: Catalogue
) -> Subject:
    labels = {"op": op, "dtype": family_of(dtype, catalogue)}
    subject = Subject(kind=KIND, name=f"{name} {dtype}", count=1, labels=labels)
    families = dict.fromkeys(family_of(tensor.dtype, catalogue) for tensor in tensors)
    if unknown := [family for family in families if family not in catalogue.tables["element_bytes"]]:
        message = f"Bytes are not counted, for the data type {listed(unknown)}."
        subject.notices.add(code="missing_facts", message=message)
    parts = [bytes_of(tensor, catalogue) for tensor in tensors]
    _set(subject, bytes=None if None in parts else sum(filter(None, parts)))
    if dynamic := listed([side for side, size in sizes.items() if size is None]):
        subject.notices.add(code="missing_facts", message=f"Dynamic, so unknown: {dynamic}. Give the real sizes.")
    _set(subject, **sizes)
    return subject
