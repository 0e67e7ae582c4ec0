"""Labels from a few categories give those the credit for all that is new in a period. These steps take it back."""

from dataclasses import replace

import numpy as np

from driftcat.learners.blend import Blend, Scores
from driftcat.methods.adaptive.features import Experts, Features

# Biased labels overturn an earlier guess only by this much in log-odds. Less may be their bias alone.
DECISIVE = 2.0


def without_lift(taught: Experts, untaught: Experts, typical: Features) -> Experts:
    """The experts that biased labels taught, less what those add to a category's score on the median article."""
    before, after = typical.scores(untaught), typical.scores(taught)
    return {
        name: replace(expert, intercepts=expert.intercepts - np.median(after[name] - before[name], axis=0))
        for name, expert in taught.items()
    }


def overturned(blend: Blend, earlier: Scores, taught: Scores) -> Scores:
    """The earlier scores, but for the articles on which the taught experts decisively disagree with them."""
    evidence, guesses = blend.evidence(taught), blend.evidence(earlier).argmax(axis=1)
    decisive = evidence.max(axis=1) - evidence[np.arange(len(guesses)), guesses] > DECISIVE
    return {name: np.where(decisive[:, None], taught[name], scores) for name, scores in earlier.items()}


def levelled(blend: Blend, validated: Scores, unlabelled: Scores, has_labels: np.ndarray) -> Blend:
    """A category that alone has labels in the period has even its low scores lifted, on other categories' articles.

    This puts them back where they were validated.
    """
    then, now = (
        np.quantile(evidence - evidence.mean(axis=1, keepdims=True), 0.25, axis=0)
        for evidence in map(blend.evidence, (validated, unlabelled))
    )
    return Blend(blend.weights, blend.biases + has_labels * (then - now))
