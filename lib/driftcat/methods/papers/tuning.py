"""Choosing the numbers of terms and the learner's settings on held-out folds."""

from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from driftcat.features.documents import Documents
from driftcat.learners.decisions import one_each
from driftcat.methods.contract import Cluster, TrainingSet
from driftcat.methods.papers.problems import Examples, Problem, Statistics, Trainer
from driftcat.model.period import Period
from driftcat.settings import Settings
from driftcat.settings.methods import METHODS

# With fewer articles in a fold, the choice would be chance.
FEWEST_TO_TUNE = 20


def tuned(
    training: TrainingSet, examples: Examples, period: Period, settings: Settings, train: Trainer, cluster: Cluster
) -> Settings:
    """The settings with one value left in each list: first the numbers of terms, then the learner's.

    One fold gives the counts, a second trains and a third is scored by macro-F.
    """
    counted, trained, scored = (examples.take(examples.in_folds(fold)) for fold in range(3))
    statistics: Statistics | None = None
    for choices in (_term_sizes, _learner_settings):
        candidates = choices(settings)
        settings = candidates[len(candidates) // 2]
        if len(candidates) == 1 or min(len(trained.rows), len(scored.rows)) < FEWEST_TO_TUNE:
            continue
        statistics = statistics or Statistics(training, counted.counts(training), settings)
        problems = [Problem(period, trained, statistics, _without_boosting(candidate)) for candidate in candidates]
        documents, truth = _with_answers(training, scored)
        scores = [_macro_f1(truth, model.given(documents)) for model, _ in train(training, problems, cluster)]
        settings = candidates[int(np.argmax(scores))]
    return settings


def _with_answers(training: TrainingSet, examples: Examples) -> tuple[Documents, sparse.csr_array]:
    if training.multi_label:
        rows = np.unique(examples.rows)
        return training.documents.take(rows).compacted(), training.members[rows]
    truth = one_each(examples.labels, np.ones(len(examples.rows), bool), len(training.categories))
    return training.documents.take(examples.rows).compacted(), truth


def _macro_f1(truth: sparse.csr_array, given: sparse.csr_array) -> float:
    hits, true, said = (matrix.count_nonzero(axis=0) for matrix in (truth.multiply(given), truth, given))
    return float(np.mean(2 * hits[true > 0] / (true + said)[true > 0]))


def changed(settings: Settings, section: str, **values: Any) -> Settings:
    return settings.model_copy(update={section: getattr(settings, section).model_copy(update=values)})


def _term_sizes(settings: Settings) -> list[Settings]:
    terms = settings.terms
    if not settings.papers.selection:
        return [settings]
    return [
        changed(
            settings,
            "terms",
            independent=max(1, round(terms.independent * independent)),
            independent_share=terms.independent_share * independent,
            dependent=round(terms.dependent * dependent),
            dependent_share=terms.dependent_share * dependent,
        )
        for independent, dependent in product(terms.tune_independent, terms.tune_dependent if terms.dependent else [1])
    ]


def _learner_settings(settings: Settings) -> list[Settings]:
    method, papers = METHODS[settings.method], settings.papers
    if method.biased:
        pairs = product(papers.biased_costs, papers.positive_factors)
        return [changed(settings, "papers", biased_costs=(c,), positive_factors=(j,)) for c, j in pairs]
    if method.weights_by_time and papers.learner == "knn":
        return [changed(settings, "papers", neighbours=(count,)) for count in papers.neighbours]
    return [settings]


def _without_boosting(settings: Settings) -> Settings:
    """Thirty rounds for each candidate would cost more than the model itself, so their base learner stands in."""
    return settings.model_copy(update={"method": "svm"}) if METHODS[settings.method].vote else settings
