"""Turns the suggestions that fired into findings, ranked by what they are worth."""

from collections.abc import Iterable

from stalltree.engine.evaluation import Evaluation
from stalltree.engine.tree import Tree
from stalltree.figures import gain
from stalltree.knowledge.packs.model import Suggestion
from stalltree.v1 import Finding


def findings_of(evaluation: Evaluation, tree: Tree) -> list[Finding]:
    fired = [rule for rule in evaluation.pack.suggestions if rule.id in evaluation.fired]
    findings = [finding_of(evaluation, rule) for rule in fired]
    for rule, finding in zip(fired, findings, strict=True):
        finding.node = tree.node_for(rule.under)
    return ranked(findings)


def finding_of(evaluation: Evaluation, rule: Suggestion) -> Finding:
    scope, pack = evaluation.scope, evaluation.pack
    parts = evaluation.spoken(rule.say)
    finding = Finding(rule=rule.id, cause=rule.topic, title=rule.title, message=evaluation.say(parts))
    finding.healthy = pack.causes[rule.topic].healthy
    if (speedup := evaluation.number(rule.speedup)) is not None:
        finding.speedup = max(1.0, speedup)
        finding.stake = 1 - 1 / finding.speedup
    else:
        stake = evaluation.number(rule.stake)
        finding.stake = min(1.0, max(0.0, pack.thresholds["ranking.default_stake"].value if stake is None else stake))
    finding.minor = finding.stake < pack.thresholds["ranking.minor_stake"].value
    cited = [placeholder for part in parts for placeholder in part.template.placeholders]
    cited += [condition.expression for condition in rule.when]
    names = dict.fromkeys(name for expression in cited for name in expression.names if name in pack.labels)
    finding.figures.extend(evaluation.figures(names))
    finding.evidence.update({name: value for name in names if (value := scope.number(name)) is not None})
    if rule.sites:
        finding.sites.extend(evaluation.largest_sites(rule.sites))
    return finding


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """Best first. Of equals, the one written first, so packs put causes before symptoms."""
    return sorted(findings, key=lambda finding: -round(finding.stake, 9))


def headline(findings: Iterable[Finding]) -> str:
    first = next((finding for finding in findings if not finding.minor), None)
    if first is None:
        return ""
    return f"{first.title}: about {gain(first.speedup)} to gain." if first.HasField("speedup") else f"{first.title}."
