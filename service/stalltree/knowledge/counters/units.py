"""Converts units as profilers print them to base units."""

from functools import lru_cache

_PREFIXES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "ki": 2.0**10, "mi": 2.0**20, "gi": 2.0**30}
_SECONDS = {"n": 1e-9, "u": 1e-6, "\u00b5": 1e-6, "\u03bc": 1e-6, "m": 1e-3, "": 1.0}
_WORDS = (
    {prefix + word: (size, "bytes") for prefix, size in _PREFIXES.items() for word in ("byte", "bytes", "b")}
    | {prefix + "hz": (size, "/s") for prefix, size in _PREFIXES.items()}
    | {prefix + word: (size, "s") for prefix, size in _SECONDS.items() for word in ("s", "second", "seconds")}
    | {"%": (0.01, "fraction"), "percent": (0.01, "fraction"), "fraction": (1.0, "fraction")}
)
# What a fact of each unit can be read from, and the factor from there to the fact's own unit.
_ACCEPTED = {
    "ns": {"s": 1e9},
    "bytes": {"bytes": 1.0},
    "bytes/s": {"bytes/s": 1.0},
    "hz": {"/s": 1.0},
    "fraction": {"fraction": 1.0},
}
# Counts are labelled with all sorts of nouns, and some wrongly as bytes.
_ACCEPTED_BY_COUNTS = {"": 1.0, "bytes": 1.0, "fraction": 1.0}


@lru_cache(maxsize=1024)
def factor(printed: str, unit: str) -> float | None:
    """Returns what to multiply by to get from the printed unit to the base unit, or None if they do not fit."""
    top, _, bottom = printed.strip().lower().partition("/")
    if not top:
        return 1.0
    size, dimension = _WORDS.get(top, (1.0, ""))
    per, per_dimension = _WORDS.get(bottom, (1.0, ""))
    if per_dimension == "s":
        dimension += "/s"
    scale = _ACCEPTED.get(unit, _ACCEPTED_BY_COUNTS).get(dimension)
    return None if scale is None else size * scale / per
