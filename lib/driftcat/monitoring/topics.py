"""Topics that are much commoner among recent articles than among labelled ones.

NMF proposes topics of the recent articles. Each is then sharpened against the labelled articles that are most like it
(Rocchio's rule), and cut where labelled articles start to be common in it. Weights that were fitted to an article
would find it new whatever it says, so each half of the sample is scored with the other half's weights.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import bdtr

# tests/benchmarks/subjects.py has the cases that these were chosen on.
# Few topics find a broad subject whole, and many find a narrow one.
BROAD_TOPICS, NARROW_TOPICS = 10, 30
# In a small sample, more topics would cut a subject into pieces that are each too small to count.
ARTICLES_PER_BROAD_TOPIC = 40
NMF_ROUNDS = 15
# The least cosine at which an article starts as a member of its nearest topic.
SEED_SIMILARITY = 0.1
# A topic is not worth sharpening unless it starts this many times as common among the recent articles.
SEED_RATIO = 1.5
TOPIC_TERMS = 300
LABELLED_WEIGHT = 0.8
# Below 1, so that one name cannot carry a topic.
WEIGHT_POWER = 0.7
# How many times as common a topic must be among recent articles: at its edge, and as a whole.
EDGE_RATIO, LEAST_RATIO = 4, 6
# Years after the last labels nearly everything is new, and a topic with no bound would take in its neighbours.
MOST_GROWTH = 1.3
FEWEST_ARTICLES = 20
# With few labelled articles, a topic can be missing from them by chance.
SIGNIFICANCE = 1e-4


@dataclass(frozen=True)
class Topic:
    # Scaled so that members score at least 1.
    weights: np.ndarray
    # Rows of the recent articles.
    members: np.ndarray


def new_topics(recent: sparse.csr_array, labelled: sparse.csr_array, seed: int) -> list[Topic]:
    """Both hold unit rows in a random order. The topic with the most members is first."""
    counts = min(BROAD_TOPICS, recent.shape[0] // ARTICLES_PER_BROAD_TOPIC + 1), NARROW_TOPICS
    seeds = (rows for topics in counts for rows in _promising(recent, labelled, _nmf(recent, topics, seed)))
    sharpened = (_sharpened(recent, labelled, rows) for rows in seeds)
    return sorted(filter(None, sharpened), key=lambda topic: -len(topic.members))


def _promising(recent: sparse.csr_array, labelled: sparse.csr_array, topics: np.ndarray) -> Iterator[np.ndarray]:
    """The recent rows that are nearest to each topic that may be new."""
    of_recent, of_labelled = (_nearest(vectors, topics) for vectors in (recent, labelled))
    for topic in range(len(topics)):
        rows = np.flatnonzero(of_recent == topic)
        if len(rows) >= max(FEWEST_ARTICLES, SEED_RATIO * np.mean(of_labelled == topic) * len(of_recent)):
            yield rows


def import_nmf() -> type:
    """That takes a second, and most nights search for nothing."""
    from sklearn.decomposition import NMF

    return NMF


def _nmf(vectors: sparse.csr_array, topics: int, seed: int) -> np.ndarray:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import normalize

    nmf = import_nmf()(min(topics, *vectors.shape), init="nndsvd", max_iter=NMF_ROUNDS, random_state=seed % 2**32)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        # The topics are only a start, so a few rounds will do.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return normalize(np.nan_to_num(nmf.fit(vectors).components_))


def _nearest(vectors: sparse.csr_array, topics: np.ndarray) -> np.ndarray:
    similarities = vectors @ topics.T
    return np.where(similarities.max(axis=1) > SEED_SIMILARITY, similarities.argmax(axis=1), -1)


def _sharpened(recent: sparse.csr_array, labelled: sparse.csr_array, seeds: np.ndarray) -> Topic | None:
    sizes = recent.shape[0], labelled.shape[0]
    halves = [seeds[seeds % 2 == half] for half in (0, 1)]
    if not all(map(len, halves)):
        return None
    even, odd = (_rocchio(recent[rows], labelled[half::2], sizes[1] / sizes[0]) for half, rows in enumerate(halves))
    scores = np.concatenate(
        [np.where(np.arange(part.shape[0]) % 2, part @ even, part @ odd) for part in (recent, labelled)]
    )
    order = np.argsort(-scores, kind="stable")
    gains = np.cumsum(np.where(order < sizes[0], 1 / sizes[0], -EDGE_RATIO / sizes[1]))
    # Articles with equal scores, as copies have, are all in or all out.
    can_end = (np.diff(scores[order], append=0) < 0) & (scores[order] > 0)
    can_end &= np.cumsum(order < sizes[0]) <= MOST_GROWTH * len(seeds)
    inside = order[: np.argmax(np.where(can_end, gains, -np.inf)) + 1]
    members = inside[inside < sizes[0]]
    others = len(inside) - len(members)
    is_new = (
        len(members) >= FEWEST_ARTICLES
        and len(members) / sizes[0] >= LEAST_RATIO * (others + 1) / sizes[1]
        and bdtr(others, len(inside), sizes[1] / sum(sizes)) <= SIGNIFICANCE
    )
    # The cut lies midway to the next score, so that rounding loses no member.
    cut = scores[order[len(inside) - 1 : len(inside) + 1]].mean()
    return Topic((even + odd) / (2 * cut), members) if is_new else None


def _rocchio(members: sparse.csr_array, labelled: sparse.csr_array, labelled_per_recent: float) -> np.ndarray:
    centre = members.mean(axis=0)
    nearest = np.argsort(-(labelled @ centre), kind="stable")[: int(members.shape[0] * labelled_per_recent) + 1]
    weights = np.maximum(centre - LABELLED_WEIGHT * labelled[nearest].mean(axis=0), 0) ** WEIGHT_POWER
    weights[np.argsort(-weights, kind="stable")[TOPIC_TERMS:]] = 0
    return weights / (np.linalg.norm(weights) or 1)
