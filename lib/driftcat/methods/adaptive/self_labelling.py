"""A period's unlabelled articles teach it their new terms, under guessed labels."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from driftcat.learners.blend import Blend, Scores
from driftcat.learners.priors import offsets_for
from driftcat.methods.adaptive.experts import Guessed, Learner
from driftcat.methods.adaptive.features import Experts, Features

PREFIX = "self-labelled "
# How much of an expert's weight passes to its self-trained version, unless the period's labels say otherwise.
USUAL_SHARE = 0.7


def self_label(
    learner: Learner,
    unlabelled: Features,
    scores: Scores,
    teacher: Blend,
    shares: np.ndarray,
    rounds: int,
    rng: np.random.Generator,
    earlier: Guessed,
) -> Experts:
    """Experts taught by the teacher's guesses, starting from its experts' `scores` for the unlabelled articles.

    The `earlier` guesses, for other years' articles, teach too and stay as they are.

    Two things keep the guesses from feeding on themselves. They are held to the categories' `shares`, and between
    rounds each article is guessed again by experts that were taught by the other half of the articles.
    """
    rows, scores = learner.target.unlabelled, {name: part.copy() for name, part in scores.items()}

    def guesses() -> np.ndarray:
        evidence = teacher.evidence(scores)
        return softmax(evidence + offsets_for(evidence, shares), axis=1)

    for _ in range(rounds - 1):
        # Drawn for every row, so that labelling one article does not move the others to another half.
        half = rng.random(len(learner.target.labels))[rows] < 0.5
        probabilities = guesses()
        for part in (half, ~half):
            experts = learner.with_guesses(earlier.joined(Guessed(rows[~part], probabilities[~part])))
            for name, fresh in unlabelled[part].scores(experts).items():
                scores[name][part] = fresh
    experts = learner.with_guesses(earlier.joined(Guessed(rows, guesses())))
    return {PREFIX + name: expert for name, expert in experts.items()}


def running_mean(mean: Experts, latest: Experts, count: int) -> Experts:
    """The mean of `count` sets of experts, from the mean of all but the latest."""
    return {
        name: replace(
            expert,
            weights=expert.weights + (latest[name].weights - expert.weights) / count,
            intercepts=expert.intercepts + (latest[name].intercepts - expert.intercepts) / count,
        )
        for name, expert in mean.items()
    }


def with_self_trained(blend: Blend, experts: Experts) -> Blend:
    """The blend with its usual share of the weight moved to each self-trained expert."""
    weights = dict(blend.weights)
    for name, whole in blend.weights.items():
        if PREFIX + name in experts:
            weights[name], weights[PREFIX + name] = whole * (1 - USUAL_SHARE), whole * USUAL_SHARE
    return Blend(weights, blend.biases)
