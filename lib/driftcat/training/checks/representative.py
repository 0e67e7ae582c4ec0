"""Which labels are a representative sample of their period. Only those set shares, confidence and reported quality."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from driftcat.features.members import category_sizes, holds
from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.methods.contract import TrainingSet
from driftcat.methods.periods import WELL_LABELLED
from driftcat.model.period import Period, nearest_period
from driftcat.training.checks.centroids import nearest_centroid
from driftcat.training.sample import Sample

FEWEST_IN_A_GROUP = 10
# A well-labelled year of this many articles is a census, in which it hardly matters how the labels came.
FEWEST_IN_A_CENSUS = 200
# Labels are corrections if they agree with what was published this seldom, against what its confidence promised.
# The gap is wide because a drifting model promises too much.
SELDOM, HARDLY_EVER = 0.6, 0.1
STANDARD_ERRORS = 3
# Once a period has had this many representative labels, its confidence is held to more of its promise.
CALIBRATING_LABELS, SELDOM_IF_CALIBRATED = 100, 0.75
# Labels are confirmations if none disagrees, where the confidence promised this many errors.
EXPECTED_ERRORS = 10
# A group lacks a category that has under this part of its due. It is narrow if those hold this much of the period.
LACKING, NARROW = 0.25, 1 / 3
# How many articles the shares of a period are guessed from, and how many labels of each category teach the guesser.
FEWEST_GUESSED, MOST_GUESSED, TEACHERS = 100, 2_000, 200
FEWEST_TEACHERS = 5


def census_years(archive: ArchiveCounts) -> list[int]:
    return [
        year
        for year, articles in archive.articles.items()
        if articles >= FEWEST_IN_A_CENSUS and archive.labels[year] >= WELL_LABELLED * articles
    ]


def with_labels_sorted_out(sample: Sample, periods: Sequence[Period], archive: ArchiveCounts) -> Sample:
    """The sample with its `representative` and `biased` labels marked. `periods` are all of the archive's."""
    training = sample.training
    labelled, owners = training.labels >= 0, nearest_period(periods, training.years)
    in_doubt, biased = labelled & ~np.isin(training.years, census_years(archive)), np.zeros(len(labelled), bool)
    runs, by_model = sample.origins.run.to_numpy(), (sample.origins.picked_by == "model").to_numpy()
    for position, period in enumerate(periods):
        rows = np.flatnonzero(in_doubt & (owners == position))
        mix, narrow = _CategoryMix(training, period, rows), np.zeros(len(labelled), bool)
        for group in sorted(sample.grouped(rows, FEWEST_IN_A_GROUP), key=lambda group: runs[group].min()):
            earlier = rows[runs[rows] < runs[group].min()]
            was_calibrated = np.sum(~(biased[earlier] | narrow[earlier] | by_model[earlier])) >= CALIBRATING_LABELS
            biased[group] = _follows_the_model(sample, group, SELDOM_IF_CALIBRATED if was_calibrated else SELDOM)
            narrow[group] = not biased[group[0]] and mix.is_narrow(group)
        # An archive may come as one file for each category.
        if narrow.any() and mix.is_narrow(np.flatnonzero(narrow)):
            biased |= narrow
    # Among a handful of labels every group may look narrow, and there is nothing better to go by.
    if np.array_equal(biased, labelled):
        biased[:] = False
    representative = labelled & ~biased & ~by_model
    return replace(sample, training=replace(training, representative=representative, biased=biased))


def _follows_the_model(sample: Sample, group: np.ndarray, seldom: float) -> bool:
    """Whether the articles were chosen for being published wrongly, or for being published rightly."""
    origins = sample.origins.iloc[group]
    # chosen_lists.py has found so.
    if origins.biased.notna().mean() > 0.5:
        return True
    known = (origins.published.notna() & origins.published_confidence.notna()).to_numpy()
    confidence = origins.published_confidence.to_numpy(float)[known]
    agreed = holds(sample.training.members[group[known]], sample.positions(origins.published[known])).sum()
    expected, spread = confidence.sum(), np.sqrt(confidence @ (1 - confidence))
    if agreed < HARDLY_EVER * expected:
        return True
    # A sheet's rows were not chosen by a person, who can only have left out those that looked right.
    if origins.picked_by.notna().all():
        return False
    are_partly_corrections = agreed < min(seldom * expected, expected - STANDARD_ERRORS * spread)
    are_confirmations = agreed == len(confidence) and agreed - expected >= EXPECTED_ERRORS
    return bool(are_partly_corrections or are_confirmations)


class _CategoryMix:
    """Compares the categories in a group of labels with those that the period's articles seem to have."""

    def __init__(self, training: TrainingSet, period: Period, doubted: np.ndarray) -> None:
        self._training, self._period, self._doubted = training, period, doubted

    def is_narrow(self, group: np.ndarray) -> bool:
        """Labels picked by quota are not narrow: within each category they are a random sample."""
        members = self._training.members[group]
        counts = category_sizes(members)
        shares, even_share = counts / len(group), 1 / len(counts)
        if shares.min() >= LACKING * even_share:
            return False
        lacking = shares < LACKING * np.minimum(self._guessed_shares, even_share)
        # Good and Turing's estimate of what a random sample of this size misses.
        missed_by_chance = np.mean(members @ (counts == 1))
        return bool(self._guessed_shares[lacking].sum() > NARROW + missed_by_chance)

    @cached_property
    def _guessed_shares(self) -> np.ndarray:
        """The labels in doubt teach only categories that have no others, or they would claim all that is new."""
        training = self._training
        distances = self._period.distance(training.years)
        nearest_first = np.argsort(distances, kind="stable")
        is_doubted = np.isin(nearest_first, self._doubted)
        # By category, and in each the nearest first.
        categories, places = training.members[nearest_first].T.tocsr().nonzero()
        has_others = np.bincount(categories, ~is_doubted[places]) >= FEWEST_TEACHERS
        may_teach = ~(is_doubted[places] & has_others[categories])
        categories, places = categories[may_teach], places[may_teach]
        teaches = np.arange(len(categories)) - np.searchsorted(categories, categories) < TEACHERS
        teachers = nearest_first[places[teaches]]
        # A period with next to no articles borrows its neighbours'.
        own = np.sum(distances == 0)
        guessed = nearest_first[: MOST_GUESSED if own < FEWEST_GUESSED else min(own, MOST_GUESSED)]
        rows = np.union1d(guessed, teachers)
        entries = np.searchsorted(rows, teachers), categories[teaches]
        taught = sparse.csr_array((teaches[teaches], entries), shape=(len(rows), len(training.categories)))
        guesses = nearest_centroid(training.documents.take(rows), taught, np.searchsorted(rows, guessed))
        return np.bincount(guesses, minlength=len(training.categories)) / len(guesses)
