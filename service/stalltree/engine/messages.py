"""Puts a rule's sentences into words for one subject."""

from collections.abc import Iterable, Sequence

from stalltree.engine.conditions import holds
from stalltree.engine.evaluation import Evaluation
from stalltree.knowledge.language.scope import Values
from stalltree.knowledge.packs.model import Sentence


def sentences_to_say(evaluation: Evaluation, sentences: Iterable[Sentence]) -> Sequence[Sentence]:
    """Returns those that apply and whose figures are known. If none is known, the first that applies is said anyway."""
    applying = [sentence for sentence in sentences if holds(sentence.when, evaluation.scope)]
    return [sentence for sentence in applying if sentence.template.is_known(evaluation.scope)] or applying[:1]


def in_words(evaluation: Evaluation, sentences: Iterable[Sentence]) -> str:
    return " ".join(sentence.template.render(evaluation.scope, evaluation.pack.units) for sentence in sentences)


def message(evaluation: Evaluation, sentences: Iterable[Sentence]) -> str:
    return in_words(evaluation, sentences_to_say(evaluation, sentences))


def words_on_site(evaluation: Evaluation, sentences: Iterable[Sentence], site: Values) -> str:
    """Returns the sentences that apply to one site, and whose figures it has."""
    scope = evaluation.scope.at(site)
    said = [each.template for each in sentences if holds(each.when, scope) and each.template.is_known(scope)]
    return " ".join(template.render(scope, evaluation.pack.units) for template in said)
