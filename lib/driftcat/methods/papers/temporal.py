"""The methods of Fukumoto et al. (2014): `tts`, and its baselines `salles` and `knn`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from driftcat.features.vectoriser import Vectoriser
from driftcat.learners.calibration import Calibration
from driftcat.learners.centroids import fit_naive_bayes, fit_rocchio
from driftcat.learners.neighbours import inverted_index, with_term_weights
from driftcat.methods import check_takes_lists
from driftcat.methods.contract import Cluster, Fit, TrainingSet
from driftcat.methods.papers.fitting import fit_periods
from driftcat.methods.papers.problems import Problem, Trained
from driftcat.methods.papers.tuning import changed
from driftcat.model.period import Period
from driftcat.model.period_model import PeriodModel
from driftcat.model.scorers.linear import LinearScorer, Scorer
from driftcat.model.scorers.neighbours import NeighbourScorer
from driftcat.settings import Settings
from driftcat.settings.methods import METHODS


def fit(training: TrainingSet, periods: Sequence[Period], settings: Settings, cluster: Cluster) -> list[Fit]:
    if training.multi_label:
        check_takes_lists(settings.method)
    if not METHODS[settings.method].is_time_weighted:
        settings = changed(settings, "terms", dependent=0)
    return fit_periods(training, periods, settings, cluster, _train)


def _train(training: TrainingSet, problems: Sequence[Problem], cluster: Cluster) -> list[Trained]:
    """Training only weights a matrix, so it stays on the driver. The work is in scoring, which is distributed."""
    frequencies = training.documents.frequencies()
    return [_model(training, frequencies, problem) for problem in problems]


def _model(training: TrainingSet, frequencies: sparse.csr_array, problem: Problem) -> Trained:
    method, papers = problem.method, problem.settings.papers
    rows, labels, count = problem.examples.rows, problem.examples.labels, len(training.categories)
    vectors, row_weights = frequencies[rows], np.ones(len(rows))
    choices: dict[str, Any] = {"learner": papers.learner}
    if method.is_time_weighted:
        choices["weighting"] = problem.statistics.weighting._asdict()
    if method.weights_by_time == "articles":
        row_weights = problem.statistics.weighting(problem.period.distance(training.years[rows]))
    elif method.weights_by_time == "terms" and papers.selection:
        selected = problem.statistics.selected(problem.settings.terms)
        dependent = selected.take(selected.dependent)
        distances = problem.period.distance(dependent.years)
        vectors = with_term_weights(vectors, dependent.terms, problem.statistics.weighting(distances))
    vectors = vectors[:, problem.columns]

    scorer: Scorer
    if papers.learner == "knn":
        choices["neighbours"] = papers.neighbours[0]
        scorer = NeighbourScorer(inverted_index(vectors, row_weights), labels, papers.neighbours[0], count)
    else:
        learn = fit_rocchio if papers.learner == "rocchio" else fit_naive_bayes
        scorer = LinearScorer(*learn(vectors, labels, row_weights, count))
    terms = training.documents.terms.take(problem.columns)
    ones = np.ones(len(terms), np.float32)
    vectoriser = Vectoriser(terms, ones, sublinear=False, unit_length=papers.learner != "naive-bayes")
    return PeriodModel(problem.period, training.categories, vectoriser, scorer, Calibration()), choices
