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

    # The lowest among them.
    confidence: float
    guesses: int
    right: int
    # The sum of their confidences, which is how many the model expects to be right.
    expected: float
    # How many are their article's likeliest.
    articles: int


class Band(NamedTuple):
    """The guesses with a confidence from `low` to `high`. Of `total` articles, so many have their likeliest here."""

    low: float
    high: float
    total: int
    guesses: int
    right: int
    expected: float
    articles: int

    @property
    def coverage(self) -> Estimate | None:
        return proportion(self.articles, self.total)

    @property
    def precision(self) -> Estimate | None:
        return proportion(self.right, self.guesses)

    @property
    def mean_confidence(self) -> float | None:
        return self.expected / self.guesses if self.guesses else None


class Reliability:
    def __init__(self, guesses: Iterable[ScoredGuesses], articles: int) -> None:
        """`articles` includes those with no answer."""
        self.articles = articles
        self._answers = sorted(guesses)

    def at_least(self, threshold: float) -> Band:
        return self._band(threshold, 1, (group for group in self._answers if group.confidence >= threshold))

    @property
    def bins(self) -> list[Band]:
        """Equal ranges of confidence, less the empty ones."""
        binned = groupby(self._answers, lambda one: min(int(one.confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1))
        return [self._band(place / CALIBRATION_BINS, (place + 1) / CALIBRATION_BINS, own) for place, own in binned]

    @property
    def calibration_error(self) -> Estimate | None:
        """The mean gap between a bin's confidence and its precision. Chance adds at most the bins' absolute errors."""
        measured = [(band, precision) for band in self.bins if (precision := band.precision)]
        if not (answered := sum(band.guesses for band, _ in measured)):
            return None
        gap = sum(abs(band.right - band.expected) for band, _ in measured) / answered
        errors = [(precision.high - precision.low) / (2 * Z) * band.guesses / answered for band, precision in measured]
        # The mean and the deviation of a sum of half-normal variables.
        chance = math.sqrt(2 / math.pi) * sum(errors) + Z * math.sqrt(1 - 2 / math.pi) * math.hypot(*errors)
        return bounded(gap, gap - chance, gap + chance)

    def _band(self, low: float, high: float, groups: Iterable[ScoredGuesses]) -> Band:
        _, *totals = map(sum, zip(ScoredGuesses(0, 0, 0, 0, 0), *groups, strict=True))
        return Band(low, high, self.articles, *totals)
