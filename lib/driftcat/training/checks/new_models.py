"""Comparing a refitted model with the one that it would replace."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

from driftcat.methods.contract import Fit
from driftcat.model.period_model import PeriodModel
from driftcat.store.runs import ModelRecord
from driftcat.training.sample import Sample

SIGNIFICANCE = 0.01
# A smaller loss of accuracy is not worth staying behind the drift for, however certain.
LEAST_LOSS = 0.02
# The loss on the period's earlier labels for which the new labels are held back.
HARMFUL_LOSS = 0.05
# The same on other years' labels. Adapting to its own years rightly costs a model some of those.
HARMFUL_LOSS_ELSEWHERE = 0.2
FEWEST_COMPARED, MOST_COMPARED = 20, 1_000


@dataclass(frozen=True)
class Comparison:
    """Which of some labels each model gets right."""

    new_is_right: np.ndarray
    old_is_right: np.ndarray

    def is_clearly_worse(self, least_loss: float = LEAST_LOSS) -> bool:
        """A one-sided sign test on the articles that only one of the two gets right."""
        new, old = self.new_is_right, self.old_is_right
        losses, wins = np.sum(old & ~new), np.sum(new & ~old)
        return bool(losses - wins > least_loss * len(new) and binom.cdf(wins, wins + losses, 0.5) < SIGNIFICANCE)

    def __str__(self) -> str:
        return f"from {self.old_is_right.mean():.0%} to {self.new_is_right.mean():.0%} of {len(self.new_is_right):,}"


class ModelCheck:
    """`record`, `old` and `old_held_out` are of the model that has scored the fit's years until now."""

    def __init__(
        self, fit: Fit, sample: Sample, record: ModelRecord, old: PeriodModel, old_held_out: list[dict[str, Any]]
    ) -> None:
        self._fit, self._sample, self._record, self._old = fit, sample, record, old
        self._labels = sample.names(sample.training.labels)
        self._new_guesses = np.full(len(self._labels), None, object)
        self._new_guesses[fit.held_out.rows] = sample.names(fit.held_out.labels)

        stored = pd.DataFrame(old_held_out, columns=["id", "label", "guess"])
        stored["row"] = pd.Index(sample.origins.id).get_indexer(stored.id)
        self._stored = stored[(stored.row >= 0) & fit.model.period.holds(sample.training.years[stored.row])]

    def harm(self, doubtful: np.ndarray) -> Comparison | None:
        """The comparison on labels that were relied on before, if the new model fails it.

        A label that has been replaced still counts, if what replaced it is doubtful or held back.
        """
        rows, labels, old = (self._stored[column].to_numpy() for column in ("row", "label", "guess"))
        new, now = self._new_guesses[rows], self._labels[rows]
        replaced = (now != labels) & (np.isin(rows, doubtful) | pd.isna(now))
        new[replaced] = self._guesses(self._fit.model, rows[replaced])
        compared = replaced | ((now == labels) & pd.notna(new))
        own = self._compare(labels[compared], new[compared], old[compared])
        if len(own.new_is_right) >= FEWEST_COMPARED:
            return own if own.is_clearly_worse(HARMFUL_LOSS) else None

        training = self._sample.training
        rows = np.flatnonzero(training.representative & ~self._sample.labelled_after(self._record.checked_run))
        rows = rows[np.argsort(self._fit.model.period.distance(training.years[rows]), kind="stable")[:MOST_COMPARED]]
        nearest = self._compare(self._labels[rows], *(self._guesses(m, rows) for m in (self._fit.model, self._old)))
        return nearest if nearest.is_clearly_worse(HARMFUL_LOSS_ELSEWHERE) else None

    def loss(self) -> Comparison | None:
        """The comparison on representative labels that neither model was trained on, if the new one clearly loses."""
        old = np.full(len(self._labels), None, object)
        old[self._stored.row] = self._stored.guess
        rows = self._fit.held_out.rows
        # A label that replaced another is not new to the old model, which learnt the article under the first.
        later = rows[self._sample.labelled_after(self._record.fitted_run)[rows] & pd.isna(old[rows])]
        old[later] = self._guesses(self._old, later)
        rows = rows[pd.notna(old[rows])]
        comparison = self._compare(self._labels[rows], self._new_guesses[rows], old[rows])
        return comparison if comparison.is_clearly_worse() else None

    def _guesses(self, model: PeriodModel, rows: np.ndarray) -> np.ndarray:
        return self._sample.classified(model, rows)[0] if len(rows) else np.zeros(0, object)

    def _compare(self, labels: np.ndarray, new: np.ndarray, old: np.ndarray) -> Comparison:
        """Labels from before a category came or went say nothing about it."""
        added = set(self._fit.model.categories) - set(self._old.categories)
        is_kept, guesses_added = pd.Index(labels).isin(self._fit.model.categories), pd.Index(new).isin(added)
        usable = is_kept & (~guesses_added | (new == labels))
        return Comparison((new == labels)[usable], (old == labels)[usable])
