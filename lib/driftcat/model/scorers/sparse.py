"""One linear model for each category, with only its largest weights."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse


def name_matches(vectors: sparse.csr_array, name_words: sparse.csr_array) -> np.ndarray:
    """How much of each category's name an article holds, from 0 to 1. Squaring makes half a name worth little."""
    return (vectors.sign() @ name_words).toarray() ** 2


def log_lengths(vectors: sparse.csr_array) -> np.ndarray:
    """A column. Rows have one length, so a model cannot otherwise tell that a long article has more subjects."""
    return np.log1p(np.diff(vectors.indptr), dtype=np.float32)[:, None]


@dataclass(frozen=True)
class SparseScorer:
    """The matrices have a row for each column of the vectors, and a column for each category.

    `name_words` holds each word's share of a category's name.
    """

    kind: ClassVar[str] = "sparse"

    weights: sparse.csr_array
    intercepts: np.ndarray
    name_words: sparse.csr_array | None = None
    name_weight: float = 0.0
    length_weight: float = 0.0

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        scores = (vectors @ self.weights).toarray() + self.intercepts + self.length_weight * log_lengths(vectors)
        if self.name_words is not None:
            scores += self.name_weight * name_matches(vectors, self.name_words)
        return scores

    def contributions(self, vector: sparse.csr_array, category: int) -> np.ndarray:
        amounts = vector.data * self.weights[vector.indices][:, [category]].toarray()[:, 0]
        if self.name_words is not None:
            shares = self.name_words[vector.indices][:, [category]].toarray()[:, 0]
            amounts += self.name_weight * shares * shares.sum()
        return amounts
