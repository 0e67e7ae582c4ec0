"""Looking at each batch of new labels before any model learns from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from driftcat.errors import named
from driftcat.features.copies import one_per_story, story_of
from driftcat.features.members import category_sizes, holds
from driftcat.learners.decisions import leaders
from driftcat.methods.archive_counts import Batch
from driftcat.model.period import Period, nearest_period
from driftcat.model.period_model import PeriodModel
from driftcat.training.checks.centroids import nearest_centroid
from driftcat.training.sample import Sample

# Fewer labels than this cannot be told from noise, and more than this add nothing to the tests.
FEWEST_TESTED, MOST_TESTED = 20, 1_000
# A model bears labels out if it agrees with them beyond chance, or ranks those it disagrees with well above the middle.
LEAST_KAPPA, LEAST_PERCENTILE = 0.15, 0.6
# Categories have been swapped if a model gives this share of each one's articles to the next, and this many.
SWAPPED_SHARE, FEWEST_SWAPPED = 0.5, 8
# Labels of a few categories that no model bears out may be a real change, if they foretell each other this often.
LEARNABLE = 0.7
# A batch is taken to be of one category if that has this share of it.
ONE_CATEGORY = 0.6
# A category that is not among this many of a model's likeliest counts as ruled out.
RANKED = 200


@dataclass
class Screening:
    # Each batch to hold back, with the reason.
    refused: dict[Batch, str] = field(default_factory=dict)
    # Rows whose labels no model in use bears out, but which may be a real change. The fitted model must settle it.
    doubtful: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    # Rows of batches that were too small to test.
    untested: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))

    def bears_out(self, rows: np.ndarray) -> bool:
        """Whether a model in use bore out most of these labels, in this run or an earlier one."""
        return bool(np.isin(rows, np.concatenate([self.doubtful, self.untested])).mean() < 0.5)


def screen_labels(
    sample: Sample, new: np.ndarray, periods: Sequence[Period], model_of: Callable[[Period], PeriodModel]
) -> Screening:
    """`new` masks the labels to test, and `periods` are those of the models in use."""
    training, screening = sample.training, Screening()
    for group in sample.grouped(np.flatnonzero(new), FEWEST_TESTED):
        own = periods[nearest_period(periods, np.median(training.years[group], keepdims=True))[0]]
        tested = group[np.diff(sample.members_for(model_of(own), group).indptr) > 0][:MOST_TESTED]
        tested = tested[one_per_story(np.arange(len(tested)), story_of(training.documents.take(tested)))]
        if len(tested) < FEWEST_TESTED:
            screening.untested = np.union1d(screening.untested, group)
            continue
        others = _others_nearby(sample, group)
        opinion = _Opinion(model_of(own), sample, tested, others)
        # Old years may be relabelled to match the new ones, against all that their own model has learnt.
        if opinion.bears_out() or _Opinion(model_of(max(periods)), sample, tested, others).bears_out():
            continue
        learnt, by_chance = _learnt_share(sample, tested, others)
        if swapped := opinion.swapped():
            reason = f"they seem to swap {named(swapped)}"
        elif learnt >= LEARNABLE and len(np.unique(training.members[tested].indices)) <= len(training.categories) / 2:
            screening.doubtful = np.union1d(screening.doubtful, group)
            continue
        else:
            reason = (
                "they contradict the earlier labels" if _beats_chance(learnt, by_chance) else "they cannot be learnt"
            )
        reason += (
            f": of {len(tested):,} tested, the model in use agrees with {opinion.agreement:.0%} (chance: "
            f"{opinion.chance:.0%}), and one trained on the rest of them with {learnt:.0%} (chance: {by_chance:.0%})"
        )
        screening.refused |= dict.fromkeys(sample.batches(group), reason)
    return screening


class _Opinion:
    """How a model in use sees some labels. `others` are articles to compare theirs with."""

    def __init__(self, model: PeriodModel, sample: Sample, tested: np.ndarray, others: np.ndarray) -> None:
        tested = tested[np.diff(sample.members_for(model, tested).indptr) > 0]
        self._members, self._categories = sample.members_for(model, tested), model.categories
        documents = sample.training.documents.take(np.concatenate([tested, others])).compacted()
        self._multi_label = model.multi_label
        self._probabilities = model.likeliest(documents, RANKED)
        self._given = model.given(documents.take(np.arange(len(tested)))).astype(bool)
        self._all_guesses, self._confidence = leaders(self._probabilities)
        self._agrees = holds(self._members, self._all_guesses)
        guessed_shares = np.bincount(self._all_guesses + 1, minlength=len(model.categories) + 1)[1:] / len(documents)
        self.agreement = self._agrees.sum() / max(1, len(tested))
        self.chance = guessed_shares[self._members.indices].sum() / max(1, len(tested))

    def bears_out(self) -> bool:
        if not len(self._agrees) or self.swapped():
            return False
        return _beats_chance(self.agreement, self.chance) or self._percentile_of_misses() >= LEAST_PERCENTILE

    def swapped(self) -> list[str]:
        """Corrections also go both ways between two like categories, but then the other labels disagree as well."""
        members, given = self._members, self._given
        pairs = ((members > given).T.astype(int) @ (given > members).astype(int)).tocoo()
        pairs.data = np.array([self._is_move(*move) for move in zip(*pairs.coords, pairs.data, strict=True)], int)
        pairs.eliminate_zeros()
        # Three or more may have changed places in a ring. True lists make too many one-way moves to tell that.
        _, rings = connected_components(pairs.multiply(pairs.T) if self._multi_label else pairs, connection="strong")
        swapped = np.flatnonzero(np.bincount(rings)[rings] > 1)
        rest = np.diff(members[:, swapped].indptr) == 0
        is_exact = np.diff((members != given).indptr) == 0
        chance = self.chance if self._multi_label else 1 / len(self._categories)
        if not is_exact[rest].any() or not _beats_chance(self._agrees[rest].mean(), chance):
            return []
        return [self._categories[category] for category in swapped]

    def _is_move(self, one: int, other: int, size: int) -> bool:
        """Whether `size` is most of one category's articles. Lists count only where they tell the two apart."""
        if size < FEWEST_SWAPPED:
            return False
        (has_one, has_other), (gets_one, gets_other) = (
            m[:, [one, other]].toarray().T for m in (self._members, self._given)
        )
        if self._multi_label:
            return bool(size > np.sum(has_one & ~has_other & gets_one & ~gets_other))
        return bool(size >= SWAPPED_SHARE * has_one.sum())

    def _percentile_of_misses(self) -> float:
        """A true correction is one that the model came near to making: more so than on other articles."""
        guesses, by_category = self._all_guesses, self._probabilities.tocsc()
        # Shares of what the first choice leaves, so that articles which the model is sure of compare with the rest.
        left = self._probabilities.sum(axis=1) - self._confidence + 1e-12 if len(self._categories) > 2 else 1
        percentiles = []
        for row, label in zip(*self._members.nonzero(), strict=True):
            if guesses[row] != label:
                entries, shares = slice(*by_category.indptr[label : label + 2]), np.zeros(len(guesses))
                shares[by_category.indices[entries]] = by_category.data[entries]
                shares /= left
                percentiles.append(np.mean(np.sign(shares[row] - shares[guesses != label]) + 1) / 2)
        return float(np.mean(percentiles))


