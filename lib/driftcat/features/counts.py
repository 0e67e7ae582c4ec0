"""How many labelled articles hold each term, by category and year."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from driftcat.features.documents import Documents


@dataclass(frozen=True)
class TermCounts:
    """Document counts, with one row for each (category, year) cell that has articles and one column per term.

    Terms are sorted, and cells are sorted by category and then by year.
    """

    terms: pa.Array
    categories: np.ndarray
    years: np.ndarray
    sizes: np.ndarray
    matrix: sparse.csr_array

    @classmethod
    def of(cls, documents: Documents, labels: np.ndarray | sparse.csr_array, years: np.ndarray) -> Self:
        """Count each article under each of its categories.

        `labels` is a matrix of articles by categories, or each article's category by position, negative for none.
        """
        if isinstance(labels, np.ndarray):
            rows, categories = np.flatnonzero(labels >= 0), labels[labels >= 0]
        else:
            rows, categories = labels.nonzero()
        labelled, row_of = np.unique(rows, return_inverse=True)
        present = documents.take(labelled).frequencies().astype(bool)
        return cls._summed(documents.terms, categories, years[rows], np.ones(len(rows), np.int64), present, row_of)

    def commonest(self, most: int) -> Self:
        """The counts of only so many terms."""
        kept = commonest_of(np.arange(len(self.terms)), self.matrix.sum(axis=0), most)
        return replace(self, terms=self.terms.take(kept), matrix=self.matrix[:, kept])

    def plus(self, other: Self) -> Self:
        """Both sets of counts added up, over the terms of either."""
        terms = self.terms
        if not terms.equals(other.terms):
            terms = pa.concat_arrays([terms, other.terms.cast(terms.type)]).unique().sort()
        return self._summed(
            terms,
            np.concatenate([self.categories, other.categories]),
            np.concatenate([self.years, other.years]),
            np.concatenate([self.sizes, other.sizes]),
            sparse.vstack([self._over(terms), other._over(terms)], format="csr"),
            np.arange(len(self.sizes) + len(other.sizes)),
        )

    def _over(self, terms: pa.Array) -> sparse.csr_array:
        columns = pc.index_in(self.terms, terms).to_numpy()[self.matrix.indices]
        return sparse.csr_array((self.matrix.data, columns, self.matrix.indptr), shape=(len(self.sizes), len(terms)))

    @classmethod
    def _summed(
        cls,
        terms: pa.Array,
        categories: np.ndarray,
        years: np.ndarray,
        sizes: np.ndarray,
        matrix: sparse.csr_array,
        rows: np.ndarray,
    ) -> Self:
        """Each of the matrix's `rows` is added to the cell of its category and year."""
        span = int(years.max(initial=0)) + 1
        cells, cell_of = np.unique(categories.astype(np.int64) * span + years, return_inverse=True)
        totals = np.bincount(cell_of, sizes).astype(np.int64)
        places = cell_of.astype(np.int32), rows.astype(np.int32)
        adding = sparse.csr_array((np.ones(len(rows), np.int64), places), shape=(len(cells), matrix.shape[0]))
        return cls(terms, cells // span, cells % span, totals, adding @ matrix)


def commonest_of(columns: np.ndarray, counts: np.ndarray, most: int) -> np.ndarray:
    """So many of the columns, in order: those with the highest counts, and on a tie the earlier."""
    return np.sort(columns[np.argsort(-counts[columns], kind="stable")[:most]])


def sum_rows(
    matrix: sparse.csr_array, groups: np.ndarray, count: int, weights: np.ndarray | None = None
) -> sparse.csr_array:
    """One row for each of `count` groups: the weighted sum of the rows in it. A row of weight 0 needs no group."""
    weights = np.ones(len(groups), np.int64) if weights is None else weights
    rows = np.flatnonzero(weights).astype(np.int32)
    members = sparse.csr_array((weights[rows], (groups[rows].astype(np.int32), rows)), shape=(count, len(groups)))
    return members @ matrix
