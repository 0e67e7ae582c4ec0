"""One task: the experts for a few categories of one period, with their scores for held-out and unlabelled articles."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from driftcat.learners.one_vs_rest import BlockSvm
from driftcat.learners.pruning import pruned
from driftcat.methods.adaptive.features import Features
from driftcat.methods.adaptive.per_category.centres import Whitening
from driftcat.methods.adaptive.per_category.plan import Plan, Stage
from driftcat.model.scorers.embedding import EmbeddingScorer
from driftcat.settings import Settings

BASE_PASSES = 3
# A category's own articles cost (all articles / its articles) to this power, against 1 for the others.
POSITIVE_POWER = 0.3
# A weight's prior variance: the least, and what it gains from its term's precision and from being in the name.
LEAST_VARIANCE, PRECISION_VARIANCE, NAME_VARIANCE = 0.2, 4.0, 10.0
# Added to a term's number of articles, and to its expected number in the category, so that chance counts for little.
PRECISION_SMOOTHING, RATIO_SMOOTHING = 2.0, 0.3
# Smaller SVM weights are dropped.
LEAST_WEIGHT = 0.02
# A profile has at most this many terms, and this share of its category's weights.
PROFILE_TERMS, PROFILE_SHARE = 5_000, 1 / 3


@dataclass(frozen=True)
class Shared:
    """What every task is sent. `members` and `names` have a row for each category."""

    features: Features
    members: sparse.csr_array
    names: sparse.csr_array
    whitening: Whitening | None
    plans: list[Plan]
    settings: Settings


class TermExpert(NamedTuple):
    # A row for each category.
    weights: sparse.csr_array
    intercepts: np.ndarray


@dataclass(frozen=True)
class BlockExperts:
    terms: dict[str, TermExpert]
    encoder: EmbeddingScorer | None

    def scores(self, features: Features) -> dict[str, np.ndarray]:
        scores = {
            name: features.terms @ weights.T.toarray(order="C") + intercepts
            for name, (weights, intercepts) in self.terms.items()
        }
        if self.encoder:
            scores["encoder"] = self.encoder.scores(np.asarray(features.embeddings)).astype(np.float32)
        return scores


class Block(NamedTuple):
    experts: BlockExperts
    # Each expert's scores for the plan's held-out rows and then its unlabelled ones. No biased label went into them.
    scores: dict[str, np.ndarray]


def fit_block(shared: Shared, item: tuple[int, slice]) -> Block:
    position, categories = item
    plan, features = shared.plans[position], shared.features
    learner = _Learner(shared, plan, categories)
    base = learner.base()
    scores = [
        learner.experts(learner.extended(base, stage), stage).scores(features[rows]) for stage, rows in plan.folds
    ]
    unbiased = learner.extended(base, plan.unbiased)
    experts = learner.experts(unbiased, plan.unbiased)
    scores.append(experts.scores(features[plan.unlabelled]))
    if plan.corrected:
        corrected = learner.experts(learner.extended(unbiased, plan.corrected), plan.corrected)
        experts = _without_lift(corrected, experts, features[plan.typical])
    return Block(experts, {name: np.concatenate([part[name] for part in scores]) for name in scores[0]})


def _without_lift(corrected: BlockExperts, unbiased: BlockExperts, typical: Features) -> BlockExperts:
    """Corrections teach which articles belong to a category. What they add to all its scores is taken off."""
    before, after = unbiased.scores(typical), corrected.scores(typical)
    lifts = {name: np.median(after[name] - before[name], axis=0) for name in after}
    terms = {name: TermExpert(weights, old - lifts[name]) for name, (weights, old) in corrected.terms.items()}
    encoder = corrected.encoder and replace(
        corrected.encoder, intercepts=corrected.encoder.intercepts - lifts["encoder"]
    )
    return BlockExperts(terms, encoder)


class _Learnt(NamedTuple):
    svm: BlockSvm
    # The weight of each category's articles that hold each term.
    counts: sparse.csr_array


class _Learner:
    """No category's result depends on which others share its block."""

    def __init__(self, shared: Shared, plan: Plan, categories: slice) -> None:
        self.shared, self.plan, self.settings = shared, plan, shared.settings.adaptive
        self.members, self.names = shared.members[categories], shared.names[categories]
        self.positive, self.rng = self.members.T.toarray(order="C"), np.random.default_rng(shared.settings.seed)

    def base(self) -> _Learnt:
        svm, stage = BlockSvm.start(self.shared.features.terms, self.positive), self.plan.base
        return self._descend(svm, stage, self._counts(stage.rows), [stage.rows] * BASE_PASSES)

    def extended(self, earlier: _Learnt, stage: Stage) -> _Learnt:
        """The added rows settle first, one pass lets the earlier ones give way, and the added ones come last."""
        passes = [stage.added, stage.rows, stage.added, stage.added]
        return self._descend(earlier.svm, stage, earlier.counts + self._counts(stage.added), passes)

    def experts(self, learnt: _Learnt, stage: Stage) -> BlockExperts:
        counts, most_weights = learnt.counts, max(3, self.settings.max_weights // self.shared.members.shape[0])
        profile_terms = min(PROFILE_TERMS, int(PROFILE_SHARE * most_weights))
        weights, intercepts = learnt.svm.weights(counts.shape[0])
        columns, categories = np.divmod(np.flatnonzero(np.abs(weights) >= LEAST_WEIGHT), weights.shape[1])
        large = sparse.csr_array((weights[columns, categories], (categories, columns)), shape=counts.shape)
        terms = {"svm": TermExpert(pruned(large, np.abs(large.data), most_weights - profile_terms), intercepts.copy())}
        if self.settings.chi_square:
            ratios = counts.copy()
            ratios.data = np.log((counts.data + RATIO_SMOOTHING) / (self._expected(counts, stage) + RATIO_SMOOTHING))
            profiles = pruned(ratios, counts.data * ratios.data, profile_terms)
            terms["profile"] = TermExpert(profiles, np.zeros_like(intercepts))
        whitening, embeddings = self.shared.whitening, self.shared.features.embeddings
        encoder = whitening.scorer(np.asarray(embeddings), self._weighted(stage.rows)) if whitening else None
        return BlockExperts(terms, encoder)

    def _descend(self, svm: BlockSvm, stage: Stage, counts: sparse.csr_array, passes: list[np.ndarray]) -> _Learnt:
        precisions, excess = counts.copy(), np.maximum(counts.data - self._expected(counts, stage), 0)
        precisions.data = excess / (stage.holders[counts.indices] + PRECISION_SMOOTHING)
        variances = PRECISION_VARIANCE * precisions + NAME_VARIANCE * self.names
        sizes = np.maximum(self.positive[stage.rows].sum(axis=0), 1)
        factors = np.where(self.positive, (len(stage.rows) / sizes).astype(np.float32) ** POSITIVE_POWER, 1)
        costs = self.settings.cost * self.plan.weights[:, None] * factors
        order = np.concatenate([self.rng.permutation(rows) for rows in passes])
        return _Learnt(svm.after(order, costs, LEAST_VARIANCE, variances), counts)

    def _weighted(self, rows: np.ndarray) -> sparse.csr_array:
        """The weights of these rows in each category."""
        weights = np.zeros_like(self.plan.weights)
        weights[rows] = self.plan.weights[rows]
        members = self.members.multiply(weights).tocsr()
        members.eliminate_zeros()
        return members

    def _counts(self, rows: np.ndarray) -> sparse.csr_array:
        members = self._weighted(rows)
        used = np.unique(members.indices)
        # Transposing sorts the columns in linear time, and sorted matrices are quick to add.
        return (members[:, used] @ self.shared.features.terms[used].sign()).tocsc().tocsr()

    def _expected(self, counts: sparse.csr_array, stage: Stage) -> np.ndarray:
        """For each stored count, what it would be if terms and categories had nothing to do with each other."""
        shares = self._weighted(stage.rows).sum(axis=1) / (self.plan.weights[stage.rows].sum() or 1)
        return stage.holders[counts.indices] * np.repeat(shares, np.diff(counts.indptr))
