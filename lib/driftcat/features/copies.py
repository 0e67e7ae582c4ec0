"""Finding the copies and near-copies of a story, by MinHash (Broder 1997) over their terms and pairs of terms."""

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from driftcat.features.documents import Documents

# Two articles are one story from this Jaccard similarity up. A headline of eight terms with one changed has 0.7.
SIMILARITY = 0.6
# Only articles that agree on a whole band of hashes are compared. At 0.7, about one pair in 1,000 does not.
BANDS, BAND_WIDTH = 24, 4


def story_of(documents: Documents) -> np.ndarray:
    """For each article, the position of the first one in its group of copies. One with no terms stands alone."""
    rng = np.random.default_rng(0)
    term_hashes = rng.integers(2**32, size=len(documents.terms), dtype=np.uint32)
    multipliers = rng.integers(2**32, size=BANDS * BAND_WIDTH, dtype=np.uint32) | 1
    rows = np.flatnonzero(np.diff(documents.offsets))
    signatures = _signatures(documents.term_ids, documents.offsets, term_hashes, multipliers)[rows]

    links = []
    for band in np.split(signatures, BANDS, axis=1):
        keys = band @ rng.integers(2**64, size=BAND_WIDTH, dtype=np.uint64)
        firsts = _first_with_same(keys)
        later = np.flatnonzero(firsts != np.arange(len(rows)))
        later = later[np.mean(signatures[later] == signatures[firsts[later]], axis=1) >= SIMILARITY]
        links.append(rows[np.stack([later, firsts[later]])])
    pairs = np.hstack(links)
    graph = sparse.coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(documents), len(documents)))
    return _first_with_same(connected_components(graph, directed=False)[1])


def one_per_story(rows: np.ndarray, stories: np.ndarray) -> np.ndarray:
    """The rows in their order, less those that repeat the story of an earlier one."""
    return rows[np.sort(np.unique(stories[rows], return_index=True)[1])]


def _first_with_same(keys: np.ndarray) -> np.ndarray:
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[groups]


@njit(cache=True, nogil=True)
def _signatures(terms: np.ndarray, offsets: np.ndarray, term_hashes: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
    signatures = np.full((len(offsets) - 1, len(multipliers)), 0xFFFFFFFF, np.uint32)
    for row in range(len(signatures)):
        least, previous = signatures[row], np.uint32(0)
        for term in terms[offsets[row] : offsets[row + 1]]:
            term_hash = term_hashes[term]
            pair_hash, previous = np.uint32(term_hash ^ (previous >> 7) ^ (previous << 11)), term_hash
            for at in range(len(multipliers)):
                least[at] = min(
                    least[at], np.uint32(term_hash * multipliers[at]), np.uint32(pair_hash * multipliers[at])
                )
    return signatures
