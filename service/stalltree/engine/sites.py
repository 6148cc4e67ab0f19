"""Finds the sites (such as source lines) and the regions (such as loops) that hold most of a fact."""

from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter

from stalltree.knowledge.language.operations import Value
from stalltree.knowledge.language.scope import Scope, Values, number_in
from stalltree.v1 import SiteShare

_SITES_LISTED = 5
_SMALLEST_SITE = 0.01
_REST = "rest"  # The kind of a site that only sums up those not sent.
_REGION = "region"  # The kind of a site that holds others. The regions of a subject do not overlap.


def largest_sites(scope: Scope, facts: Iterable[str]) -> list[SiteShare]:
    """Returns the largest sites by the first of the facts that any site has. Sites of one name are summed."""
    if not (fact := _first_present(scope, facts)):
        return []
    namesakes: dict[tuple[Value, Value], list[Values]] = defaultdict(list)
    for site in _largest_first([site for site in scope.sites if site["kind"] != _REGION], fact):
        namesakes[site["name"], site["kind"]].append(site)
    total = sum(_amount(parts, fact) for parts in namesakes.values())
    named = (parts for (_, kind), parts in namesakes.items() if kind != _REST)
    largest = sorted(named, key=lambda parts: -_amount(parts, fact))[:_SITES_LISTED]
    return [
        SiteShare(name=str(parts[0]["name"]), share=_amount(parts, fact) / total, text=str(parts[0].get("text", "")))
        for parts in largest
        if parts is largest[0] or _amount(parts, fact) >= _SMALLEST_SITE * total
    ]


def regions_holding(scope: Scope, facts: Iterable[str]) -> list[Values]:
    """Returns the regions that hold at least 1% of the first of the facts that any site has, largest first."""
    if not (regions := [site for site in scope.sites if site["kind"] == _REGION]):
        return []
    fact = _first_present(scope, facts)
    least = _SMALLEST_SITE * _amount(regions, fact)
    return [region for region in _largest_first(regions, fact) if _amount([region], fact) >= least]


def _first_present(scope: Scope, facts: Iterable[str]) -> str:
    return next((fact for fact in facts for site in scope.sites if (number_in(site, fact) or 0.0) > 0), "")


def _largest_first(sites: Iterable[Values], fact: str) -> list[Values]:
    amounts = [(amount, site) for site in sites if (amount := number_in(site, fact) or 0.0) > 0]
    return [site for _, site in sorted(amounts, key=itemgetter(0), reverse=True)]


def _amount(sites: Iterable[Values], fact: str) -> float:
    return sum(number_in(site, fact) or 0.0 for site in sites)
