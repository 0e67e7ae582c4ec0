"""A linear SVM with a cost for each row, by Newton's method with preconditioned conjugate gradients.

It minimises `|w|²/2 + Σ cost_i max(0, 1 - y_i w·x_i)²`, as scikit-learn's LinearSVC does, with the intercept as
one more weight on a constant 1. Unlike LinearSVC it can start from an earlier solution.

It runs until it has converged, or for MAX_STEPS, which takes a cost thousands of times the usual one. On raw
frequencies and boosted costs, the descent of one_vs_rest.py would need hundreds of passes.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import sparse

# It has converged when the duality gap is this share of the objective. One more step follows.
TOLERANCE = 0.03
MAX_STEPS, MAX_HALVINGS = 1_000, 30
# A step need only be roughly right: its conjugate gradients stop at this share of their first residual.
RESIDUAL, MAX_ITERATIONS = 0.2, 200
# The Hessian's diagonal alone preconditions text badly, so it is mixed with the identity.
DIAGONAL_SHARE = 0.01


@dataclass(frozen=True)
class Svm:
    weights: np.ndarray
    intercept: float

    def margins(self, vectors: sparse.csr_array) -> np.ndarray:
        return vectors @ self.weights + self.intercept


def fit_svm(
    vectors: sparse.csr_array, positive: np.ndarray, costs: np.ndarray | float, start: Svm | None = None
) -> Svm:
    """Fit one binary problem. A row's cost is C times its weight.

    With rows of one class only, every margin comes out on that class's side.
    """
    parts, signs, curvatures = csr_parts(vectors), np.where(positive, 1.0, -1.0), np.full(len(positive), 2.0) * costs
    weights = np.append(start.weights, np.float64(start.intercept)) if start else np.zeros(vectors.shape[1] + 1)

    def objective(weights: np.ndarray, errors: np.ndarray) -> float:
        return (_dot(weights, weights) + _dot(curvatures, np.maximum(signs * errors, 0) ** 2)) / 2

    errors = signs - _split(weights).margins(vectors)
    for _ in range(MAX_STEPS):
        step, gap = _newton_step(*parts, np.flatnonzero(signs * errors > 0), curvatures, errors, weights)
        moves, before = _split(step).margins(vectors), objective(weights, errors)
        # Rows cross the margin on the way, so the whole step may be too long.
        lengths = (0.5**halvings for halvings in range(MAX_HALVINGS))
        length = next((t for t in lengths if objective(weights + t * step, errors - t * moves) < before), 0)
        weights, errors = weights + length * step, errors - length * moves
        if not length or gap <= TOLERANCE * before:
            break
    return _split(weights)


def csr_parts(vectors: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Values, columns and row offsets in the one set of types that the kernels are compiled for."""
    # Unsigned positions spare Numba its check for negative ones.
    columns = np.require(vectors.indices, np.int32, ["C", "W"]).view(np.uint32)
    return np.require(vectors.data, np.float32, ["C", "W"]), columns, vectors.indptr.astype(np.uint64)


def _split(weights: np.ndarray) -> Svm:
    return Svm(weights[:-1].astype(np.float32), float(weights[-1]))


@njit(cache=True, nogil=True, fastmath=True)
def _newton_step(
    values: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    curvatures: np.ndarray,
    errors: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, float]:
    """The step for the `rows` that fall short of the margin, and the duality gap before it."""
    downhill, diagonal = -weights, np.ones(len(weights))
    for row in rows:
        downhill[-1] += curvatures[row] * errors[row]
        diagonal[-1] += DIAGONAL_SHARE * curvatures[row]
        for at in range(offsets[row], offsets[row + 1]):
            downhill[columns[at]] += curvatures[row] * errors[row] * values[at]
            diagonal[columns[at]] += DIAGONAL_SHARE * curvatures[row] * values[at] ** 2

    step, residual, direction = np.zeros(len(weights)), downhill.copy(), downhill / diagonal
    size = first_size = _dot(residual, direction)
    for _ in range(MAX_ITERATIONS):
        if size <= RESIDUAL**2 * first_size:
            break
        # The Hessian times the direction, in one pass over the rows.
        bent = direction.copy()
        for row in rows:
            move = direction[-1]
            for at in range(offsets[row], offsets[row + 1]):
                move += direction[columns[at]] * values[at]
            move *= curvatures[row]
            bent[-1] += move
            for at in range(offsets[row], offsets[row + 1]):
                bent[columns[at]] += move * values[at]
        length = size / _dot(direction, bent)
        step += length * direction
        residual -= length * bent
        scaled, last_size = residual / diagonal, size
        size = _dot(residual, scaled)
        direction = scaled + size / last_size * direction
    return step, _dot(downhill, downhill) / 2


@njit(cache=True, nogil=True, fastmath=True)
def _dot(one: np.ndarray, other: np.ndarray) -> float:
    """Not BLAS's, whose last bits depend on how many threads it has."""
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total
