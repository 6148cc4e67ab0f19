"""The thresholds of a diff and its gate. rules/common/gate.yaml gives each value, with its reason."""

from typing import NamedTuple

from stalltree.engine.analysis import Analysis


class Tolerances(NamedTuple):
    allowed: float  # The factor by which a time may grow.
    # The thresholds `diff.*`
    noise: float
    notable_share: float
    least_branch: float
    clock_share: float
    alike: float
    # The thresholds `gate.*`
    least_share: float
    same_work: float
    replacing: float
    replacing_all: float
    absorbing: float
    majority: float
    loop_launches: float
    sigmas: float
    most_samples: float
    lone_sample: float
    usual_deviations: float
    stray_share: float
    left_out_noise: float

    def is_unchanged(self, before_ns: float, after_ns: float) -> bool:
        return abs(before_ns - after_ns) < self.noise * after_ns


_FIRST_OF_GATE = Tolerances._fields.index("least_share")


def tolerances_of(analysis: Analysis, fail_above: float | None) -> Tolerances:
    """Returns the tolerances of a subject's kind. Without `fail_above`, a time may grow by the noise."""
    noise, *of_diff = (analysis.threshold(f"diff.{name}") for name in Tolerances._fields[1:_FIRST_OF_GATE])
    of_gate = (analysis.threshold(f"gate.{name}") for name in Tolerances._fields[_FIRST_OF_GATE:])
    return Tolerances(1 + (noise if fail_above is None else fail_above / 100), noise, *of_diff, *of_gate)
