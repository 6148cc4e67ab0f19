"""Parses the demangled C++ names of kernels.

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
