"""Tells a misspelt key from a key of the user's own, in files that may hold both."""

import re
from functools import lru_cache

# Words that people add to a key without changing what it means, as in `batch_size` and `num_heads`.
_FILLER = re.compile(r"^(?:number_?of|num|n(?=_))|(?:size|dim|count|bytes|[mg]?hz|[gt]bp?s)$")
_SEPARATORS = re.compile(r"[-_. ]")
# A shorter word with another first letter is another word: `block` is no `clock`.
_SHORT = 7
# A longer word is still recognised with two mistakes in it.
_LONG = 8


@lru_cache(maxsize=1024)
def near_miss(key: str, known: frozenset[str], given: frozenset[str] = frozenset()) -> str:
    """Returns the known key that `key` is a misspelling of, or nothing if `key` is the user's own.

    `given` holds the known keys of the same record. If `batch` is given, `batch_size` is the user's own key.
    """
    from difflib import get_close_matches

    word, core = _bare(key), _without_filler(key)
    typos = {name for name in known if _is_typo(word, _bare(name))}
    close = typos | {name for name in known - given if _equal_but_for_plural(core, _without_filler(name))}
    return "".join(get_close_matches(key.lower(), sorted(close), n=1, cutoff=0)) if close else ""


@lru_cache(maxsize=1024)
def _bare(key: str) -> str:
    return _SEPARATORS.sub("", key[:100].lower())


@lru_cache(maxsize=1024)
def _without_filler(key: str) -> str:
    return _bare(_FILLER.sub("", _SEPARATORS.sub("_", key[:100].lower())))


def _equal_but_for_plural(word: str, other: str) -> bool:
    short, long = sorted((word, other), key=len)
    return bool(short) and long in (short, f"{short}s", f"{short}es", f"{short.removesuffix('y')}ies")


def _is_typo(word: str, known: str) -> bool:
    # Another number makes another key, as in `l3` and `f6`.
    if sorted(filter(str.isdigit, word)) != sorted(filter(str.isdigit, known)):
        return False
    if word[:1] != known[:1]:
        return (len(known) >= _SHORT or sorted(word) == sorted(known)) and _within(1, word, known)
    # A type that is spelt out, as `int8` for `i8`.
    if (short := re.fullmatch(r"([a-z]{1,2})(\d+)", known)) and re.fullmatch(f"{short[1]}[a-z]+{short[2]}", word):
        return True
    return _within(2 if len(known) > _LONG and len(word) != len(known) else 1, word, known)


def _within(edits: int, word: str, other: str) -> bool:
    """Tells whether the words differ by at most `edits` letters that are added, dropped, changed or swapped."""
    if word == other or not edits or abs(len(word) - len(other)) > edits:
        return word == other
    while word[:1] == other[:1]:
        word, other = word[1:], other[1:]
    rests = [(word[1:], other), (word, other[1:]), (word[1:], other[1:])]
    if word[:2] == other[:2][::-1]:
        rests.append((word[2:], other[2:]))
    return any(_within(edits - 1, *rest) for rest in rests)
