"""The methods of Fukumoto and Suzuki (2015): `tbtl`, and its baselines `tradaboost`, `biased-svm` and `svm`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from driftcat.features.vectoriser import Vectoriser
from driftcat.learners.calibration import USUAL_SCALE, Calibration
from driftcat.learners.category_calibration import CategoryCalibration
from driftcat.learners.pruning import pruned
from driftcat.learners.svm import fit_svm
from driftcat.learners.tradaboost import Boosting, boost
from driftcat.methods.contract import Cluster, Fit, TrainingSet
from driftcat.methods.papers.fitting import fit_periods
from driftcat.methods.papers.problems import Examples, Problem, Trained
from driftcat.methods.topic_labels import fit_year_topics
from driftcat.model.period import Period
from driftcat.model.period_model import PeriodModel
from driftcat.model.scorers.linear import LinearScorer, Scorer
from driftcat.model.scorers.sparse import SparseScorer
from driftcat.settings import Settings
from driftcat.settings.methods import METHODS

# The margin of a category with no training article: well below any that a fitted SVM prefers.
ABSENT_MARGIN = -10.0
# A model with more terms times categories than this keeps only each category's largest weights.
MOST_WEIGHTS = 8_000_000


def fit(training: TrainingSet, periods: Sequence[Period], settings: Settings, cluster: Cluster) -> list[Fit]:
    # LDA gives an article one category, which would count as a "no" to all its others.
    uses_lda = settings.papers.lda_labels and not training.multi_label
    topics = fit_year_topics(training, _with_gaps(periods, training.years), settings, cluster) if uses_lda else []
    return fit_periods(training, periods, settings, cluster, _train, topics)


class _Binary(NamedTuple):
    """One category's model, and how its rounds went."""

    # One row.
    weights: sparse.csr_array
    intercept: float
    rounds: int = 0
    outliers: int = 0
    stop: str | None = None


@dataclass(frozen=True)
class _Plan:
    """A problem without its counts, which the executors do not need. `rows` are the examples' distinct rows."""

    rows: np.ndarray
    columns: np.ndarray
    is_target: np.ndarray
    examples: Examples
    settings: Settings


class _Matrices:
    def __init__(self, frequencies: sparse.csr_array, plans: list[_Plan], categories: int) -> None:
        self.frequencies, self.plans, self.categories = frequencies, plans, categories
        self._latest: dict[int, sparse.csr_array] = {}

    def vectors(self, position: int) -> sparse.csr_array:
        """A plan's matrix. Its categories come one after another, so remembering the last is enough."""
        if position not in self._latest:
            plan = self.plans[position]
            self._latest = {position: self.frequencies[plan.rows][:, plan.columns]}
        return self._latest[position]


def _train(training: TrainingSet, problems: Sequence[Problem], cluster: Cluster) -> list[Trained]:
    used = np.unique(np.concatenate([problem.examples.rows for problem in problems]))
    count, plans = len(training.categories), [_plan(training, used, problem) for problem in problems]
    shared = _Matrices(training.documents.take(used).frequencies(), plans, count)
    binaries = cluster.map(_fit_category, shared, [(p, c) for p in range(len(problems)) for c in range(count)])
    return [_model(training, problem, binaries[p * count : (p + 1) * count]) for p, problem in enumerate(problems)]


def _plan(training: TrainingSet, used: np.ndarray, problem: Problem) -> _Plan:
    """Same-distribution rows are the period's labelled articles or, if it has none, the nearest in time."""
    examples = problem.examples
    labelled = examples.rows[examples.by_person]
    distances = problem.period.distance(training.years[labelled])
    borrowed = problem.settings.papers.borrowed * len(training.categories)
    target = labelled[np.argsort(distances, kind="stable")[: np.count_nonzero(distances == 0) or borrowed]]
    rows = np.unique(examples.rows)
    renumbered = Examples(np.searchsorted(used, examples.rows), examples.labels, examples.by_person)
    return _Plan(np.searchsorted(used, rows), problem.columns, np.isin(rows, target), renumbered, problem.settings)


def _fit_category(shared: _Matrices, item: tuple[int, int]) -> _Binary:
    position, category = item
    plan, vectors = shared.plans[position], shared.vectors(position)
    method, papers = METHODS[plan.settings.method], plan.settings.papers
    positive = np.isin(plan.rows, plan.examples.rows[plan.examples.labels == category])
    if not positive.any():
        return _Binary(sparse.csr_array((1, len(plan.columns)), dtype=np.float32), ABSENT_MARGIN)
    # SVM-light's default C, which suits raw frequencies of any length of article.
    unit = 1 / max(1.0, np.square(vectors.data, dtype=float).sum() / len(positive))
    if method.vote is None:
        biased = papers.biased_costs[0] * np.where(positive, papers.positive_factors[0], 1)
        svm = fit_svm(vectors, positive, unit * (biased if method.biased else papers.cost))
        return _Binary(_largest(svm.weights, shared.categories), svm.intercept)
    boosting = Boosting(papers.rounds, unit * papers.cost, method.removes_outliers, papers.soft_errors, method.vote)
    boosted = boost(vectors, positive, plan.is_target, boosting)
    weights = _largest(boosted.weights, shared.categories)
    return _Binary(weights, boosted.intercept, len(boosted.errors), boosted.outliers, boosted.stop)


def _largest(weights: np.ndarray, categories: int) -> sparse.csr_array:
    row = sparse.csr_array(weights[None])
    return pruned(row, np.abs(row.data), MOST_WEIGHTS // categories)


def _model(training: TrainingSet, problem: Problem, binaries: Sequence[_Binary]) -> Trained:
    terms = training.documents.terms.take(problem.columns)
    vectoriser = Vectoriser(terms, np.ones(len(terms), np.float32), sublinear=False, unit_length=False)
    weights, intercepts = (
        sparse.vstack([b.weights for b in binaries]).T.tocsr(),
        np.array([b.intercept for b in binaries]),
    )
    is_small = not training.multi_label and len(terms) * len(binaries) <= MOST_WEIGHTS
    scorer: Scorer = LinearScorer(weights.toarray(), intercepts) if is_small else SparseScorer(weights, intercepts)
    method, papers = problem.method, problem.settings.papers
    choices: dict[str, Any] = {}
    if method.biased:
        choices = {"cost": papers.biased_costs[0], "positive_factor": papers.positive_factors[0]}
    elif method.vote:
        choices = {
            "mean_rounds": round(float(np.mean([binary.rounds for binary in binaries])), 1),
            "outliers": sum(binary.outliers for binary in binaries),
            "stops": dict(Counter(binary.stop for binary in binaries if binary.stop)),
        }
    model = PeriodModel(problem.period, training.categories, vectoriser, scorer, Calibration())
    if training.multi_label:
        # Until it is calibrated, it gives the categories whose margins are positive.
        calibration = CategoryCalibration.usual(len(binaries), scale=USUAL_SCALE)
        model = replace(model, calibration=calibration, thresholds=np.full(len(binaries), 0.5))
    return model, choices


def _with_gaps(periods: Sequence[Period], years: np.ndarray) -> list[Period]:
    """The periods, and the runs of years around them, whose LDA labels train the periods' models."""
    ordered = sorted(periods)
    firsts = [int(years.min()), *(period.last + 1 for period in ordered)]
    lasts = [*(period.first - 1 for period in ordered), int(years.max())]
    return sorted(ordered + [Period(first, last) for first, last in zip(firsts, lasts, strict=True) if first <= last])