def _others_nearby(sample: Sample, group: np.ndarray) -> np.ndarray:
    """Other articles of the group's years, and if those are few, of the nearest."""
    years = sample.training.years
    others = np.setdiff1d(np.arange(len(years)), group)
    distances = Period(years[group].min(), years[group].max()).distance(years[others])
    wanted = np.clip(np.sum(distances == 0), 5 * FEWEST_TESTED, MOST_TESTED)
    return others[np.argsort(distances, kind="stable")[:wanted]]


def _learnt_share(sample: Sample, tested: np.ndarray, others: np.ndarray) -> tuple[float, float]:
    """How many of the labels the rest of them foretell, and how many the commonest class has."""
    rows, members = tested, sample.training.members[tested]
    if category_sizes(members).max() > ONE_CATEGORY * len(rows):
        # There is nothing to tell such labels from but other articles.
        rows = np.concatenate([tested, others[: len(tested)]])
        members = sparse.csr_array(sparse.block_diag([members, np.ones((len(rows) - len(tested), 1), bool)]))
    guesses = nearest_centroid(sample.training.documents.take(rows), members, np.arange(len(rows)))
    return float(holds(members, guesses).mean()), category_sizes(members).max() / len(rows)


def _beats_chance(accuracy: float, chance: float) -> bool:
    return bool(accuracy - chance >= LEAST_KAPPA * (1 - chance))
