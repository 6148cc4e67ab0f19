"""Puts a rule's sentences into words for one subject."""

from collections.abc import Iterable

from stalltree.engine.conditions import holds
from stalltree.engine.evaluation import Evaluation
from stalltree.knowledge.language.scope import Scope, Values
from stalltree.knowledge.packs.model import Sentence
from stalltree.knowledge.packs.rules import Suggestion
from stalltree.v1 import Finding, PlanStep


def sentences_to_say(evaluation: Evaluation, sentences: Iterable[Sentence]) -> list[Sentence]:
    """Returns the sentences that apply and whose figures are known, or else the first sentence that applies."""
    applying = [sentence for sentence in sentences if holds(sentence.when, evaluation.scope)]
    return [sentence for sentence in applying if sentence.template.is_known(evaluation.scope)] or applying[:1]


def in_words(evaluation: Evaluation, sentences: Iterable[Sentence]) -> str:
    return " ".join(sentence.template.render(evaluation.scope, evaluation.pack.units) for sentence in sentences)


def message(evaluation: Evaluation, sentences: Iterable[Sentence]) -> str:
    return in_words(evaluation, sentences_to_say(evaluation, sentences))


def known_words(evaluation: Evaluation, sentences: Iterable[Sentence]) -> str:
    """Returns the sentences that apply, without any that has an unknown figure."""
    return in_words(evaluation, _complete(sentences, evaluation.scope))


def words_on_site(evaluation: Evaluation, sentences: Iterable[Sentence], site: Values) -> str:
    """Returns the sentences that apply to one site, and whose figures the site has."""
    scope = evaluation.scope.at(site)
    return " ".join(each.template.render(scope, evaluation.pack.units) for each in _complete(sentences, scope))


def write_advice(
    evaluation: Evaluation, rule: Suggestion, target: Finding | PlanStep, where: str = ""
) -> list[Sentence]:
    """Writes the message and its parts, and returns the sentences used. `where` is added to what was seen."""
    seen, do = sentences_to_say(evaluation, rule.say), sentences_to_say(evaluation, rule.do)
    edits = _complete(rule.edit, evaluation.scope)
    observed, action = f"{in_words(evaluation, seen)} {where}".strip(), in_words(evaluation, do)
    code = "\n".join(in_words(evaluation, [edit]) for edit in edits)
    target.message = "\n".join(filter(None, (f"{observed} {action}".strip(), code)))
    if rule.do:
        target.seen, target.action = observed, action
    if code:
        target.edit = code
    return [*seen, *do, *edits]


def _complete(sentences: Iterable[Sentence], scope: Scope) -> list[Sentence]:
    return [each for each in sentences if holds(each.when, scope) and each.template.is_known(scope)]
