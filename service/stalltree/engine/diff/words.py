"""Says how a time changed."""

from stalltree.figures import MEASURED, figure, plural, with_basis

# Times and conditions closer than this count as unchanged.
NOISE = 0.03


def span(before_ns: float, after_ns: float, basis: str, per: str = "") -> str:
    """Returns words such as "2 ms to 3 ms a step". Times that were not measured say so."""
    return with_basis(f"{figure(before_ns, 'ns')} to {figure(after_ns, 'ns')}{per and f' a {per}'}", basis)


def launches(before: int, after: int) -> str:
    return f"{plural(before, 'launch', 'launches')} became {after:,}"


def is_unchanged(before_ns: float, after_ns: float) -> bool:
    return abs(before_ns - after_ns) < NOISE * after_ns


def change(before_ns: float, after_ns: float, basis: str, per: str = "") -> str:
    times = span(before_ns, after_ns, MEASURED, per) + ("" if basis == MEASURED else f", {basis}")
    if is_unchanged(before_ns, after_ns):
        return f"Unchanged ({times})"
    if after_ns < before_ns:
        return f"{before_ns / after_ns:.2f} times as fast ({times})"
    return f"{after_ns / before_ns:.2f} times as slow ({times})"
