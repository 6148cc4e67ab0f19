"""The thresholds of a diff and its gate. rules/common/gate.yaml gives each value, with its reason."""

from stalltree.engine.analysis import Analysis


class Tolerances:
    """`tolerances["gate.sigmas"]` is the threshold of that name, for the kind of one subject."""

    def __init__(self, analysis: Analysis, fail_above: float | None) -> None:
        self._analysis = analysis
        # The factor by which a time may grow.
        self.allowed = 1 + (self["diff.noise"] if fail_above is None else fail_above / 100)

    def __getitem__(self, name: str) -> float:
        return self._analysis.threshold(name)

    def is_unchanged(self, before_ns: float, after_ns: float) -> bool:
        return abs(before_ns - after_ns) < self["diff.noise"] * after_ns
