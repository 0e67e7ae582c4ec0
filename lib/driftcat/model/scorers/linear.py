"""What every scorer of term vectors offers, and the dense linear one."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from scipy import sparse


class Scorer(Protocol):
    """A frozen dataclass whose fields are arrays, CSR matrices or JSON values, so that it can be saved."""

    kind: ClassVar[str]

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        """One row for each article and one column for each category."""

    def contributions(self, vector: sparse.csr_array, category: int) -> np.ndarray:
        """What each stored value of a one-row matrix adds to the category's score."""


@dataclass(frozen=True)
class LinearScorer:
    """`weights` has a row for each column of the vectors, and a column for each category."""

    kind: ClassVar[str] = "linear"

    weights: np.ndarray
    intercepts: np.ndarray

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        return vectors @ self.weights + self.intercepts

    def contributions(self, vector: sparse.csr_array, category: int) -> np.ndarray:
        weights = self.weights[vector.indices]
        # What a term adds to every category alike decides nothing.
        return vector.data * (weights[:, category] - weights.mean(axis=1))
