"""What every block of one period has in common: which rows teach, which are scored, and how much each counts."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from driftcat.methods.adaptive.target import FEWEST_UNLABELLED, Target
from driftcat.settings import Settings

# The most scores of each expert that reach the driver, for the held-out articles and again for the unlabelled ones.
MOST_CELLS = 6_000_000
MOST_UNLABELLED = 3_000


@dataclass(frozen=True)
class Stage:
    """One fit. All but a period's first go on from an earlier one, and `added` are the rows that it did not have."""

    rows: np.ndarray
    added: np.ndarray
    # For each column, the summed weight of the rows that hold it.
    holders: np.ndarray


@dataclass(frozen=True)
class Plan:
    weights: np.ndarray
    # Without any held-out label, so that every fold can go on from it.
    base: Stage
    # Each with the rows that it is scored on.
    folds: list[tuple[Stage, np.ndarray]]
    unbiased: Stage
    # With the biased labels too, if there are any, and the articles on which what they add is measured.
    corrected: Stage | None
    typical: np.ndarray
    unlabelled: np.ndarray

    @classmethod
    def of(cls, target: Target, vectors: sparse.csr_array, settings: Settings) -> Self:
        other_years = np.minimum(1, settings.adaptive.other_years_weight * target.nearness)
        weights, present = np.where(target.own, 1, other_years).astype(np.float32), vectors.sign()
        labelled, positions = target.labels >= 0, np.arange(len(weights))
        unbiased, most_rows = labelled & ~target.biased, MOST_CELLS // target.categories

        def stage(rows: np.ndarray, earlier: np.ndarray) -> Stage:
            return Stage(np.flatnonzero(rows), np.flatnonzero(rows & ~earlier), (weights * rows) @ present)

        hidden = [np.isin(positions, fold.hidden) for fold in target.folds]
        base = unbiased & ~np.any(hidden, axis=0)
        folds = [
            (stage(unbiased & ~rows, base), fold.rows[: most_rows // len(hidden)])
            for fold, rows in zip(target.folds, hidden, strict=True)
        ]
        corrected = stage(labelled, unbiased) if target.biased.any() else None
        follows = settings.adaptive.estimate_shares and len(target.unlabelled) >= FEWEST_UNLABELLED
        unlabelled = target.unlabelled[: follows * min(most_rows, MOST_UNLABELLED)]
        return cls(weights, stage(base, base), folds, stage(unbiased, base), corrected, target.typical, unlabelled)

    @property
    def held_out(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, int), *(rows for _, rows in self.folds)])
