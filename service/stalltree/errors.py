"""The errors that Stalltree raises on purpose. Each holds one message for a person."""

from collections.abc import Iterable


class StalltreeError(Exception):
    """Something went wrong that is not the input's fault, such as an absent server."""


class InputError(StalltreeError):
    """A file, a fact, a rule or an argument cannot be used."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Returns a hint to append to a message, or nothing if no known name is close."""
    from difflib import get_close_matches

    close = get_close_matches(name[:100], sorted(known), n=1)
    return f" (did you mean '{close[0]}'?)" if close else ""
