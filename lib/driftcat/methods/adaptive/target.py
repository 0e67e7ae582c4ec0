"""The archive as one period sees it: whose labels count for how much, and which are held out to judge by."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from driftcat.features.copies import one_per_story
from driftcat.methods.contract import TrainingSet
from driftcat.model.period import Period
from driftcat.settings.adaptive import AdaptiveSettings

# With fewer representative labels than this, or all of one category, a period is judged on the years nearest to it.
FEWEST_HELD_OUT = 20
# Fewer unlabelled articles than this say nothing of a period.
FEWEST_UNLABELLED = 20
# With fewer representative labels for each category, the scores are too roughly calibrated for EM.
ENOUGH_FOR_EM = 25
FOLDS = 5
# Folds are held out in turn until this many representative labels have been, so a well-labelled period needs only one.
ENOUGH_HELD_OUT = 1_500
LARGEST_FOLD = 4_000

ValidatedOn = Literal["period", "other years", "nothing"]


@dataclass(frozen=True)
class Target:
    """Arrays have a value for each row of the training set; `unlabelled` and `folds` hold positions in it."""

    period: Period
    categories: int
    labels: np.ndarray
    own: np.ndarray
    representative: np.ndarray
    # 1 inside the period. Outside, inversely proportional to the distance, with a mean of 1 over the labels.
    nearness: np.ndarray
    unlabelled: np.ndarray
    # The rows to validate on, one for each story, and for each fold a mask of its rows and all their copies.
    folds: list[np.ndarray]
    hidden: list[np.ndarray]
    validated_on: ValidatedOn

    @classmethod
    def of(cls, training: TrainingSet, period: Period, has_terms: np.ndarray) -> Self:
        distances, labels = period.distance(training.years), np.where(has_terms, training.labels, -1)
        own, labelled = distances == 0, labels >= 0
        nearness = 1 / np.maximum(distances, 1)
        if (labelled & ~own).any():
            nearness[~own] /= nearness[labelled & ~own].mean()
        representative = labelled & training.representative
        validated_on: ValidatedOn
        own_rows = one_per_story(np.flatnonzero(representative & own), training.stories)
        other_rows = one_per_story(np.flatnonzero(representative & ~own), training.stories)
        if len(own_rows) >= FEWEST_HELD_OUT and len(np.unique(labels[own_rows])) > 1:
            folds, validated_on = _own_folds(own_rows, labels, representative), "period"
        elif len(backtest := _backtest_fold(other_rows, labels, distances)) >= FEWEST_HELD_OUT:
            folds, validated_on = [backtest], "other years"
        else:
            folds, validated_on = [], "nothing"
        unlabelled = np.flatnonzero(own & has_terms & ~labelled)
        hidden = [training.with_copies(fold) for fold in folds]
        categories = len(training.categories)
        return cls(period, categories, labels, own, representative, nearness, unlabelled, folds, hidden, validated_on)

    @property
    def held_out(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, int), *self.folds])

    @property
    def suits_em(self) -> bool:
        representative = np.sum(self.own & self.representative & (self.labels >= 0))
        return self.validated_on == "period" and bool(representative >= ENOUGH_FOR_EM * self.categories)

    def count(self, rows: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """How many of these labelled rows are in each category."""
        return np.bincount(self.labels[rows], None if weights is None else weights[rows], self.categories)

    def self_labels(self, settings: AdaptiveSettings) -> bool:
        """Whether the period's unlabelled articles could teach it more than its labels have."""
        labels = np.sum(self.own & (self.labels >= 0))
        lacks_labels = labels < settings.enough_labels * self.categories
        has_articles = len(self.unlabelled) >= max(labels / 2, FEWEST_UNLABELLED)
        return bool(settings.self_labelling_rounds and lacks_labels and has_articles)


def _own_folds(rows: np.ndarray, labels: np.ndarray, representative: np.ndarray) -> list[np.ndarray]:
    """Folds with an even part of each category."""
    rows = rows[: FOLDS * LARGEST_FOLD]
    rows = rows[np.argsort(labels[rows], kind="stable")]
    needed = int(np.ceil(ENOUGH_HELD_OUT * FOLDS / max(1, representative[rows].sum())))
    return [np.sort(rows[fold::FOLDS]) for fold in range(min(FOLDS, needed))]


def _backtest_fold(rows: np.ndarray, labels: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The quarter of each category that is nearest in time. Guessing it from the rest replays some of the drift."""
    rows = rows[np.lexsort((distances[rows], labels[rows]))]
    sizes = np.bincount(labels[rows])
    ranks = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.sort(rows[ranks < np.repeat(sizes // 4, sizes)])[:LARGEST_FOLD]
