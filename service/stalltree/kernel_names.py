"""Takes apart the names of kernels, as C++ compilers write them."""

import re

_ANONYMOUS = re.compile(r"<?unnamed>::|\(anonymous namespace\)::")
_RETURN_TYPE = re.compile(r"^(void|std::enable_if<.*?>::type) ")
_PARAMETERS = re.compile(r"([^(]*[\w>])\([^()]*\)$")
_MANGLED = re.compile(r"_Z[\dLNT]")


def stem(name: str) -> str:
    """Returns a function's name without its return type, template arguments and parameters."""
    words = re.split(r"[<(]", _RETURN_TYPE.sub("", _ANONYMOUS.sub("", name)))[0].split()
    return words[-1] if words else ""


def function_name(name: str) -> str:
    """Returns the stem without its namespaces, which profilers print differently."""
    return stem(name).rpartition("::")[2]


def without_parameters(name: str) -> str:
    return match[1] if (match := _PARAMETERS.match(name)) else name


def is_mangled(name: str) -> bool:
    return bool(_MANGLED.match(name))
