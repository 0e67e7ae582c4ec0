"""A linear SVM with a cost for each row, by dual coordinate descent (Hsieh et al. 2008).

It minimises `|w|²/2 + Σ cost_i max(0, 1 - y_i w·x_i)²`, as scikit-learn's LinearSVC does, with the intercept as
one more weight on a constant 1. Unlike LinearSVC it can start from an earlier solution.

It runs until it has converged, which raw frequencies and boosted costs need. one_vs_rest.py trades that for speed.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import sparse

TOLERANCE = 0.02
MAX_PASSES = 200
# A row that costs nothing would divide by zero.
_LEAST_COST = 1e-12


@dataclass(frozen=True)
class Svm:
    """A fitted SVM. `duals` holds each training row's share in the weights."""

    weights: np.ndarray
    intercept: float
    duals: np.ndarray

    def margins(self, vectors: sparse.csr_array) -> np.ndarray:
        return vectors @ self.weights + self.intercept


def fit_svm(
    vectors: sparse.csr_array,
    positive: np.ndarray,
    costs: np.ndarray | float,
    *,
    seed: int = 0,
    start: np.ndarray | None = None,
) -> Svm:
    """Fit one binary problem. A row's cost is C times its weight; `start` is an earlier fit's `duals`.

    With rows of one class only, every margin comes out on that class's side.
    """
    rows, columns = vectors.shape
    signs = np.where(positive, 1.0, -1.0)
    duals = np.zeros(rows) if start is None else start.astype(np.float64)
    weights = np.zeros(columns, np.float32)
    ridge = 0.5 / np.maximum(np.broadcast_to(costs, rows), _LEAST_COST)
    intercept = _descend(*csr_parts(vectors), signs, ridge, duals, weights, TOLERANCE, seed % 2**32)
    return Svm(weights, intercept, duals)


def csr_parts(vectors: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Values, columns and row offsets in the one set of types that the kernels are compiled for."""
    # Unsigned positions spare Numba its check for negative ones.
    columns = np.require(vectors.indices, np.int32, ["C", "W"]).view(np.uint32)
    return np.require(vectors.data, np.float32, ["C", "W"]), columns, vectors.indptr.astype(np.uint64)


@njit(cache=True, nogil=True, fastmath=True)
def _descend(
    values: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    signs: np.ndarray,
    ridge: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
    tolerance: float,
    seed: int,
) -> float:
    np.random.seed(seed)  # noqa: NPY002 - Numba's own generator, one for each thread
    rows = len(signs)
    intercept = 0.0
    for row in range(rows):
        if duals[row] > 0:
            intercept += duals[row] * signs[row]
            for at in range(offsets[row], offsets[row + 1]):
                weights[columns[at]] += np.float32(duals[row] * signs[row]) * values[at]

    order, active = np.arange(rows), rows
    for _ in range(MAX_PASSES):
        saw_all, worst, place = active == rows, 0.0, 0
        while place < active:
            other = place + int(np.random.random() * (active - place))  # noqa: NPY002
            order[place], order[other] = order[other], order[place]
            row = order[place]
            margin, length = np.float32(0), np.float32(1)
            for at in range(offsets[row], offsets[row + 1]):
                margin += weights[columns[at]] * values[at]
                length += values[at] * values[at]
            gradient = signs[row] * (margin + intercept) - 1 + ridge[row] * duals[row]
            if duals[row] == 0 and gradient >= 0:
                # A row well beyond the margin rests until the others have settled.
                if gradient > 0.1:
                    active -= 1
                    order[place], order[active] = order[active], order[place]
                    continue
            else:
                worst = max(worst, abs(gradient))
                change = max(-gradient / (length + ridge[row]), -duals[row])
                duals[row] += change
                intercept += change * signs[row]
                for at in range(offsets[row], offsets[row + 1]):
                    weights[columns[at]] += np.float32(change * signs[row]) * values[at]
            place += 1
        if worst < tolerance:
            if saw_all:
                break
            active = rows
    return intercept
