"""Noticing a model that does hardly better than guessing."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from driftcat.features.members import category_sizes
from driftcat.methods.contract import Fit, TrainingSet
from driftcat.store.runs import ModelRecord

# The key among a model's `choices`.
NEAR_CHANCE = "near_chance"
FEWEST_MEASURED, MOST_MEASURED = 20, 1_000
# A model must cover this much of the way from chance to perfection, and twice as much if luck could have done it.
LEAST_KAPPA, STANDARD_ERRORS = 0.1, 2


def against_chance(members: sparse.csr_array, given: sparse.csr_array) -> dict[str, float] | None:
    """The figures, if the given categories fit the labels about as well as they would when dealt out at random.

    The score is micro-F1, which is accuracy when each article has one category.
    """
    count, total = members.shape[0], max(1, members.nnz + given.nnz)
    if count < FEWEST_MEASURED:
        return None
    hits, lucky_hits = members.multiply(given).count_nonzero(), category_sizes(members) @ category_sizes(given) / count
    score, chance = 2 * hits / total, 2 * lucky_hits / total
    may_be_luck = hits - lucky_hits < STANDARD_ERRORS * np.sqrt(lucky_hits * (1 - chance))
    if score - chance >= LEAST_KAPPA * (1 - chance) * (2 if may_be_luck else 1):
        return None
    return {"score": round(float(score), 4), "chance": round(float(chance), 4), "labels": count}


def near_chance(fit: Fit, training: TrainingSet) -> dict[str, float] | None:
    """On its held-out labels. With too few of those, the nearest that it learnt from can still show a failed fit."""
    if len(fit.held_out.rows) >= FEWEST_MEASURED:
        return against_chance(training.members[fit.held_out.rows], fit.held_out.given)
    rows = np.flatnonzero(training.labels >= 0)
    rows = rows[np.argsort(fit.model.period.distance(training.years[rows]), kind="stable")[:MOST_MEASURED]]
    return against_chance(training.members[rows], fit.model.given(training.documents.take(rows).compacted()))


def near_chance_warnings(models: Iterable[ModelRecord]) -> list[str]:
    return [
        f"The model of {model.period} is NEAR CHANCE, so do not rely on its predictions. It scores "
        f"{found['score']:.1%} on {found['labels']:,} labels, where guessing would score {found['chance']:.1%}. Check "
        "that each label belongs to its text, that read.columns names the right columns, and that the categories have "
        "enough labels."
        for model in models
        if (found := model.choices.get(NEAR_CHANCE))
    ]
