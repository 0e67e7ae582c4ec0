"""TrAdaBoost for one binary problem (Dai et al. 2007), with the changes of Fukumoto and Suzuki (2015) as options.

Target rows come from the period to be categorised, and source rows from other years. Each round lowers the weight
of the source rows that it gets wrong and raises that of the target rows.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from driftcat.learners.svm import fit_svm

Vote = Literal["all", "later half"]
Stop = Literal["all rounds", "no target rows", "no target error"]

# Keeps a flawless round's vote finite, and leaves one with an error of a half or more almost none.
ERROR_FLOOR = 1e-3
# At an error of a half or more the source has outvoted the target, so wrong target rows double until it has not.
RECOVERY_BETA = 0.5


@dataclass(frozen=True)
class Boosting:
    """How the rounds run."""

    rounds: int = 30
    cost: float = 1.0
    # First drop the source rows that a model of the source alone gets wrong.
    remove_outliers: bool = False
    # Measure an error by how far the row falls short of the margin. An SVM seldom gets a training text wrong.
    soft_errors: bool = True
    vote: Vote = "all"


@dataclass(frozen=True)
class Boosted:
    """The linear model that the rounds vote for, and each round's error on the target rows."""

    weights: np.ndarray
    intercept: float
    errors: np.ndarray
    outliers: int
    stop: Stop


def boost(vectors: sparse.csr_array, positive: np.ndarray, is_target: np.ndarray, boosting: Boosting) -> Boosted:
    """Run the rounds from equal weights. These have a mean of 1: they multiply C, which a sum of 1 would switch off."""
    outliers, svm = np.zeros(len(positive), bool), None
    if boosting.remove_outliers and not is_target.all():
        source = vectors[~is_target]
        svm = fit_svm(source, positive[~is_target], boosting.cost)
        outliers[~is_target] = (svm.margins(source) > 0) != positive[~is_target]
        vectors, positive, is_target = (part[~outliers] for part in (vectors, positive, is_target))

    signs, row_weights = np.where(positive, 1, -1), np.ones(len(positive))
    fitted: list[tuple[np.ndarray, float, float]] = []
    stop: Stop = "all rounds"
    while len(fitted) < boosting.rounds and stop == "all rounds":
        svm = fit_svm(vectors, positive, boosting.cost * row_weights, start=svm)
        agreement = signs * svm.margins(vectors)
        losses = soft_losses(agreement) if boosting.soft_errors else (agreement <= 0).astype(float)
        row_weights, error = reweighted(row_weights, losses, is_target, boosting.rounds)
        if error == 0:
            stop = "no target error" if is_target.any() else "no target rows"
        fitted.append((svm.weights, svm.intercept, error.item()))
    weights, intercepts, errors = map(np.array, zip(*fitted, strict=True))
    votes = vote_weights(errors, boosting.vote)
    return Boosted(votes.astype(np.float32) @ weights, float(votes @ intercepts), errors, int(outliers.sum()), stop)


def reweighted(
    weights: np.ndarray, losses: np.ndarray, is_target: np.ndarray, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    """One of so many rounds: the rows' next weights, with the same total, and the error on the target rows.

    `weights` and `losses` may have a row for each category.
    """
    error = np.zeros(1)
    if is_target.any():
        error = np.average(losses[..., is_target], axis=-1, weights=weights[..., is_target], keepdims=True)
    source_beta = 1 / (1 + np.sqrt(2 * np.log(max(np.sum(~is_target), 1)) / rounds))
    target_beta = np.where(error < 0.5, _beta(error), RECOVERY_BETA)
    changed = weights * np.exp(losses * np.where(is_target, -np.log(target_beta), np.log(source_beta)))
    return changed * (weights.sum(axis=-1, keepdims=True) / changed.sum(axis=-1, keepdims=True)), error


def vote_weights(errors: np.ndarray, vote: Vote) -> np.ndarray:
    """Each round's ln(1/β), scaled to a sum of 1 so that the vote is comparable between categories."""
    votes = -np.log(_beta(errors))
    if vote == "later half":
        votes[: (len(errors) - 1) // 2] = 0
    return votes / votes.sum()


def soft_losses(agreement: np.ndarray) -> np.ndarray:
    """0 for a row beyond its margin, a half on the boundary, and 1 beyond the other class's margin."""
    return np.clip((1 - agreement) / 2, 0, 1)


def _beta(error: np.ndarray | float) -> np.ndarray:
    clamped = np.clip(error, ERROR_FLOOR, 0.5 - ERROR_FLOOR)
    return clamped / (1 - clamped)
