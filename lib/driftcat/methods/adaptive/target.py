"""The archive as one period sees it: whose labels count for how much, and which are held out for validation."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from driftcat.features.copies import one_per_story
from driftcat.methods.contract import UNLABELLED, TrainingSet
from driftcat.methods.periods import WELL_LABELLED
from driftcat.model.period import Period
from driftcat.settings.adaptive import AdaptiveSettings

# With fewer representative labels than this, or all of one category, a period is validated on the nearest years.
FEWEST_HELD_OUT = 20
# Fewer unlabelled articles than this say nothing of a period.
FEWEST_UNLABELLED = 20
# With fewer representative labels for each category, the scores are too roughly calibrated for EM.
ENOUGH_FOR_EM = 25
# A category needs this many labels of some kind to do without those of another.
ENOUGH_FOR_A_CATEGORY = 5
FOLDS = 5
# Folds are held out in turn until this many representative labels have been, so a well-labelled period needs only one.
ENOUGH_HELD_OUT = 1_500
LARGEST_FOLD = 4_000
# Fewer articles between the labels and a period are no step towards it, and more only cost time.
FEWEST_BETWEEN, MOST_BETWEEN = 200, 10_000

ValidatedOn = Literal["period", "other years", "nothing"]


class Fold(NamedTuple):
    # One row for each story to validate on.
    rows: np.ndarray
    # Those rows and all their copies, which the fold's models never see.
    hidden: np.ndarray


@dataclass(frozen=True)
class Target:
    """Arrays have a value for each row of the training set; `unlabelled`, `folds` and `between` hold positions."""

    period: Period
    categories: int
    labels: np.ndarray
    own: np.ndarray
    representative: np.ndarray
    # The biased labels, but for those of a category that has next to no others.
    biased: np.ndarray
    # 1 inside the period. Outside, inversely proportional to the distance, with a mean of 1 over the labels.
    nearness: np.ndarray
    unlabelled: np.ndarray
    folds: list[Fold]
    validated_on: ValidatedOn
    years: np.ndarray
    # The unlabelled articles of the years from a backtest's to the period, the furthest from it first.
    between: np.ndarray

    @classmethod
    def of(cls, training: TrainingSet, period: Period, has_terms: np.ndarray) -> Self:
        labels = np.where(has_terms, training.labels, UNLABELLED)
        labelled, categories = labels >= 0, len(training.categories)
        distances = _years_to_fit_for(period, training.years, labelled).distance(training.years)
        own = distances == 0
        nearness = 1 / np.maximum(distances, 1)
        if (labelled & ~own).any():
            nearness[~own] /= nearness[labelled & ~own].mean()
        representative = labelled & training.representative
        biased = labelled & (False if training.biased is None else training.biased)
        unbiased = labelled & ~biased
        biased &= np.bincount(labels[unbiased], minlength=categories)[labels] >= ENOUGH_FOR_A_CATEGORY

        # A pick that looked only at the text leaves the odds of each category, given the text, as they are. So such
        # labels can inform the blend, but a story is first represented by a representative label if it has one.
        candidates = np.flatnonzero(own & unbiased)
        candidates = one_per_story(candidates[np.argsort(~representative[candidates], kind="stable")], training.stories)
        measured = candidates[representative[candidates]]
        others = one_per_story(np.flatnonzero(representative & ~own), training.stories)
        validated_on: ValidatedOn
        if len(measured) >= FEWEST_HELD_OUT and len(np.unique(labels[measured])) > 1:
            held_out, validated_on = _own_folds(candidates, labels, representative), "period"
        elif len(backtest := _backtest_fold(others, labels, distances)) >= FEWEST_HELD_OUT:
            held_out, validated_on = [backtest], "other years"
        else:
            held_out, validated_on = [], "nothing"
        folds = [Fold(rows, np.flatnonzero(training.with_copies(rows))) for rows in held_out]
        unlabelled = np.flatnonzero(own & has_terms & ~labelled)
        between = np.zeros(0, int)
        if validated_on == "other years":
            between = _between(period, training.years, backtest, has_terms & ~labelled & ~own)
        return cls(
            period,
            categories,
            labels,
            own,
            representative,
            biased,
            nearness,
            unlabelled,
            folds,
            validated_on,
            training.years,
            between,
        )

    @property
    def held_out(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, int), *(fold.rows for fold in self.folds)])

    @property
    def suits_em(self) -> bool:
        enough = np.sum(self.own & self.representative) >= ENOUGH_FOR_EM * self.categories
        return self.validated_on == "period" and bool(enough)

    @property
    def typical(self) -> np.ndarray:
        """Some articles like those that the model will score."""
        rows = self.unlabelled if len(self.unlabelled) >= FEWEST_UNLABELLED else np.flatnonzero(~self.biased)
        return rows[:LARGEST_FOLD]

    @property
    def own_labelled(self) -> np.ndarray:
        """A mask of the period's labels that are not biased."""
        return self.own & (self.labels >= 0) & ~self.biased

    def count(self, rows: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """How many of these labelled rows are in each category."""
        return np.bincount(self.labels[rows], None if weights is None else weights[rows], self.categories)

    def halves(self) -> tuple[np.ndarray, np.ndarray]:
        """The earlier and the later half of each category's labelled rows."""
        rows, places = _ranked(np.flatnonzero(self.labels >= 0), self.labels, self.years)
        is_later = places >= self.count(rows)[self.labels[rows]] // 2
        return rows[~is_later], rows[is_later]

    def lacks_labels(self, settings: AdaptiveSettings) -> bool:
        return bool(self.own_labelled.sum() < settings.enough_labels * self.categories)

    def self_labels(self, settings: AdaptiveSettings) -> bool:
        """Whether the period's unlabelled articles could teach it more than its labels have."""
        has_articles = len(self.unlabelled) >= max(self.own_labelled.sum() / 2, FEWEST_UNLABELLED)
        return bool(settings.self_labelling_rounds and self.lacks_labels(settings) and has_articles)

    def without_other_years(self) -> Self:
        """They keep their labels only for the categories that the period has too few of."""
        dropped = ~self.own & (self.count(self.own_labelled)[self.labels] >= ENOUGH_FOR_A_CATEGORY)
        labels = np.where(dropped, UNLABELLED, self.labels)
        return replace(
            self, labels=labels, representative=self.representative & ~dropped, biased=self.biased & ~dropped
        )


def _years_to_fit_for(period: Period, years: np.ndarray, labelled: np.ndarray) -> Period:
    """Thin, well-labelled years may lie at the edge of a period of unlabelled ones. They are no sample of those."""
    inside = period.holds(years)
    sizes, labels = (np.bincount(years[inside], weights) for weights in (None, labelled[inside]))
    lacking = np.flatnonzero(labels < WELL_LABELLED * sizes)
    return Period(lacking[0], lacking[-1]) if 2 * sizes[lacking].sum() > sizes.sum() else period


def _own_folds(rows: np.ndarray, labels: np.ndarray, representative: np.ndarray) -> list[np.ndarray]:
    """Folds with an even part of each category."""
    rows = rows[: FOLDS * LARGEST_FOLD]
    rows = rows[np.argsort(labels[rows], kind="stable")]
    needed = int(np.ceil(ENOUGH_HELD_OUT * FOLDS / max(1, representative[rows].sum())))
    return [np.sort(rows[fold::FOLDS]) for fold in range(min(FOLDS, needed))]


def _backtest_fold(rows: np.ndarray, labels: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The quarter of each category that is nearest in time. Guessing it from the rest takes in some of the drift."""
    rows, places = _ranked(rows, labels, distances)
    return np.sort(rows[places < np.bincount(labels[rows])[labels[rows]] // 4])[:LARGEST_FOLD]


def _ranked(rows: np.ndarray, labels: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows by category and then by key, and each one's place in its category."""
    rows = rows[np.lexsort((keys[rows], labels[rows]))]
    sizes = np.bincount(labels[rows])
    return rows, np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def _between(period: Period, years: np.ndarray, backtest: np.ndarray, unlabelled: np.ndarray) -> np.ndarray:
    first, last = sorted([np.median(years[backtest]), period.first])
    rows = np.flatnonzero(unlabelled & (first < years) & (years < last))[:MOST_BETWEEN]
    rows = rows if len(rows) >= FEWEST_BETWEEN else rows[:0]
    return rows[np.argsort(-period.distance(years[rows]), kind="stable")]
