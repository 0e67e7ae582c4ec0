"""One period's fitted model."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from driftcat.features.documents import Documents
from driftcat.features.vectoriser import Vectoriser
from driftcat.learners import decisions
from driftcat.learners.calibration import Calibration, discounted
from driftcat.learners.category_calibration import CategoryCalibration
from driftcat.migrations import FORMAT, current_packed_model
from driftcat.model.coverage import Coverage
from driftcat.model.packing import pack, unpack
from driftcat.model.period import Period
from driftcat.model.scorers.embedding import EmbeddingScorer
from driftcat.model.scorers.linear import LinearScorer, Scorer
from driftcat.model.scorers.neighbours import NeighbourScorer
from driftcat.model.scorers.sparse import SparseScorer
from driftcat.model.self_labelled import SelfLabelled

NO_ANSWER = -1
SCORERS: dict[str, type] = {scorer.kind: scorer for scorer in (LinearScorer, NeighbourScorer, SparseScorer)}


@dataclass(frozen=True)
class PeriodModel:
    """Articles to vectors, to scores, to probabilities. No answer depends on the rest of its batch."""

    period: Period
    categories: tuple[str, ...]
    vectoriser: Vectoriser
    scorer: Scorer
    calibration: Calibration | CategoryCalibration
    self_labelled: SelfLabelled | None = None
    embedding_scorer: EmbeddingScorer | None = None
    # The probability from which each category is given, if an article can have several.
    thresholds: np.ndarray | None = None
    coverage: Coverage | None = None

    @property
    def multi_label(self) -> bool:
        return self.thresholds is not None

    def blocks(self, documents: Documents) -> Iterator[np.ndarray]:
        """The probabilities of consecutive articles, a bounded number at a time, with zeros where there is no answer.

        That is an article with no term that the model knows or, with an encoder, one with no term at all.
        """
        vectors = self.vectoriser.transform(documents)
        answered = np.diff(documents.offsets if self.embedding_scorer else vectors.indptr) > 0
        factors = self._factors(documents, vectors)
        for rows in decisions.row_batches(len(documents), len(self.categories)):
            embeddings = None if documents.embeddings is None else documents.embeddings[rows]
            yield self._probabilities(vectors[rows], embeddings, factors[rows]) * answered[rows, None]

    def gives(self, block: np.ndarray) -> np.ndarray:
        """A mask of the categories that are given: each answer's likeliest, and any that reach their thresholds."""
        return decisions.given(block, self.thresholds) & (block > 0)

    def given(self, documents: Documents) -> sparse.csr_array:
        """The probabilities of the categories that each article is given."""
        return self._kept(documents, self.gives)

    def likeliest(self, documents: Documents, top: int) -> sparse.csr_array:
        """Each article's `top` highest probabilities. On a tie the earlier category is kept."""
        return self._kept(documents, lambda probabilities: decisions.highest(probabilities, top))

    def at_least(self, documents: Documents, threshold: float) -> sparse.csr_array:
        """The probabilities that reach the threshold. An article may have none."""
        return self._kept(documents, lambda probabilities: probabilities >= threshold)

    def probabilities(self, documents: Documents) -> np.ndarray:
        """One row for each article and one column for each category, so for a bounded number of articles."""
        vectors = self.vectoriser.transform(documents)
        return self._probabilities(vectors, documents.embeddings, self._factors(documents, vectors))

    def classify(self, documents: Documents) -> tuple[np.ndarray, np.ndarray]:
        """Each article's category, by position, and the probability that it is right; or NO_ANSWER and 0."""
        return decisions.leaders(self.likeliest(documents, 1))

    def contributions(self, document: Documents, category: int) -> list[tuple[str, float]]:
        """One article's known terms with what each adds to the category's score, the largest first."""
        vector = self.vectoriser.transform(document)
        names, amounts = self.vectoriser.names(vector.indices), self.scorer.contributions(vector, category)
        # A word in the opening has two columns.
        totals: dict[str, float] = defaultdict(float)
        for name, amount in zip(names, amounts.tolist(), strict=True):
            totals[name] += amount
        return sorted(totals.items(), key=lambda total: -total[1])

    def encoder_contribution(self, document: Documents, category: int) -> float | None:
        """What one article's sentence vector adds to the category's score. With one answer, less the mean."""
        if self.embedding_scorer is None:
            return None
        scores = self.embedding_scorer.scores(np.asarray(document.embeddings))[0]
        return float(scores[category] - (0 if self.multi_label else scores.mean()))

    def to_bytes(self) -> bytes:
        return pack({"format": FORMAT, "kind": self.scorer.kind, "model": self})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        saved = current_packed_model(unpack(data))
        model = saved["model"]
        return cls(
            Period(*model["period"]),
            tuple(model["categories"]),
            Vectoriser(**model["vectoriser"]),
            SCORERS[saved["kind"]](**model["scorer"]),
            (CategoryCalibration if "curve" in model["calibration"] else Calibration)(**model["calibration"]),
            SelfLabelled(**model["self_labelled"]) if model.get("self_labelled") else None,
            EmbeddingScorer(**model["embedding_scorer"]) if model.get("embedding_scorer") else None,
            model.get("thresholds"),
            Coverage(**model["coverage"]) if model.get("coverage") else None,
        )

    def _kept(self, documents: Documents, keep: Callable[[np.ndarray], np.ndarray]) -> sparse.csr_array:
        return sparse.vstack([decisions.kept(block, keep(block)) for block in self.blocks(documents)], format="csr")

    def _factors(self, documents: Documents, vectors: sparse.csr_array) -> np.ndarray:
        if self.coverage is None:
            return np.ones(len(documents))
        return self.coverage.factors(vectors, self.vectoriser.known_shares(documents))

    def _probabilities(
        self, vectors: sparse.csr_array, embeddings: np.ndarray | None, factors: np.ndarray
    ) -> np.ndarray:
        shifts = self.self_labelled.shifts(vectors) if self.self_labelled else 0.0
        scores = self.scorer.scores(vectors)
        if self.embedding_scorer:
            scores = scores + self.embedding_scorer.scores(np.asarray(embeddings))
        probabilities = self.calibration.probabilities(scores, shifts)
        if self.coverage is None:
            return probabilities
        # Where categories do not compete, what one loses goes to no other.
        return probabilities * factors[:, None] if self.multi_label else discounted(probabilities, factors)
