"""The blocks of one period into its model: blend the experts, calibrate, and set the thresholds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from driftcat.features.vectoriser import Vectoriser
from driftcat.learners import decisions
from driftcat.learners.category_calibration import CategoryCalibration
from driftcat.learners.logistic import Pairs, Prior
from driftcat.learners.thresholds import best_thresholds
from driftcat.methods.adaptive.per_category.blocks import Block
from driftcat.methods.adaptive.per_category.names import CategoryNames
from driftcat.methods.adaptive.per_category.plan import Plan
from driftcat.methods.adaptive.target import Target
from driftcat.methods.contract import Fit, Guesses, TrainingSet
from driftcat.model.embedding_scorer import EmbeddingScorer
from driftcat.model.period_model import PeriodModel
from driftcat.model.sparse_scorer import SparseScorer, log_lengths, name_matches
from driftcat.settings import Settings

EXPERTS = {
    "svm": Prior(3.5, 1.0, least=0.1),
    "profile": Prior(0.2, 0.3, least=0.0),
    "name": Prior(0.5, 1.0, least=0.0),
    "encoder": Prior(0.05, 0.1, least=0.0),
}
# The rest of a score: the article's length and best margin, and how common the category is.
CONTEXT = {"length": Prior(0.0, 0.5), "best": Prior(0.0, 1.0), "share": Prior(0.0, 0.3), "constant": Prior(0.0, 2.0)}


def combine(
    blocks: Sequence[Block],
    target: Target,
    plan: Plan,
    training: TrainingSet,
    vectoriser: Vectoriser,
    vectors: sparse.csr_array,
    names: CategoryNames,
    settings: Settings,
) -> Fit:
    held_out, count = plan.held_out, len(plan.held_out)
    truth, scored = training.members[held_out].toarray(), vectors[np.concatenate([held_out, plan.unlabelled])]
    features = {name: np.hstack([block.scores[name] for block in blocks]) for name in blocks[0].scores}
    shares = np.log((plan.weights * target.representative) @ training.members + 1)
    usual_length = np.log1p(vectors.nnz / vectors.shape[0])
    features |= {
        "name": name_matches(scored, names.words),
        "length": log_lengths(scored) - np.float32(usual_length),
        "best": features["svm"].max(axis=1, keepdims=True),
    }
    constants = {"share": (shares - shares.mean())[None], "constant": np.ones((1, 1))}

    # Every held-out label informs the blend. Only the representative ones set confidence and measure quality.
    pairs = Pairs.of(truth, features["svm"][:count], settings.seed)
    values = {
        name: pairs.values(part) for name, part in ({n: f[:count] for n, f in features.items()} | constants).items()
    }
    blend, _ = pairs.fit(values, EXPERTS | CONTEXT)
    # The best margin only kept the other weights honest. The calibration has its own term for it.
    best = features.pop("best")[:count]
    intercepts = (
        sum(blend[name] * part[0] for name, part in constants.items()) + blend["best"] * best.sum() / max(1, count)
    ).astype(np.float32)
    scores = sum((blend[name] * part for name, part in features.items()), intercepts)

    measured = target.representative[held_out]
    validation, unlabelled, truth = scores[:count][measured], scores[count:], truth[measured]
    calibration = CategoryCalibration.fit(validation, truth, not training.multi_label, settings.seed)
    if len(unlabelled) and len(validation) and FOLLOW(target):
        calibration = calibration.following(unlabelled, validation)
    thresholds = None
    if training.multi_label:
        thresholds = best_thresholds(calibration.probabilities(np.vstack([unlabelled, validation])))

    intercepts = intercepts - np.float32(blend["length"] * usual_length)
    scorer = _scorer(blocks, blend, intercepts, names)
    model = PeriodModel(
        target.period, training.categories, vectoriser, scorer, calibration, None, _encoder(blocks, blend), thresholds
    )
    probabilities = calibration.probabilities(validation)
    choices: dict[str, Any] = {
        "calibrated_on": target.validated_on,
        "held_out_labels": len(truth),
        "expert_weights": {name: round(weight, 2) for name, weight in blend.items() if name in EXPERTS},
        "blocks": len(blocks),
    }
    if len(truth):
        hits = truth[np.arange(len(truth)), probabilities.argmax(axis=1)]
        choices |= {"accuracy": round(float(hits.mean()), 4), "chance": round(float(truth.mean(axis=0).max()), 4)}
    own = slice(None if target.validated_on == "period" else 0)
    return Fit(
        model,
        Guesses.of(held_out[measured][own], decisions.kept(probabilities[own], model.gives(probabilities[own]))),
        Guesses.of(held_out[:0], sparse.csr_array((0, target.categories))),
        choices,
    )


def FOLLOW(target):
    return target.validated_on != "period"


def _scorer(
    blocks: Sequence[Block], blend: dict[str, float], intercepts: np.ndarray, names: CategoryNames
) -> SparseScorer:
    experts = [[(blend[name], expert) for name, expert in block.experts.terms.items()] for block in blocks]
    weights = sparse.vstack([sum(part * expert.weights for part, expert in own) for own in experts], format="csr")
    blended = np.concatenate([sum(part * expert.intercepts for part, expert in own) for own in experts])
    return SparseScorer(weights.T.tocsr(), intercepts + blended, names.words, blend["name"], blend["length"])


def _encoder(blocks: Sequence[Block], blend: dict[str, float]) -> EmbeddingScorer | None:
    parts = [block.experts.encoder for block in blocks if block.experts.encoder]
    if not parts:
        return None
    weights, intercepts = np.hstack([part.weights for part in parts]), np.hstack([part.intercepts for part in parts])
    return EmbeddingScorer((blend["encoder"] * weights).astype(np.float32), blend["encoder"] * intercepts)
