"""The probability from which each category is given.

F1 is highest when a category is given from a probability of half that F1 (Lipton et al. 2014). A rare category's own
F1 is low, so macro-F1 wants a lower threshold for it than micro-F1 does. These thresholds serve the sum of the two.
"""

import numpy as np

ROUNDS = 5
# No category is given on less, unless it is the article's likeliest.
LOWEST = 0.05
# A category's expected F1 starts from this many articles at the F1 of all categories.
SMOOTHING = 1.0


def best_thresholds(probabilities: np.ndarray) -> np.ndarray:
    """From calibrated probabilities for some of the period's articles, which tell what F1 to expect of each choice."""
    categories, true = probabilities.shape[1], probabilities.sum(axis=0)
    rows, columns = np.nonzero(probabilities >= LOWEST)
    values, thresholds = probabilities[rows, columns], np.full(categories, 0.3)
    for _ in range(ROUNDS if len(values) else 0):
        given = values >= thresholds[columns]
        hits, sizes = np.bincount(columns, given * values, categories), true + np.bincount(columns, given, categories)
        micro = 2 * hits.sum() / sizes.sum()
        own = (2 * hits + SMOOTHING * micro) / (sizes + SMOOTHING)
        # What one more article moves the category's part of macro-F1, against what it moves micro-F1.
        leverage = sizes.mean() / (sizes + SMOOTHING)
        thresholds = np.maximum((micro + leverage * own) / (1 + leverage) / 2, LOWEST)
    return thresholds
