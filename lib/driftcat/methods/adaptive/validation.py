"""What the folds' experts make of the labels that were held out from them."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import log_softmax

from driftcat.learners.blend import Blend, Scores
from driftcat.learners.calibration import Calibration
from driftcat.learners.priors import shares_of
from driftcat.methods.adaptive.target import Target

# The encoder counts only if it makes a period's own held-out labels likelier by this many standard errors.
ENCODER_EVIDENCE = 2.0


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
        scores, answers = self.scores, self.answers
        blend = Blend.fit(scores, answers, defaults)
        of_terms = {name: weight for name, weight in defaults.items() if not name.endswith("encoder")}
        # A backtest lacks the period's new words, which are what the encoder is for.
        if len(of_terms) == len(defaults) or self.target.validated_on != "period":
            return blend
        without = Blend.fit(scores, answers, of_terms)
        gains = self._log_likelihoods(blend) - self._log_likelihoods(without)
        if gains.sum() > ENCODER_EVIDENCE * np.linalg.norm(gains):
            return blend
        return Blend(dict.fromkeys(defaults, 0.0) | without.weights, without.biases)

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

    def _log_likelihoods(self, blend: Blend) -> np.ndarray:
        mix = np.log(shares_of(self.target.count(self.target.held_out)))
        return log_softmax(blend.evidence(self.scores) + mix, axis=1)[np.arange(len(self.answers)), self.answers]

    def _weights(self, shares: np.ndarray) -> np.ndarray:
        """Labels may have been picked by quota, so each counts as its category does in the period."""
        rows, answers = self.target.held_out[self.measured], self.answers[self.measured]
        return shares[answers] / (self.target.count(rows)[answers] + 1)
