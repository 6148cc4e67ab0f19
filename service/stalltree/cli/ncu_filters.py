"""Writes the filters that tell ncu which launches to profile.

A kernel filter is a Boost regular expression on the whole demangled name, since some collectives are known only by
their namespace.
"""

import re
import warnings
from collections.abc import Iterable, Mapping

from stalltree.errors import InputError
from stalltree.kernel_names import PAST_RETURN_TYPE, UP_TO_A_WORD, ncu_pattern

Table = Mapping[str, float | str]

_REGEX = "regex:"
_NEVER = r"\b\B"
_NVTX_OPERATOR = re.compile(r"[@,\[\]/*+]")

# Python also rejects syntax that only Boost has. These errors are errors in both.
_MALFORMED = ("missing )", "unbalanced", "unterminated", "nothing to repeat", "bad character range", "bad escape (end")


def check_selection(flag: str, value: str | None) -> None:
    """Refuses an empty value, as an unset shell variable leaves it, and a malformed regular expression."""
    if value is None:
        return
    if not (pattern := value.removeprefix(_REGEX)).strip():
        raise InputError(f"{flag} is empty: give a name, or leave the flag out")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern if value.startswith(_REGEX) else "")
    except (re.error, OverflowError) as error:
        if str(error).startswith(_MALFORMED):
            raise InputError(f"{flag} {value} is not a valid regular expression: {error}") from error


def collectives_in(tables: Mapping[str, Table]) -> str:
    """Returns a pattern, from the start of a name, for the kernels that a trace would count as communication."""
    # Keys with a bracket or a hyphen name TPU ops, which ncu never sees.
    parts = [key for key in _keys_of(tables["work.classes"], "communication") if not re.search(r"[\[-]", key)]
    named = "|".join(re.escape(part).replace(r"\^", r"\b") for part in parts) or _NEVER
    local, collective = (_with_words(_keys_of(tables["collectives.words"], kind)) for kind in ("local", "collective"))
    return f".*(?i:{named})|{PAST_RETURN_TYPE}(?!{local})(?:{collective})"


def _keys_of(table: Table, meaning: str) -> list[str]:
    return [key for key, value in table.items() if value == meaning]


def _with_words(keys: list[str]) -> str:
    """Returns a pattern for a function whose name has the words of one of these keys of `collectives.words`."""

    def any_of(chosen: Iterable[str]) -> str:
        return "|".join(re.escape(key.strip("^_")).replace("_", "_*") for key in chosen) or _NEVER

    leading = any_of(key for key in keys if key.startswith("^"))
    anywhere = any_of(key for key in keys if not key.startswith("^"))
    return f"(?i:{leading})|{UP_TO_A_WORD}(?i:{anywhere})"


def kernel_filter(kernel: str | None, collectives: str) -> str:
    """Returns the value of --kernel-name that selects what `--kernel` names, and never one of these collectives."""
    selection = ncu_pattern(kernel.removeprefix(_REGEX), is_regex=kernel.startswith(_REGEX)) if kernel else ""
    if not collectives:
        return f"{_REGEX}^{selection}"
    if kernel and not kernel.startswith(_REGEX) and re.match(collectives, kernel):
        raise InputError(
            f"--kernel {kernel} names a collective, and ncu hangs when it replays a collective on one rank alone. "
            "Time collectives in a trace, or replay the ranks together with --ncu-arg=--communicator=shmem. "
            "If the kernel is no collective, select it with --ncu-arg=--kernel-name=NAME"
        )
    return f"{_REGEX}^(?!{collectives}){selection}"


def nvtx_filter(name: str) -> str:
    """Returns the value of --nvtx-include for a range's name. ncu knows a push/pop range by the slash at its end."""
    name = name.removesuffix("/")
    return f"{name}/" if name.startswith(_REGEX) else _NVTX_OPERATOR.sub(r"\\\g<0>", name) + "/"
