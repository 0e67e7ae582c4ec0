"""Which articles a person should label next."""

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from driftcat.features.documents import Documents
from driftcat.features.vectoriser import inverse_document_frequency, unit_rows
from driftcat.learners.decisions import highest, kept, row_batches
from driftcat.learners.neighbours import inverted_index, nearest
from driftcat.model.period_model import PeriodModel

# One row in this many is drawn at random, so that quality can still be measured on representative labels.
RANDOM_EVERY = 5
SMALLEST_POOL = 10_000
NEIGHBOURS = 10
# An article teaches more the more terms it has, up to this quantile of the pool.
LONG_ENOUGH = 0.95
LEAST_DOUBT = 0.02
THEMES = 100
# Of an article's probabilities, only so many of the highest are kept.
LIKELIEST = 32
# An article is clustered by its themes, at a length of 1, and by the model's guess at this length.
GUESS_LENGTH = 0.7
# What length and doubt count for within a cluster, beside nearness to its middle.
LENGTH_POWER, DOUBT_POWER = 0.25, 0.1


def pool_size(count: int) -> int:
    return max(SMALLEST_POOL, 2 * count)


def share_out(rows: int, unlabelled: np.ndarray, labels: np.ndarray, categories: int) -> np.ndarray:
    """How many of the rows each period gets: one by one, to wherever a label saves the most errors.

    A model's error is taken to fall with the square root of its labels, and other years to be worth one a category.
    """
    counts = np.zeros(len(unlabelled), int)
    for _ in range(min(rows, unlabelled.sum())):
        counts[np.argmax((unlabelled - counts) / (labels + counts + categories) ** 1.5)] += 1
    return counts


def pick(model: PeriodModel, pool: Documents, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of the pool in the order to label them, and which of them are random. The pool must be in random order."""
    count = min(count, len(pool))
    is_random = np.arange(count) % RANDOM_EVERY == RANDOM_EVERY - 1
    # The random rows are set aside first. Drawn from what the model left, they would be easier than the rest.
    rows, first_free = np.zeros(count, int), int(is_random.sum())
    rows[is_random] = np.arange(first_free)

    vectors = _vectors(pool)
    probabilities = _with_neighbours(_likeliest(model, pool), vectors)[first_free:]
    doubts = _doubts(probabilities, model.multi_label)
    rows[~is_random] = first_free + _typical_doubts(vectors[first_free:], probabilities, doubts, count - first_free)
    return rows, is_random


def _likeliest(model: PeriodModel, pool: Documents) -> sparse.csr_array:
    """Also for an article that gets no answer, since one with only new terms may teach the most."""
    batches = (np.arange(rows.start, rows.stop) for rows in row_batches(len(pool), len(model.categories)))
    blocks = (model.probabilities(pool.take(rows).compacted()) for rows in batches)
    return sparse.vstack([kept(block, highest(block, LIKELIEST)) for block in blocks], format="csr")


def _doubts(probabilities: sparse.csr_array, multi_label: bool) -> np.ndarray:
    """The chance that the likeliest category is wrong or, with several, one drawn by its probability."""
    if multi_label:
        return 1 - (normalize(probabilities, "l1") * probabilities).sum(axis=1)
    return 1 - probabilities.max(axis=1).toarray().ravel()


def _typical_doubts(
    vectors: sparse.csr_array, probabilities: sparse.csr_array, doubts: np.ndarray, count: int
) -> np.ndarray:
    """An article from the middle of each of `count` clusters, which crowd where the model is in doubt.

    The most doubtful articles themselves are oddities, and teach no more than random ones.
    """
    shares = normalize(probabilities, "l1")
    # Macro-F counts a rare category as much as a common one.
    rarity = shares @ (1 / (shares.mean(axis=0) + 1e-3))
    lengths = np.diff(vectors.indptr)
    weights = np.where(lengths > 0, (LEAST_DOUBT + doubts) * rarity, 0).clip(1e-9)
    guesses = shares.sqrt().toarray() if shares.shape[1] <= THEMES else _themes(shares.sqrt())
    points = np.hstack([_themes(vectors), GUESS_LENGTH * guesses]).astype(np.float32)
    clusters = min(count, len(np.unique(points, axis=0)))
    means = KMeans(clusters, n_init=1, max_iter=10, random_state=0).fit(points, sample_weight=weights)

    worth = LENGTH_POWER * np.log1p(np.minimum(lengths, np.quantile(lengths, LONG_ENOUGH)))
    worth += DOUBT_POWER * np.log(weights) - np.sum((points - means.cluster_centers_[means.labels_]) ** 2, axis=1)
    best_first = np.argsort(-worth, kind="stable")
    is_spare = np.ones(len(points), bool)
    is_spare[best_first[np.unique(means.labels_[best_first], return_index=True)[1]]] = False
    return np.lexsort((-np.bincount(means.labels_, weights)[means.labels_], is_spare, lengths == 0))[:count]


def _themes(vectors: sparse.csr_array) -> np.ndarray:
    """The leading singular directions, in which two short articles on one subject are near with no term in common."""
    if not vectors.nnz:
        return np.zeros((vectors.shape[0], 0))
    *_, axes = randomized_svd(vectors, THEMES, n_iter=5, random_state=0)
    return normalize(vectors @ axes.T)


def _vectors(pool: Documents) -> sparse.csr_array:
    """TF-IDF over the pool itself, so that terms count even if they are too new for the model."""
    vectors = pool.frequencies()
    weights = inverse_document_frequency(np.bincount(vectors.indices), len(pool))
    vectors.data = (1 + np.log(vectors.data)) * weights[vectors.indices]
    return unit_rows(vectors)


def _with_neighbours(probabilities: sparse.csr_array, vectors: sparse.csr_array) -> sparse.csr_array:
    """Half the model's view of an article and half its view of the most similar ones.

    A model that has learnt from its own guesses is sure of some mistakes, and the neighbours then disagree.
    """
    rows, similarities = nearest(inverted_index(vectors, np.ones(vectors.shape[0])), vectors, NEIGHBOURS + 1)
    weights = np.where(rows == np.arange(len(rows))[:, None], 0, similarities)
    own, places = np.nonzero(weights)
    around = normalize(sparse.csr_array((weights[own, places], (own, rows[own, places])), (len(rows),) * 2), "l1")
    return normalize(around + sparse.eye_array(len(rows)), "l1") @ probabilities
