"""The errors that Stalltree raises on purpose. Each holds one message for a person."""

from collections.abc import Iterable

# A message lists up to this many names in full.
_FEW = 60


class StalltreeError(Exception):
    """Something went wrong that is not the input's fault, such as an absent server."""


class InputError(StalltreeError):
    """A file, a fact, a rule or an argument cannot be used."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Returns a hint to append to a message, or nothing if no known name is close."""
    from difflib import get_close_matches

    close = get_close_matches(name[:100], sorted(known), n=1)
    return f" (did you mean '{close[0]}'?)" if close else ""


def names_that_fit(name: str, known: Iterable[str], full_list: str = "docs/reference/") -> str:
    """Returns a hint to append to a message: all the known names, or of many the closest and where the rest are."""
    from difflib import get_close_matches

    names = sorted(set(known))
    if len(names) <= _FEW:
        return f"{did_you_mean(name, names)}; the choices are {', '.join(names) or 'none'}"
    closest = get_close_matches(name[:100], names, n=5, cutoff=0)
    return f"{did_you_mean(name, closest)}; the closest are {', '.join(closest)}, and {full_list} lists the rest"
