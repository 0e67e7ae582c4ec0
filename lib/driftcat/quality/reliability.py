"""How often guesses are right at each confidence: calibration, and coverage against precision."""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from driftcat.quality.intervals import Estimate, Z, bounded, proportion

THRESHOLDS = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
CALIBRATION_BINS = 10


class ScoredGuesses(NamedTuple):
    """One guess, or several of nearly one confidence with no threshold or bin's edge between them."""

    # The lowest among them, or None if the model gave no answer.
    confidence: float | None
    articles: int
    right: int
    # The sum of their confidences, which is how many the model expects to be right.
    expected: float


class Band(NamedTuple):
    """The guesses with a confidence from `low` to `high`, out of `total` articles."""

    low: float
    high: float
    total: int
    articles: int
    right: int
    expected: float

    @property
    def coverage(self) -> Estimate | None:
        return proportion(self.articles, self.total)

    @property
    def precision(self) -> Estimate | None:
        return proportion(self.right, self.articles)

    @property
    def mean_confidence(self) -> float | None:
        return self.expected / self.articles if self.articles else None


class Reliability:
    def __init__(self, guesses: Iterable[ScoredGuesses]) -> None:
        guesses = list(guesses)
        self.articles = sum(group.articles for group in guesses)
        self._answers = sorted((group.confidence, group) for group in guesses if group.confidence is not None)

    def at_least(self, threshold: float) -> Band:
        return self._band(threshold, 1, (group for confidence, group in self._answers if confidence >= threshold))

    @property
    def bins(self) -> list[Band]:
        """Equal ranges of confidence, less the empty ones."""
        binned = groupby(self._answers, lambda answer: min(int(answer[0] * CALIBRATION_BINS), CALIBRATION_BINS - 1))
        return [
            self._band(place / CALIBRATION_BINS, (place + 1) / CALIBRATION_BINS, (group for _, group in answers))
            for place, answers in binned
        ]

    @property
    def calibration_error(self) -> Estimate | None:
        """The mean gap between a bin's confidence and its precision. Chance adds at most the bins' absolute errors."""
        measured = [(band, precision) for band in self.bins if (precision := band.precision)]
        if not (answered := sum(band.articles for band, _ in measured)):
            return None
        gap = sum(abs(band.right - band.expected) for band, _ in measured) / answered
        errors = [(precision.high - precision.low) / (2 * Z) * band.articles / answered for band, precision in measured]
        # The mean and the deviation of a sum of half-normal variables.
        chance = math.sqrt(2 / math.pi) * sum(errors) + Z * math.sqrt(1 - 2 / math.pi) * math.hypot(*errors)
        return bounded(gap, gap - chance, gap + chance)

    def _band(self, low: float, high: float, groups: Iterable[ScoredGuesses]) -> Band:
        articles, right, expected = 0, 0, 0.0
        for group in groups:
            articles, right, expected = articles + group.articles, right + group.right, expected + group.expected
        return Band(low, high, self.articles, articles, right, expected)
