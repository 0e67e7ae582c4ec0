"""A classifier that is rough but costs next to nothing, for looking at labels before any model is fitted."""

import numpy as np
from scipy import sparse

from driftcat.features.documents import Documents
from driftcat.features.members import category_sizes
from driftcat.features.vectoriser import Vectoriser
from driftcat.learners.decisions import row_batches

COLUMNS = 20_000


def nearest_centroid(documents: Documents, members: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
    """A category for each of the rows, by its cosine with the sum of each category's other articles."""
    documents = documents.compacted()
    vectors = Vectoriser.fit(documents, COLUMNS).transform(documents)
    present = np.flatnonzero(category_sizes(members))
    members = members[:, present].astype(vectors.dtype)
    sums = sparse.csr_array(vectors.T @ members)
    all_squares, guesses = sums.power(2).sum(axis=0), np.zeros(len(rows), int)
    for batch in row_batches(len(rows), len(present)):
        own, is_member = vectors[rows[batch]], members[rows[batch]].toarray()
        products, own_squares = (own @ sums).toarray(), own.power(2).sum(axis=1)[:, None]
        squares = all_squares - is_member * (2 * products - own_squares)
        guesses[batch] = np.argmax((products - is_member * own_squares) / np.sqrt(np.maximum(squares, 1e-3)), axis=1)
    return present[guesses]
