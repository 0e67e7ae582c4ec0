"""Comparing a refitted model with the one that it would replace."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import binom

from driftcat.features.members import lists_of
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
# The old model was trained on those, so many true labels of a distant period can cost more than that.
HARMFUL_LOSS_IF_BORNE_OUT = 0.4
FEWEST_COMPARED, MOST_COMPARED = 20, 1_000


@dataclass(frozen=True)
class Comparison:
    """How well each model does on each of some articles: the F1 of its categories, which for one is 0 or 1."""

    new: np.ndarray
    old: np.ndarray

    def is_clearly_worse(self, least_loss: float = LEAST_LOSS) -> bool:
        """A one-sided sign test on the articles that one of the two does better on."""
        losses, wins = np.sum(self.new < self.old), np.sum(self.new > self.old)
        is_large = self.old.sum() - self.new.sum() > least_loss * len(self.new)
        return bool(is_large and binom.cdf(wins, wins + losses, 0.5) < SIGNIFICANCE)

    def __str__(self) -> str:
        return f"from {self.old.mean():.0%} to {self.new.mean():.0%} of {len(self.new):,}"


class ModelCheck:
    """`record`, `old` and `old_held_out` are of the model that has scored the fit's years until now.

    An article's labels and guesses are sets of names, and None stands for no guess.
    """

    def __init__(
        self, fit: Fit, sample: Sample, record: ModelRecord, old: PeriodModel, old_held_out: list[dict[str, Any]]
    ) -> None:
        self._fit, self._sample, self._record, self._old = fit, sample, record, old
        self._labels = _sets(sample.training.members, sample.training.categories)
        self._new_guesses = np.full(len(self._labels), None, object)
        self._new_guesses[fit.held_out.rows] = _sets(fit.held_out.given, sample.training.categories)

        as_sets = [(row["id"], frozenset(row["labels"]), frozenset(row["guesses"]) or None) for row in old_held_out]
        stored = pd.DataFrame(as_sets, columns=["id", "label", "guess"])
        stored["row"] = pd.Index(sample.origins.id).get_indexer(stored.id)
        self._stored = stored[(stored.row >= 0) & fit.model.period.holds(sample.training.years[stored.row])]

    def harm(self, doubtful: np.ndarray, is_borne_out: bool) -> Comparison | None:
        """The comparison on labels that were relied on before, if the new model fails it.

        A label that has been replaced still counts, if what replaced it is doubtful or held back.
        """
        rows, labels, old = (self._stored[column].to_numpy() for column in ("row", "label", "guess"))
        new, now = self._new_guesses[rows], self._labels[rows]
        replaced = (now != labels) & (np.isin(rows, doubtful) | pd.isna(now))
        new[replaced] = self._guesses(self._fit.model, rows[replaced])
        compared = replaced | ((now == labels) & pd.notna(new))
        own = self._compare(labels[compared], new[compared], old[compared])
        if len(own.new) >= FEWEST_COMPARED:
            return own if own.is_clearly_worse(HARMFUL_LOSS) else None

        training = self._sample.training
        rows = np.flatnonzero(training.representative & ~self._sample.labelled_after(self._record.checked_run))
        rows = rows[np.argsort(self._fit.model.period.distance(training.years[rows]), kind="stable")[:MOST_COMPARED]]
        nearest = self._compare(self._labels[rows], *(self._guesses(m, rows) for m in (self._fit.model, self._old)))
        allowed = HARMFUL_LOSS_IF_BORNE_OUT if is_borne_out else HARMFUL_LOSS_ELSEWHERE
        return nearest if nearest.is_clearly_worse(allowed) else None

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
        if not len(rows):
            return np.zeros(0, object)
        return _sets(model.given(self._sample.training.documents.take(rows).compacted()), model.categories)

    def _compare(self, labels: np.ndarray, new: np.ndarray, old: np.ndarray) -> Comparison:
        """Labels from before a category came or went say nothing about it."""
        categories = frozenset(self._fit.model.categories)
        added, scores = categories - set(self._old.categories), []
        for label, new_guess, old_guess in zip(labels, new, old, strict=True):
            truth, guess = label & categories, new_guess or frozenset()
            if truth and (guess & added) <= truth:
                scores.append((_f1(truth, guess), _f1(truth, old_guess or frozenset())))
        return Comparison(*np.reshape(scores, (-1, 2)).T)


def _sets(matrix: sparse.csr_array, categories: Sequence[str]) -> np.ndarray:
    names, _ = lists_of(matrix, categories)
    return np.fromiter((frozenset(row) or None for row in names.to_pylist()), object, len(names))


def _f1(truth: frozenset[str], guess: frozenset[str]) -> float:
    return 2 * len(truth & guess) / (len(truth) + len(guess))
