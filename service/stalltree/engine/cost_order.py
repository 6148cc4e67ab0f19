"""The order of the diagnoses in an answer. A client needs it too, and must not load the engine for it."""

from stalltree.v1 import Diagnosis


def cost_order(diagnosis: Diagnosis) -> tuple[bool, float]:
    """Returns a sort key that puts runs first, and then the costliest subjects."""
    return not diagnosis.run, -diagnosis.time_ns
