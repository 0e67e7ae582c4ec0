"""Telling batches of lists that someone chose from random ones, by the model in use.

The tests in representative.py look at one category at a time. They miss a correction that leaves the likeliest category
standing, and a desk whose articles also have everyone else's categories.
"""

import numpy as np
from scipy import sparse

from driftcat.features.members import category_sizes
from driftcat.model.period_model import PeriodModel
from driftcat.training.checks.representative import (
    EXPECTED_ERRORS,
    FEWEST_IN_A_GROUP,
    HARDLY_EVER,
    MOST_GUESSED,
    NARROW,
)
from driftcat.training.sample import Sample

# Lists are corrections only if the model expected to get this many exactly right. It ignores unlikely categories.
EXPECTED_EXACT, UNLIKELY = 5, 0.001
# A batch is a few desks' if it is this large, and all its articles have one of this many categories.
FEWEST_OF_DESKS, MOST_DESKS = 20, 3


def chosen_lists(sample: Sample, new: np.ndarray, period_rows: np.ndarray, model: PeriodModel) -> np.ndarray:
    """The `new` rows that are corrections, confirmations or a few desks' labels. The model scores `period_rows`."""
    in_period = model.given(sample.training.documents.take(period_rows[:MOST_GUESSED]).compacted())
    following, narrow = [new[:0]], [new[:0]]

    def is_narrow(rows: np.ndarray, given: sparse.csr_array) -> bool:
        desks = _desks(sample.members_for(model, rows)) if len(rows) >= FEWEST_OF_DESKS else []
        return bool(desks and _has_any(in_period, desks).mean() < (1 - NARROW) * _has_any(given, desks).mean())

    for group in sample.grouped(new, FEWEST_IN_A_GROUP):
        tested = group[:MOST_GUESSED]
        documents = sample.training.documents.take(tested).compacted()
        given = model.given(documents).astype(bool)
        if _follows(sample.members_for(model, tested), given, model.at_least(documents, UNLIKELY)):
            following.append(group)
        elif is_narrow(tested, given):
            narrow.append(group)
    # Many desks together are the whole paper.
    together = np.sort(np.concatenate(narrow))
    tested = together[:MOST_GUESSED]
    if len(narrow) > 2 and not is_narrow(tested, model.given(sample.training.documents.take(tested).compacted())):
        together = new[:0]
    return np.concatenate([*following, together])


def _follows(members: sparse.csr_array, given: sparse.csr_array, likely: sparse.csr_array) -> bool:
    """Whether the lists are hardly ever, or always, exactly what the model gives."""
    # The chance of each likely category turning out as the model has it, and so of them all.
    outcomes = abs(likely - (likely.astype(bool) > given))
    outcomes.data = np.log(outcomes.data)
    expected = np.exp(outcomes.sum(axis=1)[np.diff(outcomes.indptr) > 0]).sum()
    exact = np.sum(np.diff((members != given).indptr) == 0)
    are_corrections = expected >= EXPECTED_EXACT and exact < HARDLY_EVER * expected
    return bool(are_corrections or (exact == members.shape[0] and exact - expected >= EXPECTED_ERRORS))


def _desks(members: sparse.csr_array) -> list[int]:
    """A few categories that leave no article out, if taking the commonest first finds them."""
    desks: list[int] = []
    while members.nnz and len(desks) < MOST_DESKS:
        desks.append(int(category_sizes(members).argmax()))
        members = members[~_has_any(members, desks)]
    return [] if members.nnz else desks


def _has_any(matrix: sparse.csr_array, categories: list[int]) -> np.ndarray:
    return np.diff(matrix[:, categories].indptr) > 0
