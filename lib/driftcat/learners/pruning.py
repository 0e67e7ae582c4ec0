"""Keeping only each category's largest weights."""

import numpy as np
from scipy import sparse


def pruned(weights: sparse.csr_array, importance: np.ndarray, most: int) -> sparse.csr_array:
    """At most so many of each row's stored values: the most important, and on a tie those stored first."""
    keep = importance > 0
    for start, end in zip(weights.indptr[:-1], weights.indptr[1:], strict=True):
        if end - start > most:
            own = importance[start:end]
            least = np.partition(own, -most)[-most]
            keep[start:end] &= own >= least
            keep[start + np.flatnonzero(own == least)[most - np.count_nonzero(own > least) :]] = False
    kept = np.flatnonzero(keep)
    offsets = np.searchsorted(kept, weights.indptr).astype(np.int32)
    return sparse.csr_array((weights.data[kept], weights.indices[kept].astype(np.int32), offsets), shape=weights.shape)
