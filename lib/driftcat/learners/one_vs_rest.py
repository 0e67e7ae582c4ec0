"""The SVM of svm.py for all categories at once, in a few passes of dual coordinate descent (Hsieh et al. 2008).

One read of a row serves sixteen categories, whose weights for a term fill one cache line.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from llvmlite import ir
from numba import carray, njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import sparse

from driftcat.learners.svm import csr_parts

LANES = 16
# The constant that the intercept is a weight on. At 1 it would outweigh a row's terms and slow the descent.
INTERCEPT_SCALE = 0.3


def fit_one_vs_rest(
    vectors: sparse.csr_array,
    targets: np.ndarray,
    costs: np.ndarray,
    *,
    passes: int,
    seed: int = 0,
    start: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights (a column for each category), intercepts, and the duals that a later fit can `start` from.

    A target of +1 or -1 is a label. One in between is a doubtful label, which the margin is drawn towards from
    both sides. `costs` has a value for each row, or for each row and category; a row of no cost is skipped.
    """
    rows, columns = vectors.shape
    categories = targets.shape[1]
    parts = csr_parts(vectors)
    costs = np.broadcast_to(costs.reshape(rows, -1), targets.shape)
    used, rng = np.flatnonzero(costs.any(axis=1)), np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(used) for _ in range(passes)])
    weights = np.empty((columns + 1, categories), np.float32)
    duals = np.zeros(targets.shape, np.float32) if start is None else np.where(costs > 0, start, np.float32(0))
    for first in range(0, categories, LANES):
        block, width = slice(first, first + LANES), min(LANES, categories - first)
        block_weights, block_duals = _aligned_zeros(columns + 1), _padded(duals[:, block])
        _add_duals(*parts, block_duals, block_weights)
        _descend(*parts, _padded(targets[:, block]), _padded(costs[:, block]), order, block_duals, block_weights, None)
        weights[:, block], duals[:, block] = block_weights[:, :width], block_duals[:, :width]
    return weights[:-1], weights[-1], duals


@dataclass(frozen=True)
class BlockSvm:
    """The SVMs of up to LANES categories, part of the way through their descent.

    Each weight has a prior variance of its own, which is the same as scaling each column for each category. `sums`
    holds the duals' sum of rows, and a weight is that times its variance, so the variances may change on the way.
    """

    parts: tuple[np.ndarray, np.ndarray, np.ndarray]
    targets: np.ndarray
    duals: np.ndarray
    sums: np.ndarray
    variances: np.ndarray

    @classmethod
    def start(cls, vectors: sparse.csr_array, positive: np.ndarray) -> Self:
        targets, zeros = _padded(np.where(positive, 1, -1)), _aligned_zeros(vectors.shape[1] + 1)
        return cls(csr_parts(vectors), targets, np.zeros_like(targets), zeros, zeros)

    def after(self, order: np.ndarray, costs: np.ndarray, least: float, extra: sparse.csr_array) -> Self:
        """A copy that has visited these rows in turn. A variance is `least` plus `extra`, of categories by columns."""
        duals, sums, variances = self.duals.copy(), _aligned_zeros(len(self.sums)), _aligned_zeros(len(self.sums))
        sums[:], variances[:], entries = self.sums, least, extra.tocoo()
        variances[entries.col, entries.row] += entries.data
        _descend(*self.parts, self.targets, _padded(costs), order, duals, sums, variances)
        return replace(self, duals=duals, sums=sums, variances=variances)

    def weights(self, categories: int) -> tuple[np.ndarray, np.ndarray]:
        """The weights, with a column for each category, and the intercepts."""
        return self.sums[:-1, :categories] * self.variances[:-1, :categories], self.sums[-1, :categories]


def _padded(block: np.ndarray) -> np.ndarray:
    lanes = np.zeros((len(block), LANES), np.float32)
    lanes[:, : block.shape[1]] = block
    return lanes


