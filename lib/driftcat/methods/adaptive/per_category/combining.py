"""The blocks of one period into its model: blend the experts, calibrate, and set the thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from driftcat.features.members import category_sizes
from driftcat.features.vectoriser import Vectoriser
from driftcat.learners import decisions
from driftcat.learners.calibration import discounted
from driftcat.learners.category_calibration import CategoryCalibration
from driftcat.learners.logistic import Pairs, Prior
from driftcat.learners.thresholds import best_thresholds
from driftcat.methods.adaptive.confidence import accuracy_range, fit_coverage
from driftcat.methods.adaptive.per_category.blocks import Block
from driftcat.methods.adaptive.per_category.plan import Plan
from driftcat.methods.adaptive.target import Target
from driftcat.methods.contract import Fit, Guesses, TrainingSet
from driftcat.model.period_model import PeriodModel
from driftcat.model.scorers.embedding import EmbeddingScorer
from driftcat.model.scorers.sparse import SparseScorer, log_lengths, name_matches

EXPERTS = {
    "svm": Prior(3.5, 1.0, least=0.1),
    "profile": Prior(0.2, 0.3, least=0.0),
    "name": Prior(0.5, 1.0, least=0.0),
    "encoder": Prior(0.05, 0.1, least=0.0),
}
# The rest of a score: the article's length and best margin, and how common the category is.
CONTEXT = {"length": Prior(0.0, 0.5), "best": Prior(0.0, 1.0), "share": Prior(0.0, 0.3), "constant": Prior(0.0, 2.0)}

Blend = dict[str, float]


@dataclass(frozen=True)
class Combiner:
    """What the driver keeps while the blocks are fitted."""

    training: TrainingSet
    vectoriser: Vectoriser
    vectors: sparse.csr_array
    name_words: sparse.csr_array
    seed: int

    def fit(self, target: Target, plan: Plan, blocks: Sequence[Block]) -> Fit:
        training, held_out = self.training, plan.held_out
        truth = training.members[held_out].toarray()
        blend, intercepts, scores = self._blended(target, plan, blocks, truth)

        # Every held-out label informs the blend. Only the representative ones set confidence and measure quality.
        measured = np.flatnonzero(target.representative[held_out])
        validation, unlabelled, truth = scores[measured], scores[len(held_out) :], truth[measured]
        calibration = self._calibration(target, validation, truth, unlabelled)
        guessed, expected = calibration.probabilities(validation), calibration.probabilities(unlabelled)
        scorer, encoder = _term_scorer(blocks, blend, intercepts, self.name_words), _embedding_scorer(blocks, blend)
        model = PeriodModel(target.period, training.categories, self.vectoriser, scorer, calibration, None, encoder)
        choices: dict[str, Any] = {
            "calibrated_on": target.validated_on,
            "held_out_labels": len(measured),
            "expert_weights": {name: round(weight, 2) for name, weight in blend.items() if name in EXPERTS},
        }
        known_shares = self.vectoriser.known_shares(training.documents)
        coverage = fit_coverage(target, self.vectors, known_shares, len(self.vectoriser.terms))
        thresholds = best_thresholds(np.vstack([expected, guessed])) if training.multi_label else None
        model = replace(model, coverage=coverage, thresholds=thresholds)
        if coverage and len(truth) and not training.multi_label:
            factors = coverage.factors(self.vectors[plan.unlabelled], known_shares[plan.unlabelled])
            choices["estimated_accuracy"] = _accuracy(target, guessed, truth, discounted(expected, factors))

        own = slice(None if target.validated_on == "period" else 0)
        guesses = Guesses.of(held_out[measured][own], decisions.kept(guessed[own], model.gives(guessed[own])))
        return Fit(model, guesses, Guesses.of(held_out[:0], guesses.given[:0]), choices)

    def _calibration(
        self, target: Target, validation: np.ndarray, truth: np.ndarray, unlabelled: np.ndarray
    ) -> CategoryCalibration:
        usual = CategoryCalibration.usual(target.categories, exclusive=not self.training.multi_label)
        calibration = usual.fitted(validation, truth, self.seed)
        if not len(truth):
            return calibration
        shares = calibration.probabilities(validation).mean(axis=0)
        if target.validated_on == "other years":
            # A backtest hides most of a recent category's labels. Its low scores there say nothing of the final model.
            is_recent = 2 * truth.sum(axis=0) > category_sizes(self.training.members[target.representative])
            calibration = replace(calibration, offsets=np.where(is_recent, 0, calibration.offsets))
            shares = np.where(is_recent, truth.mean(axis=0), shares)
        return calibration.following(unlabelled, shares)

    def _blended(
        self, target: Target, plan: Plan, blocks: Sequence[Block], truth: np.ndarray
    ) -> tuple[Blend, np.ndarray, np.ndarray]:
        """The blend, what it adds to each category's intercept, and its scores for the rows that the blocks scored."""
        vectors, count = self.vectors[np.concatenate([plan.held_out, plan.unlabelled])], len(truth)
        usual_length = np.log1p(self.vectors.nnz / self.vectors.shape[0], dtype=np.float32)
        parts = {name: np.hstack([block.scores[name] for block in blocks]) for name in blocks[0].scores}
        parts |= {"name": name_matches(vectors, self.name_words), "length": log_lengths(vectors) - usual_length}
        shares = np.log1p((plan.weights * target.representative) @ self.training.members)
        context = {"share": shares - shares.mean(), "constant": np.ones(1)}
        context["best"] = parts["svm"][:count].max(axis=1, keepdims=True)

        pairs = Pairs.of(truth, parts["svm"][:count], self.seed)
        features = {name: part[:count] for name, part in parts.items()} | context
        blend, _ = pairs.fit({name: pairs.values(feature) for name, feature in features.items()}, EXPERTS | CONTEXT)
        # The model is linear, so it takes the best margin's mean. The calibration has a term for the rest.
        context["best"] = context["best"].sum(axis=0) / max(1, count)
        intercepts = np.asarray(sum(blend[name] * part for name, part in context.items()), np.float32)
        scores = sum((blend[name] * part for name, part in parts.items()), intercepts)
        return blend, intercepts - blend["length"] * usual_length, scores


def _accuracy(target: Target, guessed: np.ndarray, truth: np.ndarray, expected: np.ndarray) -> dict[str, float]:
    hits = truth[np.arange(len(truth)), guessed.argmax(axis=1)]
    estimate = expected.max(axis=1).mean() if len(expected) else hits.mean()
    return accuracy_range(estimate, hits.mean(), hits.std() / np.sqrt(len(hits)), target.validated_on != "period")


def _term_scorer(
    blocks: Sequence[Block], blend: Blend, intercepts: np.ndarray, name_words: sparse.csr_array
) -> SparseScorer:
    experts = [[(blend[name], expert) for name, expert in block.experts.terms.items()] for block in blocks]
    weights = sparse.vstack([sum(part * expert.weights for part, expert in own) for own in experts], format="csr")
    blended = np.concatenate([sum(part * expert.intercepts for part, expert in own) for own in experts])
    return SparseScorer(weights.T.tocsr(), intercepts + blended, name_words, blend["name"], blend["length"])


def _embedding_scorer(blocks: Sequence[Block], blend: Blend) -> EmbeddingScorer | None:
    parts = [block.experts.encoder for block in blocks if block.experts.encoder]
    if not parts:
        return None
    weights, intercepts = np.hstack([part.weights for part in parts]), np.hstack([part.intercepts for part in parts])
    return EmbeddingScorer((blend["encoder"] * weights).astype(np.float32), blend["encoder"] * intercepts)
