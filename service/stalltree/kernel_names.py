"""Parses the demangled C++ names of kernels, and writes the patterns that match parts of those names.

Every command imports this module, so the patterns are plain strings, which `re` compiles on first use.
"""

import re
from collections.abc import Iterable

_ANONYMOUS_NAMESPACE = r"<?unnamed>::|\(anonymous namespace\)::"
_RETURN_TYPE = r"^(void|std::enable_if<.*?>::type) "
_ARGUMENTS = r"(?s)[<(].*"
# What demanglers write differently: casts, lambdas, unnamed scopes, and the suffixes of literals.
_DEMANGLER_SPELLING = r"\((?:unsigned )?\w+(?:::\w+)*\)(?=-?\d)|instance \d+|lambda|unnamed|operator|(?<=\d)u?l*\b"
_BOOLEANS = {"false": "0", "true": "1"}

# Parts of Boost patterns for a name as ncu matches it, unsimplified: `void ns::f<(unsigned int)128, (bool)1>(T1 *)`.
PAST_RETURN_TYPE = r"(?:void |[\w:]+<.*?>::type )?+"
UP_TO_A_WORD = r"(?:[^<(]|<unnamed>)*(?:(?<![A-Za-z\d])|(?<=[a-z])(?=[A-Z]))"
_UP_TO_FUNCTION = rf"{PAST_RETURN_TYPE}(?:[^ :<(]+::|<unnamed>::)*+[^<(\[]*?"
_FUNCTION_ENDS = {"^": "(?<![^ :])", "$": r"(?=[<(\[]|$)"}
_NAMESPACES = r"(?:(?:\w+|<unnamed>)::)*"
_CAST = r"(?:\([^()]*\))?"

# In a pattern, the marks of a full name as opposed to a bare function name: namespaces, templates and parameters.
_WHOLE_NAME = r"::|<|\\\("
_ESCAPE_CLASS_OR_ANCHOR = r"\\.|\[(?:\\.|[^\]])+\]|[$^]"
# ncu and the traces spell lambdas and a template's parameters differently, so a name is matched only up to there.
_UNMATCHABLE = r"[{\[]lambda|(?<=>)\s*\((?!anonymous namespace\))"
_TOKEN = rf"(?P<anonymous>\(anonymous namespace\)|<?\bunnamed>)|{_CAST}(?P<number>-?\d+)[ulUL]*\b|\w+|::|\S"


def without_arguments(name: str) -> str:
    """Returns the text before the template arguments and the parameters: "void a::f" for "void a::f<8>(int)"."""
    return re.sub(_ARGUMENTS, "", name.replace("(anonymous namespace)", ""))


def stem(name: str) -> str:
    """Returns the function with its namespaces: "a::f" for "void a::f<8>(int)"."""
    words = re.sub(_ARGUMENTS, "", re.sub(_RETURN_TYPE, "", re.sub(_ANONYMOUS_NAMESPACE, "", name))).split()
    return words[-1] if words else ""


def function_name(name: str) -> str:
    """Returns the function without its namespaces, which profilers print differently: "f" for "void a::f<8>(int)"."""
    return stem(name).rpartition("::")[2]


def without_parameters(name: str) -> str:
    return match[1] if (match := re.match(r"([^(]*[\w>])\([^()]*\)$", name)) else name


def template_words(name: str) -> set[str]:
    """Returns the words of the template arguments, spelt alike whichever demangler wrote the name."""
    text = re.sub(_DEMANGLER_SPELLING, "", name.partition(function_name(name) or " ")[2])
    depth, end = 0, 0
    for end, character in enumerate(text):  # noqa: B007
        depth += (character == "<") - (character == ">")
        if not depth:
            break
    return {_BOOLEANS.get(word, word) for word in re.findall(r"\w+", text[:end])}


def snake_case(name: str) -> str:
    """Returns the name's words joined by underscores: "all_reduce_3" for "AllReduce.3"."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name).lower()


def is_mangled(name: str) -> bool:
    return bool(re.match(r"_Z[\dLNT]", name))


def stem_matches(name: str, patterns: Iterable[str]) -> bool:
    return any(re.search(pattern, stem(name).lower()) for pattern in patterns)


def filter_pattern(name: str, avoiding: Iterable[str]) -> str:
    """Returns a regular expression for the kernel's function, or "" if the pattern would match a name to avoid.

    The pattern goes into a shell command, so a long or odd function name is cut to its first plain word and ".*".
    """
    function = function_name(name.partition(" [")[0])  # A TPU's op has its category in brackets.
    if not (start := re.match(r"[A-Za-z_]\w{0,47}", function, re.ASCII)):
        return ""
    pattern = function if start[0] == function else f"{start[0]}.*"
    return "" if any(re.search(rf"\b{pattern}\b", other) for other in avoiding) else pattern


def ncu_pattern(text: str, *, is_regex: bool) -> str:
    """Returns a pattern, from the start of a name, that finds the text. A plain word must be in the function."""
    pattern = text if is_regex else re.escape(text)
    if re.search(_WHOLE_NAME, pattern):
        return f".*(?:{pattern})" if is_regex else f".*{_in_any_spelling(text)}"
    anchored = re.sub(_ESCAPE_CLASS_OR_ANCHOR, lambda match: _FUNCTION_ENDS.get(match[0], match[0]), pattern)
    return f"{_UP_TO_FUNCTION}(?:{anchored})"


def _in_any_spelling(name: str) -> str:
    """Returns a pattern for a name that was copied from ncu's output, which drops casts and namespaces, or a trace."""
    parts, previous = [], ""
    for token in re.finditer(_TOKEN, re.split(_UNMATCHABLE, name)[0]):
        text = token[0]
        if text == "const":
            continue
        if number := token["number"]:
            parts.append(rf"{_CAST}{number}\b")
        elif token["anonymous"]:
            parts.append(f"{_NAMESPACES}<unnamed>")
        elif text in _BOOLEANS:
            parts.append(rf"\(bool\){_BOOLEANS[text]}")
        elif text.isidentifier() and previous in ("<", ",", "(", "::", "void"):
            parts.append(f"(?:const |void )?{_NAMESPACES}{text}")
        else:
            parts.append(re.escape(text))
        previous = text
    return " ?".join(parts)
