"""The expert on sentence vectors: linear discriminant analysis.

How vectors scatter within a category changes slowly, so old labels can teach that. The period's own labels then
have only the categories' centres to settle, and a few are enough.
"""

import numpy as np

from driftcat.model.scorers.embedding import EmbeddingScorer, directions

SCATTER_ROWS = 20_000
# The part of the scatter that is taken to be alike in every direction.
SHRINKAGE = 0.3


def shrunk_precision(residuals: np.ndarray) -> np.ndarray:
    """The inverse covariance of vectors from which their centres have been taken."""
    scatter = (residuals.T @ residuals).astype(float) / max(1, len(residuals))
    even = np.eye(len(scatter)) * max(np.trace(scatter), 1e-6) / len(scatter)
    return np.linalg.inv((1 - SHRINKAGE) * scatter + SHRINKAGE * even)


class Discriminants:
    def __init__(self, embeddings: np.ndarray, labels: np.ndarray, weights: np.ndarray, categories: int) -> None:
        """Rows of weight 0 are left out. The rest must be in random order."""
        rows = np.flatnonzero(weights)
        vectors, members = directions(embeddings[rows]), labels[rows, None] == np.arange(categories)
        weighted = (members * weights[rows, None]).astype(np.float32)
        self._sums, self._sizes = weighted.T @ vectors, weighted.sum(axis=0)
        self._middle = vectors.sum(axis=0) / max(1, len(rows))

        residuals = vectors[:SCATTER_ROWS] - self._centres(self._sums, self._sizes)[labels[rows[:SCATTER_ROWS]]]
        self._precision = shrunk_precision(residuals)

    def from_labels(self) -> EmbeddingScorer:
        return self._scorer(self._centres(self._sums, self._sizes))

    def with_guesses(self, embeddings: np.ndarray, weights: np.ndarray) -> EmbeddingScorer:
        """`weights` says how much each of these further articles counts in each category."""
        sums = self._sums + weights.T.astype(np.float32) @ directions(embeddings)
        return self._scorer(self._centres(sums, self._sizes + weights.sum(axis=0)))

    def _centres(self, sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Each category starts with one article in the middle, so a couple of labels do not put it far out."""
        return (sums + self._middle) / (sizes + 1)[:, None]

    def _scorer(self, centres: np.ndarray) -> EmbeddingScorer:
        """Each score is a Gaussian's log-likelihood, less what all categories share."""
        weights = self._precision @ (centres - self._middle).T
        return EmbeddingScorer(weights, -np.einsum("cd,dc->c", centres + self._middle, weights) / 2)
