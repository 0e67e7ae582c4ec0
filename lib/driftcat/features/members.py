"""Articles' categories as lists of names, and as a sparse matrix of articles by categories."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse


def members_of(lists: pa.Array | pa.ChunkedArray, categories: Sequence[str] | pa.Array) -> sparse.csr_array:
    """A boolean row for each list. A name that is not among the categories is left out."""
    rows = np.repeat(np.arange(len(lists), dtype=np.int32), pc.list_value_length(lists).fill_null(0).to_numpy())
    columns = pc.index_in(pc.list_flatten(lists), pa.array(categories, pa.string())).fill_null(-1).to_numpy()
    known = columns >= 0
    return sparse.csr_array((known[known], (rows[known], columns[known])), shape=(len(lists), len(categories)))


def lists_of(matrix: sparse.csr_array, categories: Sequence[str]) -> tuple[pa.Array, pa.Array]:
    """Each row's names and values, the highest first."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    values, offsets = matrix.data.astype(float), matrix.indptr.astype(np.int32)
    order = np.lexsort((matrix.indices, -values, rows))
    names = pa.array(categories, pa.string()).take(matrix.indices[order])
    return pa.ListArray.from_arrays(offsets, names), pa.ListArray.from_arrays(offsets, values[order])


def holds(members: sparse.csr_array, categories: np.ndarray) -> np.ndarray:
    """Whether each row has the category that is given for it by position. A negative one is none."""
    rows, columns = members.nonzero()
    return np.bincount(rows[columns == categories[rows]], minlength=members.shape[0]) > 0


def category_sizes(members: sparse.csr_array) -> np.ndarray:
    return np.bincount(members.indices, minlength=members.shape[1])
