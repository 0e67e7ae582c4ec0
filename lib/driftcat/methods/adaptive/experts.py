"""The linear models that are blended. Each learns from the labels that are not held out."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from driftcat.features.counts import sum_rows
from driftcat.learners.one_vs_rest import fit_one_vs_rest
from driftcat.learners.score_norm import ScoreNorm
from driftcat.learners.tradaboost import reweighted, soft_losses
from driftcat.methods.adaptive.discriminants import Discriminants
from driftcat.methods.adaptive.features import Experts, Features
from driftcat.methods.adaptive.target import Target
from driftcat.model.scorers.linear import LinearScorer
from driftcat.settings import Settings

COLD_PASSES, WARM_PASSES = 4, 2
# The weight of a pseudo-label in the SVM, against 1 for a person's label from the period.
PSEUDO_WEIGHT = 0.35
# The same in the profiles, which need less of the other years and are more easily misled.
PROFILE_PSEUDO_WEIGHT, PROFILE_OTHER_YEARS = 0.2, 0.1
PROFILE_SMOOTHING = 0.005
# The SVM scales a column by this power of its chi-square, plus a floor.
SALIENCE_POWER, SALIENCE_FLOOR = 0.3, 0.02
# With more labels the SVM can weigh the weak terms for itself, and the scaling costs accuracy.
SALIENCE_LABELS = 100_000


class Guessed(NamedTuple):
    """Unlabelled rows, each with the probability of every category."""

    rows: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def none(cls, categories: int) -> Self:
        return cls(np.zeros(0, int), np.zeros((0, categories)))

    def joined(self, other: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(self, other, strict=True)))


class Learner:
    """Fits the experts for one period without the rows in `left_out`."""

    def __init__(
        self, features: Features, target: Target, left_out: np.ndarray, settings: Settings, norm: ScoreNorm
    ) -> None:
        vectors, self._embeddings = features.terms, features.embeddings
        self._vectors, self.target, self._settings, self._seed = vectors, target, settings.adaptive, settings.seed
        self._taught = target.labels >= 0
        self._taught[left_out] = False
        members = target.labels[:, None] == np.arange(target.categories)
        self._targets = np.where(members, np.float32(1), np.float32(-1))
        self._costs = self._settings.cost * _balanced(target.labels, self._weights(self._settings.other_years_weight))
        weights = self._weights(PROFILE_OTHER_YEARS)
        # Biased labels would give their categories every new term, so the profiles take them only among guesses.
        self._sums = _term_sums(vectors, target, weights * ~target.biased)
        self._biased_weights = weights * target.biased * PROFILE_PSEUDO_WEIGHT
        if self._embeddings is not None:
            weights = np.where(target.biased, self._biased_weights, weights)
            self._discriminants = Discriminants(self._embeddings, target.labels, weights, target.categories)
        self._duals, self._norm = np.zeros_like(self._targets), norm
        scales = self._settings.chi_square and np.count_nonzero(target.labels >= 0) <= SALIENCE_LABELS
        self._salience = _salience(self._sums) if scales else np.ones(len(self._sums), np.float32)
        values = self._salience[vectors.indices]
        values *= vectors.data
        self._scaled = sparse.csr_array((values, vectors.indices, vectors.indptr), shape=vectors.shape)

    def svm(self) -> LinearScorer:
        return self._svm(self._targets, self._costs)

    def from_labels(self) -> Experts:
        """What people's labels alone teach."""
        experts: Experts = {"svm": self.svm()}
        if self._settings.chi_square:
            experts["chi-square"] = _profiles(self._sums)
        if self._embeddings is not None:
            experts["encoder"] = self._discriminants.from_labels()
        own = self.target.own[self.target.labels >= 0]
        if self._settings.boosting_rounds and self.target.validated_on == "period" and not own.all():
            experts["boosted"] = self._boosted()
        return experts

    def with_guesses(self, guessed: Guessed, balance: float = 0.5) -> Experts:
        """The experts but `boosted`, also taught by guesses. At a `balance` of 1, each category's weigh the same."""
        rows, probabilities = guessed
        targets, costs = self._targets.copy(), self._costs.copy()
        # Squaring makes a guess a little bolder. A category that it all but rules out is a plain "no".
        bolder = probabilities**2 / np.sum(probabilities**2, axis=1, keepdims=True)
        targets[rows] = np.where(bolder < 0.05, -1, 2 * bolder - 1)
        weights = np.full(len(rows), PSEUDO_WEIGHT * self._settings.cost)
        costs[rows] = _balanced(probabilities.argmax(axis=1), weights, power=balance)
        experts: Experts = {"svm": self._svm(targets, costs)}
        if self._settings.chi_square:
            sums = self._vectors[rows].T @ (PROFILE_PSEUDO_WEIGHT * probabilities).astype(np.float32)
            if self._biased_weights.any():
                sums += _term_sums(self._vectors, self.target, self._biased_weights)
            experts["chi-square"] = _profiles(self._sums + sums)
        if self._embeddings is not None:
            weights = PROFILE_PSEUDO_WEIGHT * probabilities
            experts["encoder"] = self._discriminants.with_guesses(self._embeddings[rows], weights)
        return experts

    def _weights(self, other_years: float) -> np.ndarray:
        return self._taught * np.where(self.target.own, 1, np.minimum(1, other_years * self.target.nearness))

    def _svm(self, targets: np.ndarray, costs: np.ndarray) -> LinearScorer:
        passes = WARM_PASSES if self._duals.any() else COLD_PASSES
        weights, intercepts, self._duals = fit_one_vs_rest(
            self._scaled, targets, costs, passes=passes, seed=self._seed, start=self._duals
        )
        weights *= self._salience[:, None]
        weights *= self._norm.scales
        return LinearScorer(weights, self._norm(intercepts))

    def _boosted(self) -> LinearScorer:
        """The last of a few TrAdaBoost rounds for every category, going on from the SVM just fitted."""
        rows, rounds = np.flatnonzero(self._taught), self._settings.boosting_rounds
        is_target = self.target.own[rows]
        costs = np.repeat(self._costs[:, None].astype(np.float32), self.target.categories, axis=1)
        for _ in range(rounds):
            weights = costs[rows].T
            # A row's dual is twice its cost times how far it falls short of the margin, so nothing need be scored.
            losses = soft_losses(1 - np.abs(self._duals[rows].T) / (2 * weights))
            costs[rows] = np.maximum(reweighted(weights, losses, is_target, rounds)[0].T, 1e-12)
            svm = self._svm(self._targets, costs)
        return svm


