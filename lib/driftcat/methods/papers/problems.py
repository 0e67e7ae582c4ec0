"""What one of the papers' learners is trained on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow.compute as pc

from driftcat.features.counts import TermCounts, commonest_of
from driftcat.features.selection import SelectedTerms, select_terms
from driftcat.features.weighting import WeightingFunction, fit_weighting, stability
from driftcat.methods.contract import Cluster, TrainingSet
from driftcat.model.period import Period
from driftcat.model.period_model import PeriodModel
from driftcat.settings import Settings
from driftcat.settings.methods import METHODS, MethodDescription
from driftcat.settings.papers import TermSettings

FOLDS = 5


@dataclass(frozen=True)
class Examples:
    """Rows of a training set with a person's label or LDA's. A row that LDA gave tied labels has one entry for each."""

    rows: np.ndarray
    labels: np.ndarray
    by_person: np.ndarray

    def take(self, entries: np.ndarray) -> Self:
        return type(self)(self.rows[entries], self.labels[entries], self.by_person[entries])

    def in_folds(self, *folds: int) -> np.ndarray:
        """Which entries lie in these of the five folds. The rows are in random order already."""
        return np.isin(self.rows % FOLDS, folds)

    def counts(self, training: TrainingSet) -> TermCounts:
        return TermCounts.of(training.documents.take(self.rows), self.labels, training.years[self.rows])


@dataclass
class Statistics:
    """What is worked out from one set of counts, once for all the problems that share them."""

    training: TrainingSet
    counts: TermCounts
    settings: Settings
    _selections: dict[TermSettings, SelectedTerms] = field(default_factory=dict)

    def selected(self, settings: TermSettings) -> SelectedTerms:
        """The selected terms that the training set has, as positions in its vocabulary."""
        if settings not in self._selections:
            found = select_terms(self.counts, settings)
            vocabulary = self.training.documents.terms
            names = self.counts.terms.take(found.terms).cast(vocabulary.type)
            terms = pc.index_in(names, vocabulary).fill_null(-1).to_numpy()
            self._selections[settings] = replace(found, terms=terms).take(terms >= 0)
        return self._selections[settings]

    @cached_property
    def weighting(self) -> WeightingFunction:
        return fit_weighting(stability(self.counts, self.settings.papers.dominance, self.settings.terms.min_articles))


@dataclass(frozen=True)
class Problem:
    """One model to train. Of a setting that lists several values, the learner takes the first."""

    period: Period
    examples: Examples
    statistics: Statistics
    settings: Settings

    @property
    def method(self) -> MethodDescription:
        return METHODS[self.settings.method]

    @cached_property
    def columns(self) -> np.ndarray:
        """The model's terms, as sorted positions in the vocabulary: those selected that its examples hold."""
        documents = self.statistics.training.documents
        uses = np.bincount(documents.take(self.examples.rows).term_ids, minlength=len(documents.terms))
        columns = np.flatnonzero(uses)
        if self.settings.papers.selection:
            selected = np.intersect1d(columns, self.statistics.selected(self.settings.terms).terms)
            # A handful of labels may set no term apart.
            columns = selected if len(selected) else columns
        return commonest_of(columns, uses, self.settings.limits.vocabulary)


# A model, with what the learner decided on the way as JSON values.
Trained = tuple[PeriodModel, dict[str, Any]]
Trainer = Callable[[TrainingSet, Sequence[Problem], Cluster], list[Trained]]
