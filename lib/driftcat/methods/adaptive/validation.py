"""What the folds' experts make of the labels that were held out from them."""

from dataclasses import dataclass, field

import numpy as np

from driftcat.learners.blend import Blend, Scores
from driftcat.learners.calibration import Calibration
from driftcat.methods.adaptive.target import Target


@dataclass(frozen=True)
class Validation:
    """Every held-out label informs the blend. Only the representative ones set confidence and measure quality."""

    target: Target
    # For each fold, each expert's scores for its rows.
    folds: list[dict[str, np.ndarray]] = field(default_factory=list)

    @property
    def answers(self) -> np.ndarray:
        return self.target.labels[self.target.held_out]

    @property
    def measured(self) -> np.ndarray:
        """A mask of the held-out rows whose labels are representative."""
        return self.target.representative[self.target.held_out]

    @property
    def scores(self) -> Scores:
        return {name: np.concatenate([fold[name] for fold in self.folds]) for name in self.folds[0]}

    def blend(self, defaults: dict[str, float]) -> Blend:
        if not self.folds:
            return Blend(defaults, np.zeros(self.target.categories))
        return Blend.fit(self.scores, self.answers, defaults)

    def hits(self, blend: Blend, offsets: np.ndarray | float = 0.0) -> np.ndarray:
        return (blend.evidence(self.scores) + offsets).argmax(axis=1) == self.answers

    def calibration(self, blend: Blend, shares: np.ndarray) -> Calibration:
        calibration = Calibration(1.0, np.log(shares))
        if not self.folds:
            return calibration
        evidence = blend.evidence(self.scores)[self.measured]
        return calibration.fit_confidence(evidence, self.answers[self.measured], self._weights(shares))

    def accuracy(self, blend: Blend, shares: np.ndarray) -> tuple[float, float]:
        """The held-out accuracy where categories have these shares, and its standard error."""
        weights = self._weights(shares)
        accuracy = np.average(self.hits(blend, np.log(shares))[self.measured], weights=weights)
        # As in the Agresti-Coull interval, a few labels that are all guessed right do not prove certainty.
        size = weights.sum() ** 2 / (weights @ weights)
        centre = (accuracy * size + 2) / (size + 4)
        return float(accuracy), float(np.sqrt(centre * (1 - centre) / (size + 4)))

    def _weights(self, shares: np.ndarray) -> np.ndarray:
        """Labels may have been picked by quota, so each counts as its category does in the period."""
        rows, answers = self.target.held_out[self.measured], self.answers[self.measured]
        return shares[answers] / (self.target.count(rows)[answers] + 1)
