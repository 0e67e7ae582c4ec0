"""The steps that both papers' methods share: label, tune, select, train and calibrate."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from driftcat.features.copies import one_per_story
from driftcat.learners.calibration import Calibration
from driftcat.learners.category_calibration import CategoryCalibration
from driftcat.learners.thresholds import best_thresholds
from driftcat.methods.contract import UNLABELLED, Cluster, Fit, Guesses, TrainingSet
from driftcat.methods.papers.problems import Examples, Problem, Statistics, Trainer
from driftcat.methods.papers.tuning import tuned
from driftcat.methods.topic_labels import TopicLabels, YearTopics
from driftcat.model.period import Period
from driftcat.model.period_model import PeriodModel
from driftcat.settings import Settings

# One representative label in HELD_OUT_STEP is held out, if that gives a number between the other two.
HELD_OUT_STEP = 4
FEWEST_HELD_OUT = 5
MOST_HELD_OUT = 1_000

_NO_GUESSES = Guesses(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


def fit_periods(
    training: TrainingSet,
    periods: Sequence[Period],
    settings: Settings,
    cluster: Cluster,
    train: Trainer,
    topics: Sequence[YearTopics] = (),
) -> list[Fit]:
    """Train each period's model, and beside it a trial model that is kept from some labels and calibrates it."""
    if not periods:
        return []
    held = [_held_out_rows(training, period) for period in periods]
    hidden = np.flatnonzero(training.with_copies(np.concatenate(held)))
    from_topics = [group.labels(training.labels, settings.lda) for group in topics]
    examples = _examples(training.members, from_topics)
    trial_labels = training.labels.copy()
    trial_labels[hidden] = UNLABELLED
    trial_members = replace(training, labels=trial_labels).members
    trial_examples = _examples(trial_members, [group.labels(trial_labels, settings.lda) for group in topics])
    trial_examples = trial_examples.take(~np.isin(trial_examples.rows, hidden))

    settings = tuned(training, trial_examples, max(periods), settings, train, cluster)
    counts = training.counts.plus(examples.take(~examples.by_person).counts(training))
    problems = _problems(periods, examples, Statistics(training, counts, settings))
    tried = [period for period, rows in zip(periods, held, strict=True) if len(rows) and settings.papers.calibrate]
    if tried:
        problems += _problems(tried, trial_examples, Statistics(training, trial_examples.counts(training), settings))
    trained = train(training, problems, cluster)
    trials = {model.period: model for model, _ in trained[len(periods) :]}

    fits = []
    for problem, (model, choices), rows in zip(problems, trained, held, strict=False):
        calibrated, held_out, calibrated_on = _calibrated(training, model, trials.get(model.period), rows, settings)
        own_topics = [group for group in from_topics if model.period.holds(np.array(group.years.first))]
        choices |= {"calibrated_on": calibrated_on, **_term_choices(problem), "lda": _lda_choices(own_topics)}
        fits.append(Fit(calibrated, held_out, _joined(own_topics), choices))
    return fits


def _examples(members: sparse.csr_array, from_topics: Sequence[TopicLabels]) -> Examples:
    (rows, labels), guesses = members.nonzero(), _joined(from_topics)
    by_person = np.repeat([True, False], [len(rows), len(guesses.rows)])
    return Examples(np.concatenate([rows, guesses.rows]), np.concatenate([labels, guesses.labels]), by_person)


def _problems(periods: Sequence[Period], examples: Examples, statistics: Statistics) -> list[Problem]:
    """LDA's labels count in the selection. They train only other periods, where they are diff-distribution data."""
    training, settings = statistics.training, statistics.settings
    problems = []
    for period in periods:
        inside = period.holds(training.years[examples.rows])
        own, others = inside & examples.by_person, ~inside
        if settings.papers.separate_folds:
            statistics = Statistics(training, examples.take(own | examples.in_folds(0)).counts(training), settings)
            # A few labels may all lie outside the training folds.
            others = others & examples.in_folds(3, 4) if (others & examples.in_folds(3, 4)).any() else others
        problems.append(Problem(period, examples.take(own | others), statistics, settings))
    return problems


def _held_out_rows(training: TrainingSet, period: Period) -> np.ndarray:
    """Some of the period's representative labels or, if it has too few, some of the nearest in time."""
    rows = np.flatnonzero((training.labels >= 0) & training.representative)
    rows = one_per_story(rows[np.argsort(period.distance(training.years[rows]), kind="stable")], training.stories)
    needed = FEWEST_HELD_OUT * HELD_OUT_STEP
    if len(rows) < needed:
        return rows[:0]
    own = rows[period.holds(training.years[rows])]
    return (own if len(own) >= needed else rows)[::HELD_OUT_STEP][:MOST_HELD_OUT]


def _calibrated(
    training: TrainingSet, model: PeriodModel, trial: PeriodModel | None, rows: np.ndarray, settings: Settings
) -> tuple[PeriodModel, Guesses, str]:
    if trial is None:
        return model, _NO_GUESSES, "nothing"
    vectors, own = trial.vectoriser.transform(training.documents.take(rows)), model.period.holds(training.years[rows])
    answered = np.diff(vectors.indptr) > 0
    scores, calibration, thresholds = trial.scorer.scores(vectors)[answered], model.calibration, None
    if isinstance(calibration, CategoryCalibration):
        calibration = calibration.fitted(scores, training.members[rows[answered]].toarray(), settings.seed)
        thresholds = best_thresholds(calibration.probabilities(scores))
    else:
        calibration = Calibration.fit(scores, training.labels[rows[answered]])
    trial, model = (replace(each, calibration=calibration, thresholds=thresholds) for each in (trial, model))
    guesses = Guesses.of(rows[own & answered], trial.given(training.documents.take(rows[own & answered])))
    return model, guesses, "period" if own.all() else "other years"


def _joined(from_topics: Sequence[TopicLabels]) -> Guesses:
    parts = [_NO_GUESSES, *(group.guesses for group in from_topics)]
    return Guesses(*map(np.concatenate, zip(*((p.rows, p.labels, p.confidence) for p in parts), strict=True)))


def _term_choices(problem: Problem) -> dict[str, int]:
    dependent = 0
    if problem.settings.papers.selection:
        selected = problem.statistics.selected(problem.settings.terms)
        dependent = len(np.intersect1d(problem.columns, selected.terms[selected.dependent]))
    return {"terms": len(problem.columns), "dependent_terms": dependent}


def _lda_choices(from_topics: Sequence[TopicLabels]) -> list[dict[str, Any]]:
    return [
        {
            "years": str(group.years),
            "topics": group.topics,
            "members": group.members,
            "entropy": round(group.entropy, 4) if math.isfinite(group.entropy) else None,
        }
        for group in from_topics
    ]
