"""Logistic regression over pairs of an article and a category, with weights that all categories share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

# About this many pairs are fitted to, beside the true ones: half the likeliest, and half drawn from the rest.
FALSE_PAIRS = 100_000
# The precision of the Gaussian prior on each category's bias.
BIAS_PRECISION = 5.0


class Prior(NamedTuple):
    """A Gaussian prior on a weight, which is where it stays when labels are few, and the least that it may be."""

    mean: float
    deviation: float
    least: float | None = None


@dataclass(frozen=True)
class Pairs:
    """A sample of the cells of rows by categories, each weighted by how many it stands for."""

    rows: np.ndarray
    columns: np.ndarray
    truth: np.ndarray
    weights: np.ndarray
    shape: tuple[int, ...]

    @classmethod
    def of(cls, truth: np.ndarray, scores: np.ndarray, seed: int) -> Self:
        share = min(1.0, FALSE_PAIRS / 2 / max(1, truth.size))
        certain = truth | (scores > np.quantile(scores, 1 - share)) if truth.size else truth
        rows, columns = np.nonzero(certain | (np.random.default_rng(seed).random(truth.shape, np.float32) < share))
        return cls(rows, columns, truth[rows, columns], np.where(certain[rows, columns], 1, 1 / share), truth.shape)

    def values(self, feature: np.ndarray) -> np.ndarray:
        """A feature may have one value for all, for each row, for each category or for each cell."""
        return np.broadcast_to(feature, self.shape)[self.rows, self.columns]

    def fit(self, values: Mapping[str, np.ndarray], priors: Mapping[str, Prior]) -> tuple[dict[str, float], np.ndarray]:
        """The likeliest weight for each feature's `values`, and bias for each category."""
        from scipy.optimize import minimize

        design, count, categories = np.array(list(values.values()), float), len(values), self.shape[1]
        own = [priors[name] for name in values]
        start = np.concatenate([[prior.mean for prior in own], np.zeros(categories)])
        precisions = np.concatenate([[prior.deviation**-2 for prior in own], np.full(categories, BIAS_PRECISION)])

        def sums(matrix: np.ndarray, amounts: np.ndarray) -> np.ndarray:
            return np.concatenate(
                [np.einsum("fp,p->f", matrix, amounts), np.bincount(self.columns, amounts, categories)]
            )

        # A weight and a rare category's bias differ in curvature a thousandfold, which L-BFGS is slow to learn.
        units = (precisions + sums(design**2, self.truth / 2)) ** -0.5

        def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
            point = start + units * steps
            logits = np.einsum("f,fp->p", point[:count], design) + point[count:][self.columns]
            errors, pull = expit(logits) - self.truth, precisions * (point - start)
            misfit = -np.sum(self.weights * np.log(np.maximum(1 - np.abs(errors), 1e-300)))
            return misfit + np.sum(pull * (point - start)) / 2, units * (sums(design, self.weights * errors) + pull)

        lowest = [None if p.least is None else (p.least - p.mean) / unit for p, unit in zip(own, units, strict=False)]
        bounds = [(least, None) for least in lowest] + [(None, None)] * categories
        options = {"ftol": 1e-6, "maxiter": 200}
        best = start + units * minimize(loss, 0 * start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        return dict(zip(values, best[:count].tolist(), strict=True)), best[count:]