def other_years_profiles(vectors: sparse.csr_array, target: Target) -> LinearScorer:
    """What the other years say with no help from the period."""
    return _profiles(_term_sums(vectors, target, target.nearness * (~target.own & (target.labels >= 0))))


def _term_sums(vectors: sparse.csr_array, target: Target, weights: np.ndarray) -> np.ndarray:
    return sum_rows(vectors, target.labels, target.categories, weights.astype(np.float32)).T.toarray(order="C")


def _balanced(labels: np.ndarray, weights: np.ndarray, power: float = 1.0) -> np.ndarray:
    """The same total weight, shared evenly between the categories. One with next to no labels gets less."""
    if not weights.any():
        return weights
    labels = np.maximum(labels, 0)
    evened = weights / (np.bincount(labels, weights)[labels] + 3) ** power
    return evened * (weights.sum() / evened.sum())


def _salience(sums: np.ndarray) -> np.ndarray:
    """A scale for each column, from its chi-square with the category that it favours most.

    Turns of phrase that go with no category then count for less, and it is those that change most over the years.
    """
    totals, sizes = np.einsum("tc->t", sums), np.einsum("tc->c", sums)
    if not totals.any():
        return np.ones(len(sums), np.float32)
    shares = sizes / sizes.sum()
    excess = np.maximum(sums - totals[:, None] * shares, 0)
    chi_square = (excess**2 / (shares * (1 - shares) + 1e-9)).max(axis=1) / (totals + 1e-9)
    scales = (chi_square + SALIENCE_FLOOR) ** SALIENCE_POWER
    # Rows stay about as long as they were, so the SVM's cost keeps its meaning.
    scales /= np.sqrt(np.average(scales**2, weights=totals))
    # The labels say nothing against a term that they lack, and self-labelling has yet to learn it.
    return np.where(totals > 0, scales, np.float32(1))


def _profiles(sums: np.ndarray) -> LinearScorer:
    """Nearness to each category's term profile in the chi-square metric.

    A term counts by (observed - expected) / expected, so a rare one speaks as loudly as a common one. The SVM leans
    on the few terms that settle the old labels; this still hears the others when those have gone out of use.
    """
    categories, totals = sums.shape[1], np.einsum("tc->c", sums)
    # Categories are brought to one size, short of magnifying a couple of articles into a whole profile.
    observed = sums * (totals.mean() / (totals + 0.01 * totals.mean() + 1e-9))
    expected = np.einsum("tc->t", observed)[:, None] / categories
    observed -= expected
    observed /= 2 * (expected + PROFILE_SMOOTHING)
    return LinearScorer(observed, np.zeros(categories, np.float32))
