"""The terms behind a prediction."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Literal

from driftcat.features.documents import Documents
from driftcat.model.model_set import ModelSet
from driftcat.model.period_model import PeriodModel
from driftcat.model.prediction import Prediction, predictions_of
from driftcat.model.ranking import Ranked, likeliest

RUNNERS_UP = 3
TERMS = 10
RUNNER_UP_TERMS = 3
WEIGHT_DIGITS = 3


@dataclass(frozen=True)
class Term:
    term: str
    # What it adds to the category's score.
    weight: float
    # Only a store can tell, from its counts by year.
    kind: Literal["lasting", "period"] | None


@dataclass(frozen=True)
class Candidate:
    category: str
    probability: float
    terms: list[Term]
    # What the sentence encoder adds to the category's score, if one is in use.
    encoder_weight: float | None
    # Its display name, if the store has a taxonomy.
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class ExplainedPrediction(Prediction):
    """`terms` speak for `category`. If the minimum confidence withheld that, it is the first of the runners-up.

    `also_given` has the article's other categories, and `runners_up` the likeliest of those that it is not given.
    """

    terms: list[Term]
    encoder_weight: float | None
    also_given: list[Candidate]
    runners_up: list[Candidate]


def explain_prediction(
    models: ModelSet, document: Documents, year: int, top: int | None = None, lasting: Container[str] | None = None
) -> ExplainedPrediction:
    """For one article. `lasting` holds those of its words that keep their meaning over the years, if that is known."""
    (prediction,) = predictions_of(models.predict(document, [year], top))
    model = models.model(models.period_of(year))
    (block,) = model.blocks(document)
    given = _confidences(models.given(model, block))
    likely = _confidences(likeliest(block, model.categories, len(given) + RUNNERS_UP + (not given)))

    def candidate(category: str, probability: float, most_terms: int) -> Candidate:
        found = _candidate(model, document, category, probability, most_terms, lasting)
        return replace(found, name=models.taxonomy.name(category)) if models.taxonomy else found

    chosen = [candidate(*pair, TERMS) for pair in given.items()]
    others = [pair for pair in likely.items() if pair[0] not in given]
    return ExplainedPrediction(
        **vars(prediction),
        terms=chosen[0].terms if chosen else [],
        encoder_weight=chosen[0].encoder_weight if chosen else None,
        also_given=chosen[1:],
        runners_up=[
            candidate(*pair, RUNNER_UP_TERMS if given or rank else TERMS)
            for rank, pair in enumerate(others[: RUNNERS_UP + (not given)])
        ],
    )


def _confidences(one_article: Ranked) -> dict[str, float]:
    return dict(zip(one_article.names(), one_article.confidences.tolist(), strict=True))


def _candidate(
    model: PeriodModel,
    document: Documents,
    category: str,
    probability: float,
    most_terms: int,
    lasting: Container[str] | None,
) -> Candidate:
    position = model.categories.index(category)
    terms = [
        Term(
            word, round(weight, WEIGHT_DIGITS), None if lasting is None else "lasting" if word in lasting else "period"
        )
        for word, weight in _by_word(model.contributions(document, position))[:most_terms]
    ]
    of_encoder = model.encoder_contribution(document, position)
    for_it = [term for term in terms if term.weight > 0]
    return Candidate(category, probability, for_it, of_encoder and round(of_encoder, WEIGHT_DIGITS))


def _by_word(contributions: list[tuple[str, float]]) -> list[tuple[str, float]]:
    """The largest first. A pair's weight is shared between its words, or each word would be listed three times."""
    weights: dict[str, float] = defaultdict(float)
    for term, weight in contributions:
        for word in (words := term.split()):
            weights[word] += weight / len(words)
    return sorted(weights.items(), key=lambda item: -item[1])
