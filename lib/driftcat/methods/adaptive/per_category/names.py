"""A category's name as evidence. An article that says "food safety" is likelier to be tagged Food safety."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from driftcat.features.documents import Documents
from driftcat.features.vectoriser import Vectoriser
from driftcat.settings import Settings
from driftcat.text.tokenizer import tokenizer_for


@dataclass(frozen=True)
class CategoryNames:
    # A row for each category, as if its name were an article.
    vectors: sparse.csr_array
    # A column for each category, with each word's share of its name. Rare words have more.
    words: sparse.csr_array

    @classmethod
    def of(cls, names: Sequence[str], vectoriser: Vectoriser, settings: Settings) -> Self:
        documents = Documents.from_tokens(tokenizer_for(settings.method_text).tokenize_batch(names, [""] * len(names)))
        found = documents.frequencies().tocoo()
        columns = pc.index_in(documents.terms, vectoriser.terms).fill_null(-1).to_numpy()[found.col]
        # A word that the model does not know counts as the rarest, and is never matched.
        weights = np.append(vectoriser.weights, vectoriser.weights.max(initial=1))[columns] ** 2
        shares, known = (weights / np.bincount(found.row, weights)[found.row]).astype(np.float32), columns >= 0
        entries = shares[known], (columns[known], found.row[known])
        return cls(vectoriser.transform(documents), sparse.csr_array(entries, (len(vectoriser.weights), len(names))))
