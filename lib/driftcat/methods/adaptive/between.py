"""The unlabelled years between the labels and a period are steps towards it, each a smaller change than the whole."""

import numpy as np
from scipy.special import softmax

from driftcat.learners.blend import Blend, Scores
from driftcat.methods.adaptive.experts import Guessed, Learner
from driftcat.methods.adaptive.features import Experts, Features
from driftcat.methods.adaptive.self_labelling import USUAL_SHARE

STEPS = 2
# The surest part of each category's guesses, which is all that a step passes on.
KEPT = 0.5


def walk_between(
    learner: Learner, features: Features, experts: Experts, blend: Blend, guesses: Scores
) -> tuple[Guessed, Scores]:
    """The guesses for the years between, and the period's own `guesses` as the experts taught by those amend them."""

    def amendments(articles: Features) -> Scores:
        before, after = articles.scores(experts), articles.scores(taught)
        return {name: USUAL_SHARE * (after[name] - before[name]) for name in after}

    taught, kept = experts, Guessed.none(learner.target.categories)
    for rows in np.array_split(learner.target.between, STEPS):
        articles = features[rows]
        probabilities = softmax(blend.evidence(_added(articles.scores(experts), amendments(articles))), axis=1)
        surest = _surest(probabilities)
        kept = kept.joined(Guessed(rows[surest], probabilities[surest]))
        # The shares are estimated from these experts, so the number of a category's guesses must not favour it.
        taught = learner.with_guesses(kept, balance=1)
    return kept, _added(guesses, amendments(features[learner.target.unlabelled]))


def _added(scores: Scores, amendments: Scores) -> Scores:
    return {name: part + amendments[name] for name, part in scores.items()}


def _surest(probabilities: np.ndarray) -> np.ndarray:
    """A mask of the surest guesses of each category."""
    guesses, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    least = np.zeros(probabilities.shape[1])
    for category in np.unique(guesses):
        least[category] = np.quantile(confidence[guesses == category], 1 - KEPT)
    return confidence >= least[guesses]
