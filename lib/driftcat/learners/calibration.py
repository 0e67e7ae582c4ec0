"""Scores to probabilities."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, softmax

# About right for one-vs-rest SVM margins on rows of unit length.
USUAL_SCALE = 4.0
# The slope and shift that few labels fall back on, and the precision of the Gaussian prior around them.
USUAL_LINE = np.array([0.8, 0.0])
LINE_PRECISION = 10.0
LOWEST_SHIFT = -8.0


@dataclass(frozen=True)
class Calibration:
    """A softmax over `scale * scores + offsets`, with an offset for each category or one for all.

    The leading category's log-odds are then multiplied by `slope` and moved by `shift`, and the others share what
    is left. A softmax alone is too sure of clear cases and too unsure of close ones. With `ceilings`, an answer
    keeps only its category's part of its lead over a blind guess.
    """

    scale: float = USUAL_SCALE
    offsets: np.ndarray | float = 0.0
    slope: float = 1.0
    shift: float = 0.0
    ceilings: np.ndarray | None = None

    def probabilities(self, scores: np.ndarray, extra_shifts: np.ndarray | float = 0.0) -> np.ndarray:
        probabilities = self._on_line(self.scale * scores.astype(np.float64) + self.offsets, extra_shifts)
        if self.ceilings is None:
            return probabilities
        return discounted(probabilities, self.ceilings[probabilities.argmax(axis=1)])

    def _on_line(self, logits: np.ndarray, extra_shifts: np.ndarray | float) -> np.ndarray:
        if logits.shape[1] == 1 or (self.slope == 1 and not np.any(self.shift + extra_shifts)):
            return softmax(logits, axis=1)
        leaders, log_odds, others = _leaders(logits)
        # The leader stays just ahead of the runner-up, so that the answer does not change.
        log_odds = np.maximum(self.slope * log_odds + self.shift + extra_shifts, np.log(others.max(axis=1)) + 1e-6)
        others *= expit(-log_odds)[:, None]
        others[np.arange(len(others)), leaders] = expit(log_odds)
        return others

    def fit_confidence(self, scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Self:
        """With the slope and shift under which the leader's probability is how often it is right."""
        from scipy.optimize import minimize

        if len(labels) == 0 or scores.shape[1] == 1:
            return self
        leaders, log_odds, _ = _leaders(self.scale * scores + self.offsets)
        signs = np.where(leaders == labels, 1, -1)
        # Uneven weights are worth fewer labels than even ones.
        weights = weights * weights.sum() / (weights @ weights)

        def loss(line: np.ndarray) -> float:
            misfit = weights @ np.logaddexp(0, -signs * (line[0] * log_odds + line[1]))
            return misfit + LINE_PRECISION / 2 * np.sum((line - USUAL_LINE) ** 2)

        slope, shift = minimize(loss, USUAL_LINE, method="L-BFGS-B", bounds=[(0.1, None), (None, None)]).x.tolist()
        return replace(self, slope=slope, shift=shift)

    def shift_for(self, scores: np.ndarray, confidence: float) -> float:
        """The extra shift, never upwards, that brings these articles' mean confidence down to the one given."""
        from scipy.optimize import brentq

        def excess(shift: float) -> float:
            return self.probabilities(scores, shift).max(axis=1).mean() - confidence

        if excess(0) <= 0:
            return 0.0
        return LOWEST_SHIFT if excess(LOWEST_SHIFT) >= 0 else brentq(excess, LOWEST_SHIFT, 0, xtol=0.01)

    @classmethod
    def fit(cls, scores: np.ndarray, labels: np.ndarray) -> Self:
        """The scale that best explains held-out labels. It never changes which category comes first."""
        from scipy.optimize import minimize_scalar

        if len(labels) == 0:
            return cls()
        # As in Platt's method, a few labels that are all guessed right do not prove certainty.
        doubt = 1 / (len(labels) + 2)

        def loss(log_scale: float) -> float:
            logs = np.log(cls(np.exp(log_scale)).probabilities(scores) + 1e-12)
            return -np.sum((1 - doubt) * logs[np.arange(len(labels)), labels] + doubt * logs.mean(axis=1))

        return cls(float(np.exp(minimize_scalar(loss, bounds=(-7, 5), options={"xatol": 0.01}).x)))


def discounted(probabilities: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Each row keeps its factor of its probabilities, and the rest is spread evenly."""
    return factors[:, None] * probabilities + (1 - factors[:, None]) / probabilities.shape[1]


def _leaders(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's leading category, its log-odds, and the probabilities that the others would have without it."""
    rows, leaders = np.arange(len(logits)), logits.argmax(axis=1)
    rest = logits.copy()
    rest[rows, leaders] = -np.inf
    others = softmax(rest, axis=1)
    return leaders, logits[rows, leaders] - rest.max(axis=1) + np.log(others.max(axis=1)), others
