"""Scores to a probability for each category on its own, so that an article can have several."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from driftcat.learners.logistic import Pairs, Prior

# Scores are roughly log-odds already. The curve has one slope below this score and another above.
BEND = -2.0
PRIORS = {
    "low": Prior(1.0, 0.3, least=0.1),
    "high": Prior(1.0, 0.3, least=0.1),
    "best": Prior(0.0, 0.3),
    "total": Prior(0.0, 0.5),
    "constant": Prior(BEND, 1.0),
}
# How far an offset follows a change in its category's mean probability.
SHARE_STEP = 1.0
SHARE_SMOOTHING = 3.0


@dataclass(frozen=True)
class CategoryCalibration:
    """Platt scaling with a bend, an offset for each category, and two terms for the article's other scores.

    Those let categories compete as far as labels show that they do. If they are `exclusive`, a row sums to 1.
    """

    curve: dict[str, float]
    offsets: np.ndarray
    exclusive: bool

    @classmethod
    def fit(cls, scores: np.ndarray, truth: np.ndarray, exclusive: bool, seed: int) -> Self:
        """From held-out scores, and a mask of the true categories."""
        pairs = Pairs.of(truth, scores, seed)
        values = {name: pairs.values(feature) for name, feature in _features(scores).items()}
        return cls(*pairs.fit(values, PRIORS), exclusive)

    def probabilities(self, scores: np.ndarray, extra_shifts: np.ndarray | float = 0.0) -> np.ndarray:
        logits = sum(self.curve[name] * feature for name, feature in _features(scores).items())
        probabilities = expit(logits + self.offsets + extra_shifts)
        return probabilities / probabilities.sum(axis=1, keepdims=True) if self.exclusive else probabilities

    def following(self, scores: np.ndarray, held_out: np.ndarray) -> Self:
        """With offsets moved from the held-out articles' shares of the categories towards these articles'."""
        now, before = self.probabilities(scores).sum(axis=0), self.probabilities(held_out).mean(axis=0) * len(scores)
        return replace(
            self, offsets=self.offsets + SHARE_STEP * np.log((now + SHARE_SMOOTHING) / (before + SHARE_SMOOTHING))
        )


def _features(scores: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "low": np.minimum(scores - BEND, 0),
        "high": np.maximum(scores - BEND, 0),
        "best": scores.max(axis=1, keepdims=True),
        "total": np.log(expit(scores).sum(axis=1, keepdims=True) + 0.01),
        "constant": np.ones((1, 1), np.float32),
    }
