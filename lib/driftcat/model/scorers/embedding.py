"""What an article's sentence vector adds to each category's score."""

from dataclasses import dataclass

import numpy as np


def directions(embeddings: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """The encoder's 8-bit vectors at a length of 1."""
    vectors: np.ndarray = embeddings.astype(dtype)
    vectors /= np.maximum(np.sqrt(np.einsum("ad,ad->a", vectors, vectors)), 1)[:, None]
    return vectors


@dataclass(frozen=True)
class EmbeddingScorer:
    """`weights` has a row for each dimension, and a column for each category."""

    weights: np.ndarray
    intercepts: np.ndarray

    def scores(self, embeddings: np.ndarray) -> np.ndarray:
        # A dense product's rounding depends on the batch. In 64 bits that stays far below a confidence's digits.
        return directions(embeddings, np.float64) @ self.weights + self.intercepts
