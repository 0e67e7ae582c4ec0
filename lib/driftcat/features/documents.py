"""Tokenised articles as integer arrays."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

# Split text takes several times the memory of its term ids, so only this many articles are split at once.
PARSED_AT_ONCE = 5_000


@dataclass(frozen=True)
class Documents:
    """Each article's terms in reading order, the title's first, as positions in a sorted vocabulary."""

    terms: pa.Array
    term_ids: np.ndarray
    offsets: np.ndarray
    title_lengths: np.ndarray
    # The sentence encoder's vectors, if one is in use.
    embeddings: np.ndarray | None = None

    @classmethod
    def from_table(cls, articles: pa.Table | pa.RecordBatch) -> Self:
        """From the column `tokens`, and `embedding` if it is there."""
        documents = cls.from_tokens(articles["tokens"])
        if "embedding" not in articles.column_names or not len(articles):
            return documents
        embeddings = np.frombuffer(b"".join(articles["embedding"].to_pylist()), np.int8)
        return replace(documents, embeddings=embeddings.reshape(len(articles), -1))

    @classmethod
    def from_tokens(cls, tokens: pa.Array | pa.ChunkedArray | list[str]) -> Self:
        """Parse the stored form: terms joined by single spaces, with a tab between title and body."""
        pieces = [_parsed(tokens[at : at + PARSED_AT_ONCE]) for at in range(0, max(len(tokens), 1), PARSED_AT_ONCE)]
        encoded = pa.chunked_array([words for words, _ in pieces]).combine_chunks()
        lengths = np.concatenate([lengths for _, lengths in pieces])
        order = pc.sort_indices(encoded.dictionary).to_numpy()
        ranks = np.argsort(order).astype(np.int32)
        offsets = np.concatenate([[0], np.cumsum(lengths.sum(axis=1), dtype=np.int64)])
        return cls(encoded.dictionary.take(order), ranks[encoded.indices.to_numpy()], offsets, lengths[:, 0].copy())

    def __len__(self) -> int:
        return len(self.title_lengths)

    def take(self, rows: np.ndarray, most_terms: int = 2**31 - 1) -> Self:
        """The given rows, by position or mask, or only their first terms, over the same vocabulary."""
        starts, lengths = self.offsets[:-1][rows], np.diff(self.offsets)[rows].clip(max=most_terms)
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        title_lengths = self.title_lengths[rows].clip(max=most_terms)
        embeddings = None if self.embeddings is None else self.embeddings[rows]
        return type(self)(self.terms, self.term_ids[positions], offsets, title_lengths, embeddings)

    def compacted(self) -> Self:
        """The same articles over only the terms that they hold."""
        used = np.bincount(self.term_ids, minlength=len(self.terms)) > 0
        positions = np.cumsum(used, dtype=np.int32) - 1
        return replace(self, terms=self.terms.filter(used), term_ids=positions[self.term_ids])

    def frequencies(self) -> sparse.csr_array:
        """How often each term of the vocabulary occurs in each article."""
        ones = np.ones(len(self.term_ids), np.float32)
        index = (self.term_ids, self.offsets.astype(np.int32))
        # Transposing brings repeats together in linear time, which sorting each row does not.
        by_term = sparse.csr_array((ones, *index), shape=(len(self), len(self.terms))).tocsc()
        by_term.sum_duplicates()
        return by_term.tocsr()


def _parsed(tokens: pa.Array | pa.ChunkedArray | list[str]) -> tuple[pa.DictionaryArray, np.ndarray]:
    """All the terms, and each article's number of them in its title and in its body."""
    if isinstance(tokens, pa.ChunkedArray):
        tokens = tokens.cast(pa.large_string()).combine_chunks()
    parts = pc.split_pattern(pa.array(tokens, pa.large_string()), "\t").flatten()
    words = pc.split_pattern(pc.if_else(pc.equal(parts, ""), None, parts), " ")
    return words.flatten().dictionary_encode(), pc.list_value_length(words).fill_null(0).to_numpy().reshape(-1, 2)