def _aligned_zeros(rows: int) -> np.ndarray:
    memory = np.zeros((rows + 1) * LANES, np.float32)
    skip = -memory.ctypes.data % (LANES * memory.itemsize) // memory.itemsize
    return memory[skip : skip + rows * LANES].reshape(rows, LANES)


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Pairs of an array and a row, then a scale: the first row gains the product of all the rest."""
    vector = ir.VectorType(ir.FloatType(), LANES)

    def address(position: int) -> Any:
        data = context.make_array(signature.args[position])(context, builder, arguments[position]).data
        return builder.gep(builder.bitcast(data, vector.as_pointer()), [arguments[position + 1]])

    product = ir.Constant(vector, None)
    for lane in range(LANES):
        product = builder.insert_element(product, arguments[-1], ir.IntType(32)(lane))
    for position in range(2, len(arguments) - 1, 2):
        product = builder.fmul(product, builder.load(address(position), align=4))
    builder.store(builder.fadd(builder.load(address(0), align=4), product), address(0), align=4)


def _scaled(_context: Any, into: Any, row: Any, source: Any, source_row: Any, scale: Any) -> Any:
    """`into[row] += scale * source[source_row]` as one vector instruction, which Numba does not find by itself."""
    return types.void(into, types.int64, source, types.int64, types.float32), _generate


def _product(_context: Any, into: Any, row: Any, one: Any, one_row: Any, other: Any, other_row: Any, scale: Any) -> Any:
    """The same for `into[row] += scale * one[one_row] * other[other_row]`."""
    return types.void(into, types.int64, one, types.int64, other, types.int64, types.float32), _generate


def _lanes_on_stack(_context: Any) -> Any:
    """The compiler keeps such a row in a register. One on the heap is stored and loaded again for every term."""
    return types.CPointer(types.float32)(), lambda _, builder, *__: cgutils.alloca_once(builder, ir.FloatType(), LANES)


_on_stack: Any = intrinsic(_lanes_on_stack)
_add_scaled: Any = intrinsic(_scaled)
_add_product: Any = intrinsic(_product)


@njit(cache=True, nogil=True)
def _add_duals(
    values: np.ndarray, columns: np.ndarray, offsets: np.ndarray, duals: np.ndarray, weights: np.ndarray
) -> None:
    for row in range(len(duals)):
        if duals[row].any():
            _add_scaled(weights, len(weights) - 1, duals, row, np.float32(INTERCEPT_SCALE**2))
            for at in range(offsets[row], offsets[row + 1]):
                _add_scaled(weights, columns[at], duals, row, values[at])


@njit(cache=True, nogil=True, error_model="numpy")
def _descend(
    values: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    order: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
    variances: np.ndarray | None,
) -> None:
    """The duals carry their target's sign, and the last row of `weights` is the intercepts."""
    last, constant = len(weights) - 1, np.float32(INTERCEPT_SCALE**2)
    margins, lengths = carray(_on_stack(), (1, LANES)), carray(_on_stack(), (1, LANES))
    changes = carray(_on_stack(), (1, LANES))
    for row in order:
        common_length = constant
        for lane in range(LANES):
            margins[0, lane], lengths[0, lane] = weights[last, lane], 0
        for at in range(offsets[row], offsets[row + 1]):
            column, value = columns[at], values[at]
            if variances is None:
                _add_scaled(margins, 0, weights, column, value)
                common_length += value * value
            else:
                _add_product(margins, 0, weights, column, variances, column, value)
                _add_scaled(lengths, 0, variances, column, value * value)
        for lane in range(LANES):
            target, dual, cost = targets[row, lane], duals[row, lane], 2 * costs[row, lane]
            length = common_length + lengths[0, lane]
            best = np.float32(cost * (target - margins[0, lane] + length * dual) / (cost * length + 1))
            if abs(target) >= 1 and best * target < 0:
                best = np.float32(0)
            changes[0, lane], duals[row, lane] = best - dual, best
        if changes.any():
            _add_scaled(weights, last, changes, 0, constant)
            for at in range(offsets[row], offsets[row + 1]):
                _add_scaled(weights, columns[at], changes, 0, values[at])
