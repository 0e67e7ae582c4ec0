"""Scores to a probability for each category on its own, so that an article can have several."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from driftcat.learners.logistic import Pairs, Prior

# Scores are roughly log-odds already. The curve has one slope below this score and another above.
BEND = -3.0
PRIORS = {
    "low": Prior(1.0, 0.3, least=0.1),
    "high": Prior(1.0, 0.3, least=0.1),
    "best": Prior(0.0, 0.3),
    "total": Prior(0.0, 0.5),
    "constant": Prior(BEND, 2.0),
}
# A probability of 0 would mean no answer.
LOWEST_LOGIT = -50.0
# Added to a category's expected number of articles before two are compared.
SHARE_SMOOTHING = 3.0
# Where categories do not compete, drift in the words looks like a change in the shares, up to this much in log-odds.
IGNORED_CHANGE = 0.7


@dataclass(frozen=True)
class CategoryCalibration:
    """Platt scaling with a bend, an offset for each category, and two terms for the article's other scores.

    Those let categories compete as far as labels show that they do. If they are `exclusive`, a row sums to 1.
    """

    curve: dict[str, float]
    offsets: np.ndarray
    exclusive: bool = False
    # What brings the scores roughly to log-odds.
    scale: float = 1.0

    @classmethod
    def usual(cls, categories: int, exclusive: bool = False, scale: float = 1.0) -> Self:
        """What stands until labels say otherwise."""
        return cls({name: prior.mean for name, prior in PRIORS.items()}, np.zeros(categories), exclusive, scale)

    def fitted(self, scores: np.ndarray, truth: np.ndarray, seed: int) -> Self:
        """From held-out scores, and a mask of the true categories."""
        pairs = Pairs.of(truth, scores, seed)
        values = {name: pairs.values(feature) for name, feature in _features(self.scale * scores).items()}
        curve, offsets = pairs.fit(values, PRIORS)
        return replace(self, curve=curve, offsets=offsets)

    def probabilities(self, scores: np.ndarray, extra_shifts: np.ndarray | float = 0.0) -> np.ndarray:
        logits = sum(self.curve[name] * feature for name, feature in _features(self.scale * scores).items())
        logits = np.maximum(logits + self.offsets.astype(np.float32) + extra_shifts, LOWEST_LOGIT)
        probabilities = expit(logits)
        return probabilities / probabilities.sum(axis=1, keepdims=True) if self.exclusive else probabilities

    def following(self, scores: np.ndarray, shares: np.ndarray) -> Self:
        """One step of EM, from the `shares` that it was fitted at towards those among these articles."""
        now, before = self.probabilities(scores).sum(axis=0), shares * len(scores)
        change = np.log((now + SHARE_SMOOTHING) / (before + SHARE_SMOOTHING))
        if not self.exclusive:
            change -= change.clip(-IGNORED_CHANGE, IGNORED_CHANGE)
        return replace(self, offsets=self.offsets + change)


def _features(scores: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "low": np.minimum(scores - BEND, 0),
        "high": np.maximum(scores - BEND, 0),
        "best": scores.max(axis=1, keepdims=True),
        "total": np.log(expit(scores).sum(axis=1, keepdims=True) + 0.01),
        "constant": np.ones((1, 1), np.float32),
    }
