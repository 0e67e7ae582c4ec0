"""Rocchio and multinomial naive Bayes: linear models made from each category's weighted sum of rows."""

import numpy as np
from scipy import sparse

from driftcat.features.counts import sum_rows
from driftcat.features.vectoriser import unit_rows

# Far below any score, for a category with no training row.
_NEVER = -1e6


def fit_rocchio(
    vectors: sparse.csr_array, labels: np.ndarray, row_weights: np.ndarray, categories: int
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and intercepts that give a query of unit length its cosine with each category's centroid."""
    centroids = sum_rows(unit_rows(vectors.astype(np.float32)), labels, categories, row_weights).T.toarray()
    lengths = np.linalg.norm(centroids, axis=0)
    return (centroids / np.where(lengths > 0, lengths, 1)).astype(np.float32), np.zeros(categories)


def fit_naive_bayes(
    vectors: sparse.csr_array, labels: np.ndarray, row_weights: np.ndarray, categories: int
) -> tuple[np.ndarray, np.ndarray]:
    """Log likelihoods with Laplace's smoothing, and log priors. Queries are raw frequencies."""
    # At a mean of 1 the weights leave the strength of the smoothing as it is.
    row_weights = row_weights / row_weights.mean()
    smoothed = sum_rows(vectors, labels, categories, row_weights).T.toarray() + 1
    priors = np.bincount(labels, row_weights, categories) / len(labels)
    intercepts = np.log(priors, out=np.full(categories, _NEVER), where=priors > 0)
    return np.log(smoothed / smoothed.sum(axis=0)).astype(np.float32), intercepts
