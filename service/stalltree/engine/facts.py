"""Checks a subject's facts against the catalogue."""

import math
from collections.abc import Mapping

from stalltree.errors import did_you_mean
from stalltree.figures import figure, listed
from stalltree.knowledge.counters.catalogue import DURATION, Fact
from stalltree.knowledge.language.operations import Value
from stalltree.knowledge.language.scope import Scope
from stalltree.knowledge.packs.pack import Pack
from stalltree.v1 import Notice, Subject

# Counters from different passes can put a share a little over its bound.
_FRACTION_SLACK = 0.05


def read_facts(pack: Pack, subject: Subject, notices: list[Notice]) -> Scope:
    """Returns the facts that rules may trust. What is unknown or impossible is left out, with a notice."""
    metrics: dict[str, float] = {}
    if subject.counters:
        metrics, misfits = pack.catalogue.normalize([(c.name, c.value, c.unit) for c in subject.counters])
        if misfits:
            notices.append(Notice(code="unknown_unit", message=f"Not read, for its unit: {listed(misfits)}."))
        if not metrics:
            notices.append(Notice(code="unknown_fact", message="None of the counters is in the catalogue."))
    metrics.update(subject.metrics)
    if subject.HasField("duration_ns"):
        metrics[DURATION] = subject.duration_ns
    if subject.HasField("total_ns"):
        metrics["total_ns"] = subject.total_ns
    checker = _Checker(pack.catalogue.facts)
    count = float(subject.count or 1)
    values = checker.checked(metrics, subject.labels)
    values |= {"name": subject.name, "count": count}
    if "total_ns" not in values and DURATION in values:
        values["total_ns"] = metrics[DURATION] * count
    sites = [
        checker.checked(site.metrics, site.labels) | {"name": site.name, "kind": site.kind} for site in subject.sites
    ]
    notices += checker.notices()
    return Scope(values, sites)


class _Checker:
    def __init__(self, facts: Mapping[str, Fact]) -> None:
        self._facts = facts
        self._unknown: set[str] = set()
        self._impossible: dict[str, str] = {}

    def checked(self, metrics: Mapping[str, float], labels: Mapping[str, str]) -> dict[str, Value]:
        values: dict[str, Value] = {}
        for name, value in metrics.items():
            fact = self._facts.get(name)
            if fact is None or fact.unit == "text":
                self._unknown.add(name)
            elif fact.low <= value <= fact.high and value != math.inf:
                values[name] = value
            elif fact.unit == "fraction" and fact.high < value <= fact.high + _FRACTION_SLACK:
                values[name] = fact.high
            elif not math.isnan(value):
                self._impossible[name] = figure(value, fact.unit)
        for name, text in labels.items():
            if name in self._facts and self._facts[name].unit == "text":
                values[name] = text
            else:
                self._unknown.add(name)
        return values

    def notices(self) -> list[Notice]:
        notices = []
        if self._unknown:
            names = sorted(self._unknown)
            hint = did_you_mean(names[0], self._facts.keys() - {names[0]}) if len(names) == 1 else ""
            notices.append(Notice(code="unknown_fact", message=f"Not in the catalogue: {listed(names)}{hint}."))
        if self._impossible:
            names = sorted(self._impossible)
            values = [f"{self._facts[name].label} = {self._impossible[name]}" for name in names]
            notices.append(
                Notice(code="implausible", message=f"Impossible, so not used: {listed(values)}.", facts=names)
            )
        return notices
