"""What the experts read of each article."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from driftcat.model.scorers.embedding import EmbeddingScorer
from driftcat.model.scorers.linear import LinearScorer

Experts = dict[str, LinearScorer | EmbeddingScorer]


@dataclass(frozen=True)
class Features:
    terms: sparse.csr_array
    embeddings: np.ndarray | None

    def __len__(self) -> int:
        return self.terms.shape[0]

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.terms[rows], None if self.embeddings is None else self.embeddings[rows])

    def scores(self, experts: Experts) -> dict[str, np.ndarray]:
        return {
            name: expert.scores(self.terms)
            if isinstance(expert, LinearScorer)
            else expert.scores(np.asarray(self.embeddings))
            for name, expert in experts.items()
        }
