"""Z-normalisation, which makes one-vs-rest scores comparable between categories."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# Each category's spread is drawn towards the common one as if by this many rows.
PRIOR_ROWS = 20


@dataclass(frozen=True)
class ScoreNorm:
    """Scales each category's scores about `centre`, so that they spread alike on other categories' articles.

    A catch-all category scores widely on those, and would otherwise win whatever the others do not recognise.
    """

    centre: float = 0.0
    scales: np.ndarray | float = 1.0

    @classmethod
    def fit(cls, scores: np.ndarray, labels: np.ndarray) -> Self:
        others = labels[:, None] != np.arange(scores.shape[1])
        sizes = others.sum(axis=0)
        squares = (others * (scores - (others * scores).sum(axis=0) / np.maximum(sizes, 1)) ** 2).sum(axis=0)
        if not squares.any():
            return cls()
        spreads = np.sqrt((squares + PRIOR_ROWS * squares.sum() / sizes.sum()) / (sizes + PRIOR_ROWS))
        return cls(float(np.median(scores)), (spreads.mean() / spreads).astype(np.float32))

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return (scores - self.centre) * self.scales
