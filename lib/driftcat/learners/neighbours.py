"""Exact nearest neighbours by dot product, through an inverted index."""

import numpy as np
from numba import njit
from scipy import sparse

from driftcat.features.vectoriser import unit_rows
from driftcat.features.weighting import term_weights
from driftcat.learners.svm import csr_parts

# Queries are searched this many at a time, so memory does not grow with their number.
BLOCK = 4_096


def with_term_weights(vectors: sparse.csr_array, terms: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """The vectors with the listed columns weighted. A column that is listed several times takes its highest weight."""
    weighted = vectors.copy()
    weighted.data *= term_weights(terms, weights, vectors.shape[1])[vectors.indices]
    weighted.eliminate_zeros()
    return weighted


def inverted_index(vectors: sparse.csr_array, row_weights: np.ndarray) -> sparse.csr_array:
    """One row for each term. Its product with a query of unit length is the cosine times the row's weight."""
    rows = unit_rows(vectors.astype(np.float32))
    # Weighting before the scaling would change nothing, since the cosine ignores length.
    rows.data *= np.repeat(row_weights, np.diff(rows.indptr))
    return rows.T.tocsr()


def nearest(index: sparse.csr_array, queries: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `count` most similar rows, best first, and the similarities. The earlier row wins a tie.

    Only a row with a positive similarity is a neighbour. Places that stay empty have a similarity of 0.
    """
    rows = np.zeros((queries.shape[0], count), np.int32)
    similarities = np.zeros(rows.shape, np.float32)
    _search(*csr_parts(index), *csr_parts(queries), np.zeros(index.shape[1], np.float32), rows, similarities)
    return rows, similarities


def vote_shares(
    index: sparse.csr_array, labels: np.ndarray, queries: sparse.csr_array, count: int, categories: int
) -> np.ndarray:
    """Each category's share of the neighbours' summed similarity. With no neighbour the shares are equal."""
    votes = np.zeros((queries.shape[0], categories))
    for start in range(0, len(votes), BLOCK):
        rows, similarities = nearest(index, queries[start : start + BLOCK], count)
        np.add.at(votes, (start + np.arange(len(rows))[:, None], labels[rows]), similarities.astype(float))
    votes[~votes.any(axis=1)] = 1
    return votes / votes.sum(axis=1, keepdims=True)


@njit(cache=True, nogil=True)
def _search(
    values: np.ndarray,
    holders: np.ndarray,
    offsets: np.ndarray,
    query_values: np.ndarray,
    query_terms: np.ndarray,
    query_offsets: np.ndarray,
    products: np.ndarray,
    rows: np.ndarray,
    similarities: np.ndarray,
) -> None:
    for query in range(len(rows)):
        for entry in range(query_offsets[query], query_offsets[query + 1]):
            term, value = query_terms[entry], query_values[entry]
            for at in range(offsets[term], offsets[term + 1]):
                products[holders[at]] += value * values[at]
        best_rows, best = rows[query], similarities[query]
        least = best[-1]
        for row in range(len(products)):
            if products[row] > least:
                place = len(best) - 1
                while place > 0 and best[place - 1] < products[row]:
                    best[place], best_rows[place] = best[place - 1], best_rows[place - 1]
                    place -= 1
                best[place], best_rows[place] = products[row], row
                least = best[-1]
        products[:] = 0
