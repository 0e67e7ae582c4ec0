"""Labels for unlabelled articles, drawn from the LDA topics that they share with labelled ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from driftcat.features.counts import commonest_of
from driftcat.features.documents import Documents
from driftcat.methods.contract import Cluster, Guesses, TopicJob, TrainingSet
from driftcat.model.period import Period
from driftcat.settings import Settings
from driftcat.settings.papers import LdaSettings

NO_CLUSTER = -1


@dataclass(frozen=True)
class TopicLabels:
    """What one group of years gave, with the k (`topics`) and d (`members`) of least entropy."""

    years: Period
    guesses: Guesses
    topics: int
    members: int
    entropy: float


@dataclass(frozen=True)
class YearTopics:
    """Some rows of a training set, with their topic shares for each number of topics that was fitted."""

    years: Period
    rows: np.ndarray
    shares: dict[int, np.ndarray]

    def labels(self, labels: np.ndarray, settings: LdaSettings) -> TopicLabels:
        """`labels` covers the whole training set, and the guesses are for its rows."""
        labels = labels[self.rows]
        entropy, topics, members = min(
            (cluster_entropy(shares, labels, members, settings.min_labelled), topics, members)
            for topics, shares in self.shares.items()
            for members in settings.search_members or (settings.members,)
        )
        local = labels_from_topics(self.shares[topics], labels, members, settings.min_labelled)
        guesses = Guesses(self.rows[local.rows], local.labels, local.confidence)
        return TopicLabels(self.years, guesses, topics, _cluster_size(self.shares[topics], members), entropy)


def fit_year_topics(
    training: TrainingSet, periods: Sequence[Period], settings: Settings, cluster: Cluster
) -> list[YearTopics]:
    """Fit LDA to each year of the periods that has unlabelled articles."""
    lda = settings.lda
    topic_counts = lda.search_topics or (lda.topics,)
    samples, jobs = [], []
    for years in [group for period in periods for group in _year_groups(training, period, lda.min_articles)]:
        rows = _sample(training, years, lda)
        job = topic_job(training.documents.take(rows), lda, settings.seed)
        if job.frequencies.nnz:
            samples.append((years, rows))
            jobs += [replace(job, topics=topics) for topics in topic_counts]
    shares = iter(cluster.topic_shares(jobs) if jobs else [])
    return [YearTopics(years, rows, {topics: next(shares) for topics in topic_counts}) for years, rows in samples]


def topic_job(documents: Documents, settings: LdaSettings, seed: int) -> TopicJob:
    """A fit over the commonest terms that are in several articles but at most half. It may have no terms."""
    frequencies = documents.frequencies()
    articles = np.bincount(frequencies.indices, minlength=frequencies.shape[1])
    usable = np.flatnonzero((articles > 1) & (articles <= len(documents) / 2))
    commonest = commonest_of(usable, articles, settings.vocabulary)
    # A batch of a few articles is often empty, and MLlib learns nothing from those.
    batch_share = min(1.0, max(settings.batch_share, 50 / max(1, len(documents))))
    return TopicJob(frequencies[:, commonest], settings.topics, settings.iterations, batch_share, seed)


def labels_from_topics(shares: np.ndarray, labels: np.ndarray, members: int, min_labelled: int) -> Guesses:
    """Give each cluster's unlabelled members the majority category of its labelled ones.

    On a tie a row appears once for each tied category. The confidence is the majority's share of the votes.
    """
    clusters, votes = _clusters(shares, labels, members, min_labelled)
    majority = (votes == votes.max(axis=1, keepdims=True)) & (votes > 0)
    rows = np.flatnonzero((labels < 0) & (clusters != NO_CLUSTER))
    positions, categories = np.nonzero(majority[clusters[rows]])
    topics = clusters[rows[positions]]
    return Guesses(rows[positions], categories, votes[topics, categories] / votes.sum(axis=1)[topics])


def cluster_entropy(shares: np.ndarray, labels: np.ndarray, members: int, min_labelled: int) -> float:
    """The paper's E over the clusters with enough labelled members; infinite if there is none."""
    _, votes = _clusters(shares, labels, members, min_labelled)
    topics, categories = np.nonzero(votes)
    if not len(topics):
        return math.inf
    counts = votes[topics, categories]
    return float((counts * np.log(votes.sum(axis=1)[topics] / counts)).sum() / counts.sum() / math.log(len(votes)))


def _clusters(shares: np.ndarray, labels: np.ndarray, members: int, min_labelled: int) -> tuple[np.ndarray, np.ndarray]:
    """Each article's cluster, and each cluster's labelled members by category (none, if they are too few)."""
    top = np.argsort(-shares, axis=0, kind="stable")[: _cluster_size(shares, members)]
    inside = np.zeros_like(shares)
    np.put_along_axis(inside, top, np.take_along_axis(shares, top, axis=0), axis=0)
    clusters = np.where(inside.any(axis=1), inside.argmax(axis=1), NO_CLUSTER)
    voters = (labels >= 0) & (clusters != NO_CLUSTER)
    votes = np.zeros((shares.shape[1], labels.max(initial=0) + 1), np.int64)
    np.add.at(votes, (clusters[voters], labels[voters]), 1)
    votes[votes.sum(axis=1) < min_labelled] = 0
    return clusters, votes


def _cluster_size(shares: np.ndarray, members: int) -> int:
    articles, topics = shares.shape
    return min(members, math.ceil(articles / topics))


def _year_groups(training: TrainingSet, period: Period, min_articles: int) -> list[Period]:
    """The period's years that have unlabelled articles, with thin ones joined to their neighbours."""
    years, sizes = np.unique(training.years[period.holds(training.years) & (training.labels < 0)], return_counts=True)
    groups: list[Period] = []
    held = min_articles
    for year, size in zip(years.tolist(), sizes.tolist(), strict=True):
        if held < min_articles:
            groups[-1], held = Period(groups[-1].first, year), held + size
        else:
            groups.append(Period(year, year))
            held = size
    if held < min_articles and len(groups) > 1:
        groups[-2:] = [Period(groups[-2].first, groups[-1].last)]
    return groups


def _sample(training: TrainingSet, years: Period, settings: LdaSettings) -> np.ndarray:
    """The rows of one fit. Up to half are labelled; years that have no label borrow the nearest in time."""
    distance = years.distance(training.years)
    labelled = np.flatnonzero(training.labels >= 0)
    unlabelled = np.flatnonzero((distance == 0) & (training.labels < 0))
    own = np.count_nonzero(distance[labelled] == 0)
    voters = labelled[np.argsort(distance[labelled], kind="stable")][
        : min(own or len(unlabelled), settings.articles // 2)
    ]
    return np.sort(np.concatenate([voters, unlabelled[: settings.articles - len(voters)]]))
