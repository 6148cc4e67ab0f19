"""Suppresses the weaker of two suggestions that conflict, such as more registers and fewer registers."""

from collections.abc import Collection, Mapping

from stalltree.engine.gains import Gain
from stalltree.knowledge.packs.pack import Pack


def overruled_rules(
    pack: Pack, fired: Collection[str], gains: Mapping[str, Gain], applied: Collection[str]
) -> dict[str, str]:
    """Maps each suppressed rule to the rule that suppresses it.

    Of two conflicting rules, the winner is the rule that the plan has applied, or else the rule with the larger gain.
    """
    standing = [rule for rule in pack.suggestions if rule.id in applied]
    candidates = [rule for rule in pack.suggestions if rule.id in fired and rule.id not in applied]
    if alone := next((rule for rule in candidates if rule.alone), None):
        return {id: alone.id for id in fired if id != alone.id}
    overruled = {}
    for rule in sorted(candidates, key=lambda rule: -round(gains[rule.id].saving, 9) if rule.id in gains else 0.0):
        if winner := next((other for other in standing if rule.contradicts(other)), None):
            overruled[rule.id] = winner.id
        else:
            standing.append(rule)
    return overruled
