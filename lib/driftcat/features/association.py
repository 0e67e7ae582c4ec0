"""How strongly a term goes with a group of articles, from the four counts of a two-way table.

`a` and `c` count the group's articles with and without the term; `b` and `d` count the other articles.
The counts are floats, since the products overflow 64-bit integers on a real archive.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

Statistic = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
CATEGORIES_AT_ONCE = 256


def chi_square(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    """Pearson's statistic, with no continuity correction."""
    return (a + b + c + d) * (a * d - b * c) ** 2 / ((a + c) * (b + d) * (a + b) * (c + d))


def mutual_information(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    """Pointwise, in nats: how much likelier the group is once the term is seen."""
    return np.log(a * (a + b + c + d) / ((a + b) * (a + c)))


def information_gain(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    """The pointwise information averaged over the table's four cells, in nats."""
    cells = ((a, b, c, d), (b, a, d, c), (c, d, a, b), (d, c, b, a))
    with np.errstate(divide="ignore", invalid="ignore"):
        gains = [np.where(cell[0] > 0, cell[0] * mutual_information(*cell), 0) for cell in cells]
    return np.sum(gains, axis=0) / (a + b + c + d)


STATISTICS: dict[str, Statistic] = {
    "chi-square": chi_square,
    "mutual-information": mutual_information,
    "information-gain": information_gain,
}


def strongest_association(present: sparse.csr_array, members: sparse.csr_array) -> np.ndarray:
    """Each term's highest chi-square with a category that it favours, from articles by terms and by categories."""
    labelled = np.diff(members.indptr) > 0
    holders, total = labelled @ present, labelled.sum()
    by_category, strongest = members.T.tocsr().astype(np.float32), np.zeros(present.shape[1])
    for first in range(0, members.shape[1], CATEGORIES_AT_ONCE):
        block = by_category[first : first + CATEGORIES_AT_ONCE]
        counts = (block @ present).tocoo()
        a = counts.data.astype(float)
        b, c = holders[counts.col] - a, np.diff(block.indptr)[counts.row] - a
        d = total - a - b - c
        favoured = a * d > b * c
        np.maximum.at(strongest, counts.col[favoured], chi_square(*(cell[favoured] for cell in (a, b, c, d))))
    return strongest
