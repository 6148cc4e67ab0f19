"""Counts the sequences of ops that the rule files describe, each in a table named `sequence.*`."""

from collections.abc import Iterator, Mapping, Sequence

from stalltree.knowledge.counters.catalogue import Catalogue

_Pattern = Mapping[str, float | str]


def count_sequences(catalogue: Catalogue, roles: Sequence[str], durations: Sequence[float]) -> dict[str, float]:
    """Returns the facts that the patterns ask for. `roles` and `durations` are those of the run's ops, in order."""
    facts: dict[str, float] = {}
    for name, pattern in catalogue.tables.items():
        if not name.startswith("sequence."):
            continue
        matches = list(_matches(pattern, roles))
        spanned = sorted({place for first, _, last in matches for place in range(first, last + 1)})
        totals: dict[str, float] = {
            "count": len(matches),
            "time_of_op": sum(durations[op] for _, op, _ in matches),
            "time_of_sequence": sum(durations[place] for place in spanned),
        }
        facts |= {str(pattern[key]): total for key, total in totals.items() if key in pattern}
    return facts


def _matches(pattern: _Pattern, roles: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Yields the places of each sequence's first op, matched op and last op."""
    within = pattern.get("within")
    reach = int(within) if isinstance(within, float) else 1
    wanted = pattern.get("op")
    for place, role in enumerate(roles):
        if role != wanted:
            continue
        first: int | None = place
        last: int | None = place
        if "preceded_by" in pattern:
            earlier = reversed(range(max(0, place - reach), place))
            first = next((other for other in earlier if roles[other] == pattern["preceded_by"]), None)
        if "followed_by" in pattern:
            later = range(place + 1, min(len(roles), place + 1 + reach))
            last = next((other for other in later if roles[other] == pattern["followed_by"]), None)
        if first is not None and last is not None:
            yield first, place, last
