"""How far a period's articles are from the labelled ones, and how many of them its model is likely to get right."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from driftcat.methods.adaptive.target import FEWEST_UNLABELLED, Target
from driftcat.model.coverage import LEAST_FACTOR, Coverage

# The part of a period's articles that lose confidence for their coverage. Its own labels already speak for most.
DISCOUNTED = {"period": 0.05, "other years": 0.5, "nothing": 0.5}
# Confidence goes this part of the way down to the rate at which the earlier and the later labels agree with it.
AGREEMENT_WEIGHT = 0.45
PRIOR_ARTICLES = 40
# What a range allows for, beside sampling error: with labels in the period, and below and above without them.
LABELLED_MARGIN, MARGIN_BELOW, MARGIN_ABOVE = 0.02, 0.06, 0.04


def fit_coverage(target: Target, vectors: sparse.csr_array, known_shares: np.ndarray, words: int) -> Coverage | None:
    """None if the period has neither unlabelled nor held-out articles to show what coverage is usual."""

    def holders(rows: np.ndarray) -> np.ndarray:
        present = vectors[rows]
        present.data[:] = 1
        return present.sum(axis=0)[:words].astype(int)

    labelled, rows = np.flatnonzero(target.labels >= 0), target.unlabelled
    if len(rows) >= FEWEST_UNLABELLED:
        groups = labelled, labelled[target.own[labelled]]
        expected = len(rows) * np.max([holders(group) / max(1, len(group)) for group in groups], axis=0)
        of_words = to_measure = (expected > 0) * np.minimum(1, (expected + 1) / (holders(rows) + 1))
    elif target.folds:
        # A held-out article stands for a new one, so it is no evidence that its own words are known.
        (rows, hidden), everywhere = target.folds[0], holders(labelled)
        of_words, to_measure = everywhere > 0, everywhere > holders(hidden)
    else:
        return None
    covered = Coverage(to_measure.astype(np.float32)).of_articles(vectors[rows], known_shares[rows])
    return Coverage(of_words.astype(np.float32), float(np.quantile(covered, DISCOUNTED[target.validated_on])))


def agreement_ceilings(probabilities: np.ndarray, halves: Sequence[np.ndarray]) -> np.ndarray:
    """A backtest sees little drift. Where the earlier and the later labels part ways on the period, there is more.

    `halves` are their guesses for the articles of `probabilities`. Each category's ceiling brings the confidence of
    its answers towards the share of them that both halves give too.
    """
    answers, confidence, categories = probabilities.argmax(axis=1), probabilities.max(axis=1), probabilities.shape[1]
    sizes = np.bincount(answers, minlength=categories)
    pooled = sizes + PRIOR_ARTICLES

    def by_category(values: np.ndarray) -> np.ndarray:
        """Half the category's mean and half everyone's, or more of that if the category is small."""
        return (np.bincount(answers, values, categories) + pooled * values.mean()) / (sizes + pooled)

    excess = by_category(confidence - np.all(np.equal(halves, answers), axis=0))
    lead = np.maximum(by_category(confidence - 1 / categories), 1e-9)
    return np.clip(1 - AGREEMENT_WEIGHT * excess / lead, LEAST_FACTOR, 1)


def accuracy_range(estimate: float, held_out: float, error: float, is_backtest: bool) -> dict[str, float]:
    """The further an estimate lies under a backtest's accuracy, the more has changed, and the less is known."""
    below = above = LABELLED_MARGIN
    if is_backtest:
        drift = max(0, held_out - estimate)
        below, above = MARGIN_BELOW + drift, MARGIN_ABOVE + drift / 2
    bounds = {"low": estimate - below - 2 * error, "estimate": estimate, "high": estimate + above + 2 * error}
    return {name: round(float(np.clip(bound, 0, 1)), 3) for name, bound in bounds.items()}
