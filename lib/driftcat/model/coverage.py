"""How much of an article's wording the labelled articles have, and what that leaves of a model's confidence."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

# Even an article that nothing covers keeps the order of its categories.
LEAST_FACTOR = 0.01


@dataclass(frozen=True)
class Coverage:
    """A classifier picks the nearest category however far away it is, so its scores cannot show a foreign article.

    `of_words` runs from 0, for a word that no labelled article has, to 1, for one that they use as often as the
    period does. An article that is covered less than `usual` loses confidence.
    """

    of_words: np.ndarray
    usual: float = 1.0

    def of_articles(self, vectors: sparse.csr_array, known_shares: np.ndarray) -> np.ndarray:
        """The mean over each article's words by TF-IDF. Those outside the vocabulary count as 0."""
        words = vectors[:, : len(self.of_words)]
        return known_shares * (words @ self.of_words) / np.maximum(words.sum(axis=1), 1e-9)

    def factors(self, vectors: sparse.csr_array, known_shares: np.ndarray) -> np.ndarray:
        """The part of its lead over a blind guess that each article's answer keeps."""
        relative = np.minimum((self.of_articles(vectors, known_shares) + 1e-9) / (self.usual + 1e-9), 1)
        return np.maximum(np.sqrt(relative), LEAST_FACTOR)
