"""From a block of probabilities, articles by categories, to each article's list of categories."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from driftcat.learners.decisions import highest
from driftcat.model.prediction import CONFIDENCE_DIGITS


@dataclass(frozen=True)
class Ranked:
    """Cells of a block of so many `articles`, by row, and within a row best first. `categories` names the columns."""

    articles: int
    categories: Sequence[str]
    rows: np.ndarray
    columns: np.ndarray
    confidences: np.ndarray

    @classmethod
    def of(cls, block: np.ndarray, categories: Sequence[str], rows: np.ndarray, columns: np.ndarray) -> Self:
        """On a tie the cell that is given earlier comes first."""
        values = block[rows, columns]
        order = np.lexsort((-values, rows))
        return cls(len(block), categories, rows[order], columns[order], rounded(values[order]))

    def first(self, most: int) -> Self:
        kept = np.arange(len(self.rows)) - self._starts[self.rows] < most
        return replace(self, rows=self.rows[kept], columns=self.columns[kept], confidences=self.confidences[kept])

    def names(self) -> list[str]:
        return [self.categories[column] for column in self.columns.tolist()]

    def category_lists(self, rename: Callable[[str], str] = str) -> pa.ListArray:
        return pa.ListArray.from_arrays(self._starts, pa.array(map(rename, self.names()), pa.string()))

    def confidence_lists(self) -> pa.ListArray:
        return pa.ListArray.from_arrays(self._starts, self.confidences)

    def leaders(self) -> tuple[np.ndarray, np.ndarray]:
        """Each article's first category and its confidence; None and 0 if it has none."""
        places = np.where(np.diff(self._starts), self._starts[:-1], -1)
        return np.array([*self.names(), None], object)[places], np.append(self.confidences, 0)[places]

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.searchsorted(self.rows, np.arange(self.articles + 1)).astype(np.int32)


def rounded(probabilities: np.ndarray) -> np.ndarray:
    """As they are published, so that a threshold agrees with the figures that people see."""
    return np.asarray(probabilities, float).round(CONFIDENCE_DIGITS)


def ranked(block: np.ndarray, chosen: np.ndarray, categories: Sequence[str]) -> Ranked:
    """The chosen cells that are above zero. On a tie the earlier category comes first."""
    return Ranked.of(block, categories, *np.nonzero(chosen & (block > 0)))


def likeliest(block: np.ndarray, categories: Sequence[str], most: int) -> Ranked:
    return ranked(block, highest(block, most), categories)
