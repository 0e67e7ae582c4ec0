"""Looking at each batch of new labels before any model learns from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from driftcat.features.copies import one_per_story, story_of
from driftcat.methods.archive_counts import Batch
from driftcat.model.period import Period, nearest_period
from driftcat.model.period_model import PeriodModel
from driftcat.training.checks.centroids import nearest_centroid
from driftcat.training.sample import Sample

# Fewer labels than this cannot be told from noise, and more than this add nothing to the tests.
FEWEST_TESTED, MOST_TESTED = 20, 1_000
# A model bears labels out if it agrees with them beyond chance, or ranks those it disagrees with well above the middle.
LEAST_KAPPA, LEAST_PERCENTILE = 0.15, 0.6
# Labels of a few categories that no model bears out may be a real change, if they foretell each other this often.
LEARNABLE = 0.7
# A batch is taken to be of one category if that has this share of it.
ONE_CATEGORY = 0.6


@dataclass
class Screening:
    # Each batch to hold back, with the reason.
    refused: dict[Batch, str] = field(default_factory=dict)
    # Rows whose labels no model in use bears out, but which may be a real change. The fitted model must settle it.
    doubtful: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))


class _Support(NamedTuple):
    """How a model in use sees some labels."""

    agreement: float
    chance: float
    percentile: float

    @property
    def is_enough(self) -> bool:
        return _beats_chance(self.agreement, self.chance) or self.percentile >= LEAST_PERCENTILE


def screen_labels(
    sample: Sample, new: np.ndarray, periods: Sequence[Period], model_of: Callable[[Period], PeriodModel]
) -> Screening:
    """`new` masks the labels to test, and `periods` are those of the models in use."""
    training, screening = sample.training, Screening()
    for group in sample.grouped(np.flatnonzero(new), FEWEST_TESTED):
        own = periods[nearest_period(periods, np.median(training.years[group], keepdims=True))[0]]
        tested = group[np.isin(sample.names(training.labels[group]), model_of(own).categories)][:MOST_TESTED]
        tested = tested[one_per_story(np.arange(len(tested)), story_of(training.documents.take(tested)))]
        if len(tested) < FEWEST_TESTED:
            continue
        others = _others_nearby(sample, group)
        support = _support(model_of(own), sample, tested, others)
        # Old years may be relabelled to match the new ones, against all that their own model has learnt.
        if support.is_enough or _support(model_of(max(periods)), sample, tested, others).is_enough:
            continue
        learnt, by_chance = _learnt_share(sample, tested, others)
        if learnt >= LEARNABLE and len(np.unique(training.labels[tested])) <= len(training.categories) / 2:
            screening.doubtful = np.union1d(screening.doubtful, group)
            continue
        fault = "contradict the earlier labels" if _beats_chance(learnt, by_chance) else "cannot be learnt"
        reason = (
            f"they {fault}: of {len(tested):,} tested, the model in use agrees with {support.agreement:.0%} (chance: "
            f"{support.chance:.0%}), and one trained on the rest of them with {learnt:.0%} (chance: {by_chance:.0%})"
        )
        screening.refused |= dict.fromkeys(sample.batches(group), reason)
    return screening


def _others_nearby(sample: Sample, group: np.ndarray) -> np.ndarray:
    """Other articles of the group's years, and if those are few, of the nearest."""
    years = sample.training.years
    others = np.setdiff1d(np.arange(len(years)), group)
    distances = Period(years[group].min(), years[group].max()).distance(years[others])
    wanted = np.clip(np.sum(distances == 0), 5 * FEWEST_TESTED, MOST_TESTED)
    return others[np.argsort(distances, kind="stable")[:wanted]]


def _support(model: PeriodModel, sample: Sample, tested: np.ndarray, others: np.ndarray) -> _Support:
    """A true correction is one that the model came near to making: of its second choices, it is among the likelier."""
    labels = pd.Index(model.categories).get_indexer(sample.names(sample.training.labels[tested]))
    tested, labels = tested[labels >= 0], labels[labels >= 0]
    if not len(tested):
        return _Support(0, 0, 0)
    probabilities = model.probabilities(sample.training.documents.take(np.concatenate([tested, others])).compacted())
    guesses = probabilities.argmax(axis=1)
    if len(model.categories) > 2:
        # Shares of what the first choice leaves, so that articles which the model is sure of compare with the rest.
        probabilities[np.arange(len(guesses)), guesses] = 0
        probabilities /= probabilities.sum(axis=1, keepdims=True) + 1e-300
    missed = np.flatnonzero(guesses[: len(labels)] != labels)
    percentiles = [
        np.mean(probabilities[guesses != label, label] < probabilities[row, label])
        for row, label in zip(missed, labels[missed], strict=True)
    ]
    guessed_shares = np.bincount(guesses, minlength=len(model.categories)) / len(guesses)
    percentile = float(np.mean(percentiles)) if percentiles else 1.0
    return _Support(1 - len(missed) / len(labels), guessed_shares[labels].mean(), percentile)


def _learnt_share(sample: Sample, tested: np.ndarray, others: np.ndarray) -> tuple[float, float]:
    """How many of the labels the rest of them foretell, and how many the commonest class has."""
    rows, labels = tested, sample.training.labels[tested]
    if np.bincount(labels).max() > ONE_CATEGORY * len(labels):
        # There is nothing to tell such labels from but other articles.
        rows = np.concatenate([tested, others[: len(tested)]])
        labels = np.pad(labels, (0, len(rows) - len(tested)), constant_values=len(sample.training.categories))
    guesses = nearest_centroid(sample.training.documents.take(rows), labels)
    return float(np.mean(guesses == labels)), np.bincount(labels).max() / len(labels)


def _beats_chance(accuracy: float, chance: float) -> bool:
    return accuracy - chance >= LEAST_KAPPA * (1 - chance)
