"""How much weight to give each of several models, from their scores on held-out labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from driftcat.learners.priors import shares_of

# Precisions of the Gaussian priors that keep a blend near its defaults when labels are few.
WEIGHT_PRECISION = 5.0
BIAS_PRECISION = 3.0

Scores = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Blend:
    """A weighted sum of named models' scores, plus a bias for each category."""

    weights: dict[str, float]
    biases: np.ndarray

    def evidence(self, scores: Scores) -> np.ndarray:
        """Log-likelihoods: add the log of the categories' shares, and a softmax gives probabilities."""
        return sum((weight * scores[name] for name, weight in self.weights.items() if weight), self.biases[None])

    @classmethod
    def fit(cls, scores: Scores, labels: np.ndarray, defaults: Mapping[str, float]) -> Self:
        """The likeliest blend in which no model counts negatively.

        The labels' own mix of categories is kept out of it, so they may have been picked by quota.
        """
        stacked = np.array([scores[name] for name in defaults], np.float64)
        models, rows, categories = stacked.shape
        mix = np.log(shares_of(np.bincount(labels, minlength=categories)))
        start = np.concatenate([list(defaults.values()), np.zeros(categories)])
        precisions = np.repeat([WEIGHT_PRECISION, BIAS_PRECISION], [models, categories])

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            errors = softmax(np.einsum("m,mrc->rc", point[:models], stacked) + point[models:] + mix, axis=1)
            misfit = -np.log(errors[np.arange(rows), labels] + 1e-300).sum()
            errors[np.arange(rows), labels] -= 1
            gradient = np.concatenate([np.einsum("mrc,rc->m", stacked, errors), errors.sum(axis=0)])
            pull = precisions * (point - start)
            return misfit + pull @ (point - start) / 2, gradient + pull

        bounds = [(0, None)] * models + [(None, None)] * categories
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6}).x
        return cls(dict(zip(defaults, best[:models].tolist(), strict=True)), best[models:])
