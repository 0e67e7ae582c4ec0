"""The expert on sentence vectors: each category's centre against all articles, as in linear discriminant analysis."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from driftcat.methods.adaptive.discriminants import SCATTER_ROWS, shrunk_precision
from driftcat.model.scorers.embedding import EmbeddingScorer, directions


@dataclass(frozen=True)
class Whitening:
    """The vectors' mean and inverse covariance. They need no labels, so every category and fold shares them."""

    middle: np.ndarray
    precision: np.ndarray

    @classmethod
    def of(cls, embeddings: np.ndarray) -> Self:
        vectors = directions(embeddings[:SCATTER_ROWS], np.float64)
        middle = vectors.mean(axis=0)
        return cls(middle, shrunk_precision(vectors - middle))

    def scorer(self, embeddings: np.ndarray, members: sparse.csr_array) -> EmbeddingScorer:
        """Log-likelihood ratios, from each article's weight in each category. One more article sits in the middle."""
        rows = np.unique(members.indices)
        offsets = members[:, rows] @ (directions(embeddings[rows]) - self.middle) / (members.sum(axis=1)[:, None] + 1)
        weights = self.precision @ offsets.T
        return EmbeddingScorer(weights, -np.einsum("cd,dc->c", self.middle + offsets / 2, weights))
