"""Running one experiment, on an executor."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from driftcat.evaluation.baseline import pooled_guesses
from driftcat.evaluation.corpus import Split, digest
from driftcat.evaluation.harness import fit_archive
from driftcat.evaluation.protocols import Experiment
from driftcat.methods.contract import TopicJob
from driftcat.methods.inline import InlineCluster
from driftcat.model.period import Period
from driftcat.settings import Settings
from driftcat.settings.methods import BASELINE, METHODS


@dataclass(frozen=True)
class Outcome:
    """Each test article's categories, what the method chose, and its pseudo-labels for rows of the corpus."""

    guesses: sparse.csr_array
    choices: dict[str, Any] = field(default_factory=dict)
    pseudo_rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    pseudo_labels: np.ndarray = field(default_factory=lambda: np.zeros(0, int))


class SeedInputs(NamedTuple):
    """What the experiments of one seed share. `topics` holds the LDA fits made so far, by `topic_key`."""

    split: Split
    settings: Settings
    topics: dict[str, np.ndarray]


def topic_key(job: TopicJob) -> str:
    matrix = job.frequencies
    return digest(matrix.data, matrix.indices, matrix.indptr, replace(job, frequencies=None))


def run_trial(given: SeedInputs, experiment: Experiment) -> Outcome | dict[str, TopicJob]:
    """The outcome, or else the LDA fits that it needs first. An executor cannot start a Spark job of its own."""
    split, target = given.split, experiment.draw.target
    settings = experiment.variant.settings(given.settings, experiment.seed)
    words = str(settings.method_text.words)
    archive, test_rows = split.archive(experiment.draw, words), split.tested(target)
    documents, years = split.documents[words].take(test_rows), split.years[test_rows]
    if experiment.variant.method == BASELINE:
        training, _ = archive.sample([target], settings)
        return Outcome(pooled_guesses(training, documents, settings.seed))

    periods = None if experiment.variant.planned else _papers_periods(experiment, np.union1d(archive.years, years))
    try:
        fitted = fit_archive(archive, settings, years, periods, _KnownTopics(given.topics))
    except _TopicsNeeded as needed:
        return needed.args[0]
    guesses, last = fitted.given(documents, years).astype(bool), fitted.fits[-1]
    pseudo_rows = np.asarray(archive.ids)[fitted.rows[last.pseudo_labels.rows]]
    return Outcome(guesses, last.choices, pseudo_rows, last.pseudo_labels.labels)


def _papers_periods(experiment: Experiment, years: np.ndarray) -> list[Period]:
    """Both papers take each year by itself. Years that are tested together share a model, unless it weights by time."""
    target, singles = experiment.draw.target, [Period(year, year) for year in years.tolist()]
    if METHODS[experiment.variant.method].is_time_weighted:
        return singles
    return sorted([target, *(year for year in singles if not target.first <= year.first <= target.last)])


class _TopicsNeeded(Exception):
    pass


class _KnownTopics(InlineCluster):
    def __init__(self, known: dict[str, np.ndarray]) -> None:
        super().__init__()
        self._known = known

    def topic_shares(self, jobs: Sequence[TopicJob]) -> list[np.ndarray]:
        keys = [topic_key(job) for job in jobs]
        if missing := {key: job for key, job in zip(keys, jobs, strict=True) if key not in self._known}:
            raise _TopicsNeeded(missing)
        return [self._known[key] for key in keys]
