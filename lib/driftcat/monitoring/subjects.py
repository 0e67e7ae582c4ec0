"""The subjects that a search found, as a rule that says which of them an article belongs to."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from driftcat.features.documents import Documents
from driftcat.features.vectoriser import Vectoriser
from driftcat.model.packing import pack, unpack

NO_SUBJECT = 0
NAMING_TERMS = 8


@dataclass(frozen=True)
class Subject:
    # It keeps its number from one search to the next.
    number: int
    terms: list[str]
    found_run: int


@dataclass(frozen=True)
class Subjects:
    """A subject is one or more topics. An article belongs to the topic that it scores highest on, from 1 up."""

    found: list[Subject]
    vectoriser: Vectoriser
    # A row of term weights for each topic, and the number of the subject that it is part of.
    topics: sparse.csr_array
    numbers: np.ndarray

    def assign(self, documents: Documents) -> np.ndarray:
        """Each article's subject by number, or NO_SUBJECT."""
        scores = (self.vectoriser.transform(documents) @ self.topics.T).toarray()
        return np.where(scores.max(axis=1) >= 1, self.numbers[scores.argmax(axis=1)], NO_SUBJECT)

    def to_bytes(self) -> bytes:
        return pack(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        saved = unpack(data)
        found = [Subject(**subject) for subject in saved["found"]]
        return cls(found, Vectoriser(**saved["vectoriser"]), saved["topics"], saved["numbers"])
