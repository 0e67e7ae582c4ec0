"""Tokenised articles to rows of a sparse matrix.

A column stands for a word, a word in an article's opening, or a pair of neighbouring words. Each has an integer
key: with V terms, term `a` is `a`, `V + a` in the opening, and `2V + aV + b` when `b` follows it.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from driftcat.features.association import strongest_association
from driftcat.features.counts import commonest_of
from driftcat.features.documents import Documents

# The opening is the title and this many terms of the body.
OPENING_TERMS = 12
# The lengths of a row's three parts, before the whole is scaled to 1: words, opening, pairs.
PART_LENGTHS = np.array([1.0, 0.45, 0.5], np.float32)
# When there are too many words, so many for each category are kept for marking one, up to this share of them all.
TELLING_WORDS, TELLING_SHARE = 100, 0.75
_ROW_BITS = 11
# Arrow hashes a term about this many times as fast as Python looks one up, but hashes the whole vocabulary each time.
_ARROW_LEAD = 10

# `map`, or a thread pool's, for the batches of rows.
Mapper = Callable[..., Iterator]


@dataclass(frozen=True)
class Vectoriser:
    """A column for each term and then one for each of the sorted `extra_keys`.

    A value is a frequency, or 1 + its log, times the column's weight.
    """

    terms: pa.Array
    weights: np.ndarray
    sublinear: bool = True
    unit_length: bool = True
    extra_keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))

    @classmethod
    def fit(
        cls, documents: Documents, most_columns: int, members: sparse.csr_array | None = None, each: Mapper = map
    ) -> Self:
        """TF-IDF over the commonest words, openings and pairs. Words may take up to half of the columns.

        If they do not all fit, the articles' categories in `members` keep those that mark a category, however rare.
        """
        present = documents.frequencies().sign()
        holders = np.bincount(present.indices, minlength=len(documents.terms))
        # In a handful of articles, words that occur once are most of what there is to go by.
        least = 2 if len(documents) >= 200 else 1
        candidates, ranks = np.flatnonzero(holders >= least), holders.copy()
        if members is not None and len(candidates) > most_columns // 2:
            strength = strongest_association(present, members)
            most_telling = min(TELLING_WORDS * members.shape[1], int(TELLING_SHARE * most_columns / 2))
            ranks[commonest_of(candidates[strength[candidates] > 0], strength, most_telling)] = len(documents) + 1
        words = commonest_of(candidates, ranks, most_columns // 2)
        columns = np.full(len(holders), -1)
        columns[words] = np.arange(len(words))

        def count_extras(batch: slice) -> tuple[np.ndarray, np.ndarray]:
            keys, *_ = _entries(documents, batch, columns, len(words), True)
            return _runs(keys[keys >= len(words)])

        found, counts = map(np.concatenate, zip(*each(count_extras, _batches(documents)), strict=True))
        keys, places = np.unique(found, return_inverse=True)
        key_holders = np.bincount(places, counts)
        extras = commonest_of(np.flatnonzero(key_holders >= 2), key_holders, most_columns - len(words))
        weights = inverse_document_frequency(np.concatenate([holders[words], key_holders[extras]]), len(documents))
        return cls(documents.terms.take(words), weights, extra_keys=keys[extras])

    def transform(self, documents: Documents, each: Mapper = map) -> sparse.csr_array:
        layout = self._columns_of(documents), len(self.terms), len(self.extra_keys) > 0
        matrices = list(each(lambda batch: self._matrix(*_entries(documents, batch, *layout)), _batches(documents)))
        return matrices[0] if len(matrices) == 1 else sparse.vstack(matrices, format="csr")

    def known_shares(self, documents: Documents) -> np.ndarray:
        """The share of each article's words that have a column, by weight. One that has none weighs as the rarest."""
        columns, words = self._columns_of(documents), self.weights[: len(self.terms)]
        weights = np.append(words, words.max(initial=1))[columns]
        ones = np.ones(len(documents.term_ids), np.float32)
        index = (documents.term_ids, documents.offsets.astype(np.int32))
        counts = sparse.csr_array((ones, *index), shape=(len(documents), len(columns)))
        return counts @ (weights * (columns >= 0)) / np.maximum(counts @ weights, 1e-9)

    def names(self, columns: np.ndarray) -> list[str]:
        """Each column's word, or its two words with a space between them."""
        size = len(self.terms)
        keys = self._keys[columns].tolist()
        words = [[key % size] if key < 2 * size else divmod(key - 2 * size, size) for key in keys]
        return [" ".join(self.terms[word].as_py() for word in name) for name in words]

    def _columns_of(self, documents: Documents) -> np.ndarray:
        """The column of each of the articles' terms, or -1."""
        if len(documents.terms) > len(self.terms) // _ARROW_LEAD:
            return pc.index_in(documents.terms, self.terms).fill_null(-1).to_numpy().astype(np.int64)
        return np.array([self._columns.get(term, -1) for term in documents.terms.to_pylist()], np.int64)

    def _matrix(self, keys: np.ndarray, rows: np.ndarray, counts: np.ndarray, size: int) -> sparse.csr_array:
        distinct, repeats = _runs(keys)
        columns = np.searchsorted(self._keys, distinct)
        weights = np.where(self._keys[columns] == distinct, self.weights.take(columns, mode="clip"), 0)
        known = np.repeat(weights != 0, repeats)
        columns, repeats, weights = (part[weights != 0] for part in (columns, repeats, weights))
        rows, values = rows[known], counts[known].astype(np.float32)
        if self.sublinear:
            values = 1 + np.log(values)
        values *= np.repeat(weights, repeats)
        if self.unit_length:
            parts = np.minimum(self._keys[columns] // len(self.terms), 2)
            values *= _unit_scales(values, rows + np.repeat(parts * size, repeats), size)
        entries = values, (rows, np.repeat(columns.astype(np.int32), repeats))
        return sparse.csr_array(entries, shape=(size, len(self.weights)))

    @functools.cached_property
    def _keys(self) -> np.ndarray:
        """Each column's key, and a last one above them all for searches to end on."""
        return np.concatenate([np.arange(len(self.terms)), self.extra_keys, [np.iinfo(np.int64).max]])

    @functools.cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms.to_pylist())}


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to length 1, in place."""
    squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)
    matrix.data /= np.repeat(np.sqrt(squares.sum(axis=1)), np.diff(matrix.indptr))
    return matrix


def inverse_document_frequency(holders: np.ndarray, articles: int) -> np.ndarray:
    """The smoothed IDF of terms, from how many of the articles hold each."""
    return (1 + np.log((1 + articles) / (1 + holders))).astype(np.float32)


def _batches(documents: Documents) -> list[slice]:
    return [slice(first, first + (1 << _ROW_BITS)) for first in range(0, max(len(documents), 1), 1 << _ROW_BITS)]


def _entries(
    documents: Documents, batch: slice, columns: np.ndarray, terms: int, extras: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """A batch's keys in order, the row that holds each, how often it does, and the number of rows."""
    offsets = documents.offsets[batch.start : batch.stop + 1]
    lengths = np.diff(offsets)
    words = columns[documents.term_ids[offsets[0] : offsets[-1]]]
    rows = np.repeat(np.arange(len(lengths)), lengths)
    known = words >= 0
    # A key and its row share one integer, so that one sort groups and counts them.
    packed = [(words << _ROW_BITS | rows)[known]]
    if extras:
        ends = offsets[:-1] + documents.title_lengths[batch] + OPENING_TERMS
        opening = known & (np.arange(offsets[0], offsets[-1]) < np.repeat(ends, lengths))
        packed.append((terms + words[opening]) << _ROW_BITS | rows[opening])
        pairs = ((2 + words[:-1]) * terms + words[1:]) << _ROW_BITS | rows[1:]
        packed.append(pairs[known[:-1] & known[1:] & (rows[:-1] == rows[1:])])
    distinct, counts = _runs(np.sort(np.concatenate(packed)))
    return distinct >> _ROW_BITS, (distinct & (1 << _ROW_BITS) - 1).astype(np.int32), counts, len(lengths)


def _runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of a sorted array, and how often each occurs."""
    edges = np.ones(len(ordered) + 1, bool)
    edges[1:-1] = ordered[1:] != ordered[:-1]
    starts = np.flatnonzero(edges)
    return ordered[starts[:-1]], np.diff(starts)


def _unit_scales(values: np.ndarray, cells: np.ndarray, rows: int) -> np.ndarray:
    """The factors that give each part of a row its length. A value's cell is its part * rows + its row."""
    lengths = np.sqrt(np.bincount(cells, values**2, 3 * rows)).reshape(3, rows)
    wanted = PART_LENGTHS[:, None] * (lengths > 0)
    with np.errstate(invalid="ignore"):
        return (wanted / np.linalg.norm(wanted, axis=0) / lengths).astype(np.float32).take(cells)
