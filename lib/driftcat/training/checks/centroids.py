"""A classifier that is rough but costs next to nothing, for looking at labels before any model is fitted."""

import numpy as np

from driftcat.features.counts import sum_rows
from driftcat.features.documents import Documents
from driftcat.features.vectoriser import Vectoriser

COLUMNS = 20_000


def nearest_centroid(documents: Documents, labels: np.ndarray) -> np.ndarray:
    """Each article's guessed label, by its cosine with the sum of each label's other articles. Negative is no label."""
    documents = documents.compacted()
    vectors = Vectoriser.fit(documents, COLUMNS).transform(documents)
    rows = np.flatnonzero(labels >= 0)
    present, classes = np.unique(labels[rows], return_inverse=True)
    sums = sum_rows(vectors[rows], classes, len(present))
    products = (vectors @ sums.T).toarray()
    squares = np.tile(sums.power(2).sum(axis=1), (len(labels), 1))
    own_squares = vectors[rows].power(2).sum(axis=1)
    squares[rows, classes] -= 2 * products[rows, classes] - own_squares
    products[rows, classes] -= own_squares
    return present[np.argmax(products / np.sqrt(np.maximum(squares, 1e-3)), axis=1)]
