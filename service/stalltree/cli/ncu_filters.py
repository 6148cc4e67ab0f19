"""Writes the filters that tell ncu which launches to profile.

A kernel filter is a Boost regular expression on the whole demangled name, since some collectives are known only by
their namespace. ncu matches that name before it simplifies it: `void ns::f<(unsigned int)128, (bool)1>(T1 *)`.
"""

import re
import warnings
from collections.abc import Iterable, Mapping

from stalltree.errors import InputError

Table = Mapping[str, float | str]

_REGEX = "regex:"
_NEVER = r"\b\B"
_WORD_START = r"(?:(?<![A-Za-z\d])|(?<=[a-z])(?=[A-Z]))"
# Marks of a full name, as opposed to a bare function name: namespaces, template arguments and parameters.
_WHOLE_NAME = re.compile(r"::|<|\\\(")
_NAMESPACE = r"(?:\w+|<unnamed>)::"
_RETURN_TYPE = r"(?:void |[\w:]+<.*?>::type )?+"
_UP_TO_FUNCTION = rf"{_RETURN_TYPE}(?:[^ :<(]+::|<unnamed>::)*+[^<(\[]*?"
_FUNCTION_ENDS = {"^": "(?<![^ :])", "$": r"(?=[<(\[]|$)"}
_ESCAPE_CLASS_OR_ANCHOR = re.compile(r"\\.|\[(?:\\.|[^\]])+\]|[$^]")

_CAST = r"\([^()]*\)"
_ANONYMOUS = re.compile(r"\(anonymous namespace\)|<?\bunnamed>")
# ncu and the traces spell lambdas and a template's parameters differently, so a name is matched only up to there.
_UNMATCHABLE = re.compile(r"[{\[]lambda|(?<=>)\s*\((?!anonymous namespace\))")
_TOKEN = re.compile(rf"{_ANONYMOUS.pattern}|(?:{_CAST})?(?P<number>-?\d+)[ulUL]*\b|\w+|::|\S")
_SPELLINGS = {"true": r"\(bool\)1", "false": r"\(bool\)0"}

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
    return f".*(?i:{named})|{_RETURN_TYPE}(?!{local})(?:{collective})"


def _keys_of(table: Table, meaning: str) -> list[str]:
    return [key for key, value in table.items() if value == meaning]


def _with_words(keys: list[str]) -> str:
    """Returns a pattern for a function whose name has the words of one of these keys of `collectives.words`."""

    def any_of(chosen: Iterable[str]) -> str:
        return "|".join(re.escape(key.strip("^_")).replace("_", "_*") for key in chosen) or _NEVER

    leading = any_of(key for key in keys if key.startswith("^"))
    anywhere = any_of(key for key in keys if not key.startswith("^"))
    return f"(?i:{leading})|(?:[^<(]|<unnamed>)*{_WORD_START}(?i:{anywhere})"


def kernel_filter(kernel: str | None, collectives: str) -> str:
    """Returns the value of --kernel-name that selects what `--kernel` names, and never one of these collectives."""
    if not collectives:
        return f"{_REGEX}^{_selection(kernel)}"
    if kernel and not kernel.startswith(_REGEX) and re.match(collectives, kernel):
        raise InputError(
            f"--kernel {kernel} names a collective, and ncu hangs when it replays a collective on one rank alone. "
            "Time collectives in a trace, or replay the ranks together with --ncu-arg=--communicator=shmem. "
            "If the kernel is no collective, select it with --ncu-arg=--kernel-name=NAME"
        )
    return f"{_REGEX}^(?!{collectives}){_selection(kernel)}"


def nvtx_filter(name: str) -> str:
    """Returns the value of --nvtx-include for a range's name. ncu knows a push/pop range by the slash at its end."""
    name = name.removesuffix("/")
    return f"{name}/" if name.startswith(_REGEX) else _NVTX_OPERATOR.sub(r"\\\g<0>", name) + "/"


def _selection(kernel: str | None) -> str:
    """Returns a pattern that matches from the start of the demangled name."""
    if not kernel:
        return ""
    is_regex = kernel.startswith(_REGEX)
    pattern = kernel.removeprefix(_REGEX) if is_regex else re.escape(kernel)
    if _WHOLE_NAME.search(pattern):
        return f".*(?:{pattern})" if is_regex else f".*{_in_any_spelling(kernel)}"
    anchored = _ESCAPE_CLASS_OR_ANCHOR.sub(lambda match: _FUNCTION_ENDS.get(match[0], match[0]), pattern)
    return f"{_UP_TO_FUNCTION}(?:{anchored})"


def _in_any_spelling(name: str) -> str:
    """Returns a pattern for a name that was copied from ncu's output, which drops casts and namespaces, or a trace."""
    parts, previous = [], ""
    for token in _TOKEN.finditer(_UNMATCHABLE.split(name)[0]):
        text = token[0]
        if text == "const":
            continue
        if number := token["number"]:
            parts.append(rf"(?:{_CAST})?{number}\b")
        elif _ANONYMOUS.fullmatch(text):
            parts.append(f"(?:{_NAMESPACE})*<unnamed>")
        elif text.isidentifier() and text not in _SPELLINGS and previous in ("<", ",", "(", "::", "void"):
            parts.append(f"(?:const |void )?(?:{_NAMESPACE})*{text}")
        else:
            parts.append(_SPELLINGS.get(text, re.escape(text)))
        previous = text
    return " ?".join(parts)
