"""Whether a refitted model is clearly worse than the one in use."""

import numpy as np
import pyarrow as pa
from scipy.stats import binom

from driftcat.methods.contract import Fit, TrainingSet
from driftcat.model.period_model import PeriodModel
from driftcat.store.runs import ModelRecord
from driftcat.store.snapshot import Snapshot

SIGNIFICANCE = 0.01
# A smaller loss is not worth staying behind the drift for, however certain.
LEAST_LOSS = 0.02


def is_clearly_worse(new_is_right: np.ndarray, old_is_right: np.ndarray) -> bool:
    """A one-sided sign test on the articles that only one of the two gets right."""
    losses, wins = np.sum(old_is_right & ~new_is_right), np.sum(new_is_right & ~old_is_right)
    return bool(losses - wins > LEAST_LOSS * len(new_is_right) and binom.cdf(wins, wins + losses, 0.5) < SIGNIFICANCE)


def loses_to(current: ModelRecord, fit: Fit, training: TrainingSet, sample: pa.Table, stored: Snapshot) -> bool:
    """Compare both on labels that neither was trained on: those that came later, and those the current one held out."""
    name = [str(current.period)]
    rows, categories = fit.held_out.rows, np.array([*training.categories, None])
    old_guess = {row["id"]: row["guess"] for row in stored.rows("held_out", "period", name)}
    ids = sample["id"].take(rows).to_pylist()
    old = np.array([old_guess.get(article) for article in ids], object)
    judged = np.array([article in old_guess for article in ids], bool)

    later = sample["label_run"].take(rows).to_numpy() > current.fitted_run
    if later.any():
        model = PeriodModel.from_bytes(stored.rows("models", "period", name)[0]["model"])
        labels, _ = model.classify(training.documents.take(rows[later]))
        old[later] = np.array([*model.categories, None])[labels]
    truth, judged = categories[training.labels[rows]], judged | later
    return is_clearly_worse((categories[fit.held_out.labels] == truth)[judged], (old == truth)[judged])
