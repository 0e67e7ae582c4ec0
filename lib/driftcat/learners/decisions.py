"""From rows of probabilities to the few categories that are kept, as sparse rows."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

# The most cells of rows by categories that are held at once.
CELLS_AT_ONCE = 2_000_000


def row_batches(rows: int, categories: int) -> Iterator[slice]:
    """Runs of rows that are short enough to score for every category. There is one even for no rows."""
    step = max(1, CELLS_AT_ONCE // categories)
    return (slice(first, min(first + step, rows)) for first in range(0, max(rows, 1), step))


def highest(values: np.ndarray, top: int) -> np.ndarray:
    """A mask of each row's `top` highest values. On a tie the earlier column wins."""
    if top == 1:
        return np.arange(values.shape[1]) == values.argmax(axis=1)[:, None]
    if top >= values.shape[1]:
        return np.ones(values.shape, bool)
    least = np.partition(values, -top, axis=1)[:, -top, None]
    above, tied = values > least, values == least
    return above | (tied & (tied.cumsum(axis=1, dtype=np.int32) <= top - above.sum(axis=1, keepdims=True)))


def given(probabilities: np.ndarray, thresholds: np.ndarray | None) -> np.ndarray:
    """A mask of each row's likeliest category, and of all that reach their thresholds if there are any."""
    best = highest(probabilities, 1)
    return best if thresholds is None else best | (probabilities >= thresholds)


def kept(probabilities: np.ndarray, mask: np.ndarray) -> sparse.csr_array:
    """The probabilities under the mask, less those of 0."""
    rows, columns = np.nonzero(mask & (probabilities > 0))
    return sparse.csr_array((probabilities[rows, columns], (rows, columns)), shape=mask.shape)


def one_each(labels: np.ndarray, values: np.ndarray, categories: int) -> sparse.csr_array:
    """A row for each label, with its value in the label's column. A negative label gives an empty row."""
    has_one = labels >= 0
    offsets = np.concatenate([[0], np.cumsum(has_one)])
    return sparse.csr_array((values[has_one], labels[has_one], offsets), shape=(len(labels), categories))


def leaders(probabilities: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest category and its probability; -1 and 0 for an empty row."""
    entries = probabilities.tocoo()
    order = np.lexsort((entries.col, -entries.data, entries.row))
    rows, firsts = np.unique(entries.row[order], return_index=True)
    labels, confidence = np.full(entries.shape[0], -1), np.zeros(entries.shape[0])
    labels[rows], confidence[rows] = entries.col[order[firsts]], entries.data[order[firsts]]
    return labels, confidence
