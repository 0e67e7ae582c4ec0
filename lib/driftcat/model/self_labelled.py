"""The articles that a model was trained on with its own guesses."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class SelfLabelled:
    """A model is surer of these than of new articles, but no more often right, so their log-odds are shifted down.

    They are recognised by their terms, so an exported model gives the same confidence as the job that fitted it.
    """

    fingerprints: np.ndarray
    shift: float

    @classmethod
    def of(cls, vectors: sparse.csr_array, shift: float) -> Self:
        return cls(np.unique(_fingerprints(vectors)), shift)

    def shifts(self, vectors: sparse.csr_array) -> np.ndarray:
        asked = _fingerprints(vectors)
        return self.shift * (self.fingerprints.take(np.searchsorted(self.fingerprints, asked), mode="clip") == asked)


def _fingerprints(vectors: sparse.csr_array) -> np.ndarray:
    """The sum of a hash of each row's columns, wrapping at 64 bits."""
    hashes = (vectors.indices.astype(np.uint64) + 1) * np.uint64(0x9E3779B97F4A7C15)
    hashes ^= hashes >> 29
    return np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(hashes)])[vectors.indptr])
