"""The default method: the 2015 pipeline, with each step used only as far as held-out labels bear it out."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from driftcat.features.vectoriser import Vectoriser
from driftcat.methods.adaptive.features import Features
from driftcat.methods.adaptive.fitting import Shared, fit_period
from driftcat.methods.adaptive.per_category import fit_per_category, with_rarest_labels
from driftcat.methods.adaptive.target import Target
from driftcat.methods.adaptive.topics import fit_topics
from driftcat.methods.contract import Cluster, Fit, TrainingSet
from driftcat.model.period import Period
from driftcat.settings import Settings

# Many categories need more columns, or some would have no term of their own. Many labels can make use of more.
USUAL_COLUMNS, COLUMNS_FOR_A_CATEGORY, COLUMNS_FOR_A_LABEL = 100_000, 20, 2
# A task that fits all categories together holds several arrays of rows by categories.
CELLS_IN_ONE_TASK = 40_000_000
# The driver builds the matrix while the executors wait.
MOST_THREADS = 8


def fit(training: TrainingSet, periods: Sequence[Period], settings: Settings, cluster: Cluster) -> list[Fit]:
    """The periods share one vocabulary and one matrix, and each is fitted by one task or in blocks of categories."""
    if training.multi_label:
        training = with_rarest_labels(training)
    adaptive, categories = settings.adaptive, len(training.categories)
    is_large = categories > adaptive.blocks_above or len(training.labels) * categories > CELLS_IN_ONE_TASK
    in_blocks, labels = training.multi_label or is_large, int(np.count_nonzero(training.labels >= 0))
    wanted = max(USUAL_COLUMNS, COLUMNS_FOR_A_CATEGORY * categories, COLUMNS_FOR_A_LABEL * labels)
    columns = min(wanted, adaptive.max_columns, wanted if in_blocks else adaptive.max_weights // categories)
    with ThreadPoolExecutor(min(cluster.cores, os.cpu_count() or 1, MOST_THREADS)) as pool:
        # Finds the copies meanwhile.
        pool.submit(lambda: training.stories)
        vectoriser = Vectoriser.fit(training.documents, columns, training.members, pool.map)
        if not adaptive.word_pairs:
            vectoriser = Vectoriser(vectoriser.terms, vectoriser.weights[: len(vectoriser.terms)])
        vectors = vectoriser.transform(training.documents, pool.map)
    if in_blocks:
        return fit_per_category(training, periods, settings, cluster, vectoriser, vectors)
    targets = [Target.of(training, period, np.diff(vectors.indptr) > 0) for period in periods]
    topics = fit_topics(training, targets, settings, cluster)
    features = Features(vectors, training.documents.embeddings)
    shared = Shared(features, vectoriser, training.categories, settings, vectoriser.known_shares(training.documents))
    return cluster.map(fit_period, shared, list(zip(targets, topics, strict=True)))
