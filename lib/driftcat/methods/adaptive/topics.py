"""LDA's labels, as one more opinion on the articles that a period teaches itself with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from driftcat.methods.adaptive.target import Target
from driftcat.methods.contract import UNLABELLED, Cluster, TrainingSet
from driftcat.methods.topic_labels import labels_from_topics, topic_job
from driftcat.settings import Settings
from driftcat.settings.papers import LdaSettings

# A period with this many labels for each category has nothing to learn from topics, which cost seconds.
ENOUGH_LABELS = 100
# The vote counts for little, so its fit reads only each article's start, and takes this part of `lda.iterations`.
TERMS_READ, STEPS_TAKEN = 40, 0.5


@dataclass(frozen=True)
class TopicVotes:
    """The topic shares of some rows of the training set."""

    rows: np.ndarray
    shares: np.ndarray

    def votes(self, target: Target, hidden: np.ndarray, settings: LdaSettings) -> np.ndarray:
        """For each training row and category, the share of its cluster's labels, if that category leads it."""
        labels = np.where(np.isin(self.rows, hidden) | target.biased[self.rows], UNLABELLED, target.labels[self.rows])
        guesses = labels_from_topics(self.shares, labels, settings.members, settings.min_labelled)
        votes = np.zeros((len(target.labels), target.categories), np.float32)
        votes[self.rows[guesses.rows], guesses.labels] = guesses.confidence
        return votes


def fit_topics(
    training: TrainingSet, targets: Sequence[Target], settings: Settings, cluster: Cluster
) -> list[TopicVotes | None]:
    """One LDA fit for each period that lacks labels but has enough of its own to validate the topics on."""
    adaptive, most = settings.adaptive, settings.lda.articles
    samples = {}
    for position, target in enumerate(targets):
        has_few_labels = target.own_labelled.sum() < ENOUGH_LABELS * target.categories
        wanted = adaptive.topic_labels and has_few_labels and target.self_labels(adaptive)
        if wanted and target.validated_on == "period" and len(target.unlabelled) >= settings.lda.min_articles:
            labelled = np.flatnonzero(target.own_labelled)[: most // 2]
            samples[position] = np.union1d(labelled, target.unlabelled[: most - len(labelled)])
    lda = settings.lda.model_copy(update={"iterations": math.ceil(settings.lda.iterations * STEPS_TAKEN)})
    jobs = [topic_job(training.documents.take(rows, TERMS_READ), lda, settings.seed) for rows in samples.values()]
    shares = dict(zip(samples, cluster.topic_shares(jobs) if jobs else [], strict=True))
    return [TopicVotes(samples[i], shares[i]) if i in samples else None for i in range(len(targets))]
