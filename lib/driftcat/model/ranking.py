"""From a block of probabilities, articles by categories, to each article's list of categories."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from driftcat.learners.decisions import highest
from driftcat.model.prediction import CONFIDENCE_DIGITS


class Ranked(NamedTuple):
    """One article's categories, best first."""

    categories: list[str]
    confidences: list[float]


def rounded(probabilities: np.ndarray | float) -> np.ndarray:
    """As they are published, so that a threshold agrees with the figures that people see."""
    return np.asarray(probabilities, float).round(CONFIDENCE_DIGITS)


def ranked(block: np.ndarray, chosen: np.ndarray, categories: Sequence[str], most: int | None = None) -> list[Ranked]:
    """The `most` likeliest of the chosen cells that are above zero. On a tie the earlier category comes first."""
    rows, columns = np.nonzero(chosen & (block > 0))
    values = block[rows, columns]
    order = np.lexsort((-values, rows))
    names, confidences = [categories[column] for column in columns[order].tolist()], rounded(values[order]).tolist()
    starts = np.searchsorted(rows, np.arange(len(block) + 1)).tolist()
    return [Ranked(names[start:end][:most], confidences[start:end][:most]) for start, end in pairwise(starts)]


def likeliest(block: np.ndarray, categories: Sequence[str], most: int) -> list[Ranked]:
    return ranked(block, highest(block, most), categories)
