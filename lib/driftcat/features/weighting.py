"""The temporal weighting function: how long a term stays loyal to one category."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from driftcat.features.counts import TermCounts, sum_rows

# The widest Gaussian, in years. It is flat over any archive.
FLAT = 1e4
# Far from the training years every weight would be zero, and no article could vote.
LEAST_WEIGHT = 1e-9


class WeightingFunction(NamedTuple):
    """A sum of two Gaussians centred on zero. The wide one's height is `share`; together they are 1 high."""

    share: float = 1.0
    wide: float = FLAT
    narrow: float = FLAT

    def __call__(self, distances: np.ndarray) -> np.ndarray:
        wide, narrow = (np.exp(-0.5 * (distances / width) ** 2) for width in (self.wide, self.narrow))
        return np.maximum(self.share * wide + (1 - self.share) * narrow, LEAST_WEIGHT)


def term_weights(terms: np.ndarray, offers: np.ndarray, count: int) -> np.ndarray:
    """A weight for each of `count` terms: 1, or for a listed term the highest offered, which is its nearest year's."""
    weights = np.ones(count, np.float32)
    weights[terms] = 0
    np.maximum.at(weights, terms, offers.astype(np.float32))
    return weights


@dataclass(frozen=True)
class Stability:
    """For each distance in years: how many stability periods reach it, and how many had the chance."""

    distances: np.ndarray
    reached: np.ndarray
    chances: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        return self.reached / self.chances


def stability(counts: TermCounts, dominance: float = 0.5, min_articles: int = 2) -> Stability:
    """Count the distances inside each term's stability period, from every reference year.

    A term is stable while one category has more than `dominance` of its articles, and at least `min_articles`.
    A year with no labels at all is no evidence, so it does not end a period.
    """
    years, year_of = np.unique(counts.years, return_inverse=True)
    starts, ends = _stable_runs(counts, year_of, len(years), dominance, min_articles)
    runs = np.zeros((len(years), len(years)), np.int64)
    np.add.at(runs, (starts, ends), 1)
    # spanning[i, j], for i <= j, counts the runs that start by year i and last until year j.
    spanning = runs.cumsum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1]
    reference, other = np.indices(runs.shape).reshape(2, -1)
    distances, distance_of = np.unique(years[other] - years[reference], return_inverse=True)
    reached = np.bincount(distance_of, spanning[np.minimum(reference, other), np.maximum(reference, other)])
    chances = np.bincount(distance_of, spanning[reference, reference])
    return Stability(distances[chances > 0], reached[chances > 0], chances[chances > 0])


def fit_weighting(observed: Stability) -> WeightingFunction:
    """Least squares, weighting a distance by its chances. With one year or no stable term the function is flat."""
    from scipy.optimize import least_squares

    if not observed.distances.any():
        return WeightingFunction()
    reliability = np.sqrt(observed.chances / observed.chances.max())

    def errors(point: np.ndarray) -> np.ndarray:
        return reliability * (WeightingFunction(point[0], *np.exp(point[1:]))(observed.distances) - observed.shares)

    span = np.abs(observed.distances).max()
    bounds = ([0, np.log(0.1), np.log(0.1)], [1, np.log(FLAT), np.log(FLAT)])
    fits = [least_squares(errors, [0.5, np.log(wide), np.log(0.5)], bounds=bounds) for wide in (1, span / 2)]
    share, *widths = min(fits, key=lambda fit: fit.cost).x
    first, second = np.exp(widths).tolist()
    if first < second:
        return WeightingFunction(float(1 - share), second, first)
    return WeightingFunction(float(share), first, second)


def _stable_runs(
    counts: TermCounts, year_of: np.ndarray, year_count: int, dominance: float, min_articles: int
) -> tuple[np.ndarray, np.ndarray]:
    """The first and last year, as positions, of each unbroken run in which a category dominates a term."""
    entries = counts.matrix.tocoo()
    frequent = entries.data >= min_articles
    cells, terms, articles = entries.row[frequent], entries.col[frequent], entries.data[frequent]
    if not len(cells):
        return cells, cells
    totals = sum_rows(counts.matrix, year_of, year_count)
    totals.sort_indices()
    dominant = articles > dominance * totals[year_of[cells], terms]
    cells, terms = cells[dominant], terms[dominant]
    # One slot is left empty after each (category, term), so that a run cannot continue into the next.
    pairs = counts.categories[cells].astype(np.int64) * len(counts.terms) + terms
    slots = np.sort(pairs * (year_count + 1) + year_of[cells])
    starts, ends = np.diff(slots, prepend=-2) > 1, np.diff(slots, append=slots.max(initial=0) + 2) > 1
    return slots[starts] % (year_count + 1), slots[ends] % (year_count + 1)
