"""Collects the figures and sites that stand beside a node or a finding."""

from collections.abc import Iterable

from stalltree.engine.evaluation import Evaluation
from stalltree.knowledge.language.expression import parse
from stalltree.knowledge.language.scope import Values, number_in
from stalltree.v1 import Figure, SiteShare

_SITES_LISTED = 5
_SMALLEST_SITE = 0.01
_REST = "rest"  # The kind of a site that only sums up those not sent.


def figures_of(evaluation: Evaluation, names: Iterable[str], site: Values | None = None) -> list[Figure]:
    """Returns those of the names that have a value, in the given site or else in the subject."""
    labels, units, values = evaluation.pack.labels, evaluation.pack.units, site or evaluation.scope.values
    figures = []
    for name in names:
        if (value := values.get(name)) is None:
            continue
        label, unit, basis = labels.get(name, name), units.get(name), evaluation.basis(parse(name))
        if isinstance(value, str):
            figures.append(Figure(fact=name, label=label, text=value, unit=unit, basis=basis))
        else:
            figures.append(Figure(fact=name, label=label, value=value, unit=unit, basis=basis))
    return figures


def largest_sites(evaluation: Evaluation, fact: str) -> list[SiteShare]:
    amounts = [(amount, site) for site in evaluation.scope.sites if (amount := number_in(site, fact) or 0.0) > 0]
    total = sum(amount for amount, _ in amounts)
    return [
        SiteShare(name=str(site["name"]), share=amount / total, text=str(site.get("text", "")))
        for amount, site in sorted(amounts, key=lambda entry: -entry[0])[:_SITES_LISTED]
        if amount >= _SMALLEST_SITE * total and site["kind"] != _REST
    ]
