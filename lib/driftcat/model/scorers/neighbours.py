"""Scoring by a vote of the nearest training articles."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class NeighbourScorer:
    """`index` has a row for each term and a column for each training article, whose category is in `labels`."""

    kind: ClassVar[str] = "neighbours"

    index: sparse.csr_array
    labels: np.ndarray
    neighbours: int
    categories: int

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        # Numba is slow to import, and a linear model is scored without it.
        from driftcat.learners.neighbours import vote_shares

        return vote_shares(self.index, self.labels, vectors, self.neighbours, self.categories)

    def contributions(self, vector: sparse.csr_array, category: int) -> np.ndarray:
        from driftcat.learners.neighbours import nearest

        (rows,), (similarities,) = nearest(self.index, vector, self.neighbours)
        voters = rows[(similarities > 0) & (self.labels[rows] == category)]
        return vector.data * self.index[vector.indices][:, voters].sum(axis=1) / (similarities.sum() or 1)
