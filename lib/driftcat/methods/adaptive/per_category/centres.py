"""The expert on sentence vectors: each category's centre against all articles, as in linear discriminant analysis."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from driftcat.model.scorers.embedding import EmbeddingScorer, directions

SCATTER_ROWS = 20_000
# The part of the scatter that is taken to be alike in every direction.
SHRINKAGE = 0.3


@dataclass(frozen=True)
class Whitening:
    """The vectors' mean and inverse covariance. They need no labels, so every category and fold shares them."""

    middle: np.ndarray
    precision: np.ndarray

    @classmethod
    def of(cls, embeddings: np.ndarray) -> Self:
        vectors = directions(embeddings[:SCATTER_ROWS], np.float64)
        scatter = np.cov(vectors, rowvar=False, bias=True)
        even = np.eye(len(scatter)) * max(np.trace(scatter), 1e-6) / len(scatter)
        return cls(vectors.mean(axis=0), np.linalg.inv((1 - SHRINKAGE) * scatter + SHRINKAGE * even))

    def scorer(self, embeddings: np.ndarray, members: sparse.csr_array) -> EmbeddingScorer:
        """Log-likelihood ratios, from each article's weight in each category. One more article sits in the middle."""
        rows = np.unique(members.indices)
        offsets = members[:, rows] @ (directions(embeddings[rows]) - self.middle) / (members.sum(axis=1)[:, None] + 1)
        weights = self.precision @ offsets.T
        return EmbeddingScorer(weights, -np.einsum("cd,dc->c", self.middle + offsets / 2, weights))
