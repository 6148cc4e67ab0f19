"""Tells whether a kernel's counters were collected on the chip that a trace ran on."""

import re

from stalltree.knowledge.chips.chip import Chip
from stalltree.knowledge.language.scope import Values
from stalltree.readers import RUN_KIND
from stalltree.readers.context import ReadContext
from stalltree.v1 import Hardware, Subject


def other_chip(run: Subject, kernel: Subject, context: ReadContext) -> tuple[str, str] | None:
    """Returns the names of the trace's chip and of the kernel's, if the two are known to differ."""
    tables, family = context.catalogue(RUN_KIND).tables, kernel.kind.partition(".")[0]
    platform, maker = (str(tables[table].get(family, "")) for table in ("families.platforms", "families.chips"))
    traced, reported = run.labels.get("device", ""), kernel.labels.get("device", "")
    traced_platform = run.labels.get("platform", "")
    if platform and traced_platform not in ("", platform):
        return traced or f"a {traced_platform} device", reported or _title(kernel, context) or maker
    shorter, longer = sorted((_model_words(traced, context), _model_words(reported, context)), key=len)
    if shorter:
        is_variant = any(tables["devices.words"].get(word) == "variant" for word in longer[len(shorter) :])
        return (traced, reported) if is_variant or longer[: len(shorter)] != shorter else None
    if traced and _is_another_chip(traced, kernel, context):
        return traced, _title(kernel, context)
    return None


def _model_words(name: str, context: ReadContext) -> list[str]:
    roles = context.catalogue(RUN_KIND).tables["devices.words"]
    return [word for word in re.findall(r"[a-z0-9]+", name.lower()) if roles.get(word) != "brand"]


def _is_another_chip(traced: str, kernel: Subject, context: ReadContext) -> bool:
    """Compares by the hardware files, where a report gives only an architecture or its figures."""
    if generation := kernel.labels.get("replayed_on"):
        # XLA calls the TPU v5e "TPU v5 Lite", the v5p "TPU v5" and the v7x "TPU7x".
        named = re.search(r"(\d+[a-z]?)( lite)?", traced.lower())
        own = f"v{named[1]}{'e' if named[2] else ''}" if named else generation
        is_assumed = any(notice.code == "assumed" for notice in kernel.notices)
        return own[:2] != generation[:2] if is_assumed else not generation.startswith(own)
    reported = _chip_of(kernel, context)
    names = [traced, *(word.upper() for word in _model_words(traced, context))]
    chips = (_identified(kernel.kind, {"device": name, "model": name}, context) for name in names)
    own_chip = max(filter(None, chips), key=lambda chip: chip.depth, default=None)
    if own_chip and "/" in traced:  # One name for two cards, as in "AMD Instinct MI250X/MI250".
        own_chip = own_chip.base
    return bool(own_chip and reported and not own_chip.is_kin(reported))


def _title(kernel: Subject, context: ReadContext) -> str:
    if generation := kernel.labels.get("replayed_on"):
        return f"TPU {generation}"
    return chip.title if (chip := _chip_of(kernel, context)) else ""


def _chip_of(kernel: Subject, context: ReadContext) -> Chip | None:
    return _identified(kernel.kind, {**kernel.metrics, **kernel.labels}, context)


def _identified(kind: str, facts: Values, context: ReadContext) -> Chip | None:
    """Returns the chip that the facts prove, or else the architecture of the chip that they suggest."""
    chip, assumption = context.choose_chip(kind, facts, Hardware())
    if not chip or assumption == context.choose_chip(kind, {}, Hardware())[1]:
        return None
    return chip.base if assumption else chip
