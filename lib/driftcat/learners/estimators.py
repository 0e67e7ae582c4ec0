"""The papers' learners as scikit-learn estimators, for dense or sparse matrices.

They check their arguments and call the functions that the papers' methods call. No step of a method stands here.
"""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Self, get_args

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_scalar, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from driftcat.features.vectoriser import unit_rows
from driftcat.features.weighting import WeightingFunction
from driftcat.learners.neighbours import inverted_index, vote_shares, with_term_weights
from driftcat.learners.tradaboost import Boosting, Vote, boost

# The function that Fukumoto et al. fitted to ten years of a newspaper.
PAPER_WEIGHTING = WeightingFunction(share=0.969, wide=7.320, narrow=0.506)


class _SparseClassifier(ClassifierMixin, BaseEstimator):
    def _training_data(self, X: Any, y: Any) -> tuple[sparse.csr_array, np.ndarray]:
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return _own_copy(X), labels

    def _queries(self, X: Any) -> sparse.csr_array:
        check_is_fitted(self)
        return _own_copy(validate_data(self, X, accept_sparse="csr", reset=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class TrAdaBoostClassifier(_SparseClassifier):
    """Boosted linear SVMs, one class against the rest, that learn from many old rows and a few new ones.

    It assumes that the rows marked `is_target` resemble those to be predicted and that the others may not.
    The defaults are TrAdaBoost (Dai et al. 2007). With `remove_outliers=True, vote="all"` it is the learner of
    Fukumoto and Suzuki (2015).

    `C` suits rows of unit length; for raw counts, divide it by their mean squared length. With `soft_errors` off, the
    rounds stop as soon as an SVM gets every target row right, which on text is often the first.
    """

    def __init__(
        self,
        n_rounds: int = 30,
        *,
        C: float = 1.0,
        remove_outliers: bool = False,
        vote: Vote = "later half",
        soft_errors: bool = True,
    ) -> None:
        self.n_rounds = n_rounds
        self.C = C
        self.remove_outliers = remove_outliers
        self.vote = vote
        self.soft_errors = soft_errors

    def fit(self, X: Any, y: Any, is_target: Any = None) -> Self:
        """`is_target` marks the same-distribution rows. Without it every row is one."""
        check_scalar(self.n_rounds, "n_rounds", Integral, min_val=1)
        check_scalar(self.C, "C", Real, min_val=0, include_boundaries="neither")
        if self.vote not in get_args(Vote):
            raise ValueError(f"vote must be one of {get_args(Vote)}, not {self.vote!r}.")
        vectors, labels = self._training_data(X, y)
        if len(self.classes_) < 2:
            raise ValueError("The labels hold one class, and a classifier needs at least two.")
        is_target = np.ones(len(labels), bool) if is_target is None else _per_row(is_target, labels).astype(bool)
        boosting = Boosting(self.n_rounds, self.C, self.remove_outliers, self.soft_errors, self.vote)
        positives = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        models = [boost(vectors, labels == label, is_target, boosting) for label in positives]
        self.coef_, self.intercept_ = np.array([m.weights for m in models]), np.array([m.intercept for m in models])
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        margins = self._queries(X) @ self.coef_.T + self.intercept_
        return margins[:, 0] if len(self.classes_) == 2 else margins

    def predict(self, X: Any) -> np.ndarray:
        margins = self.decision_function(X)
        return self.classes_[(margins > 0).astype(int) if margins.ndim == 1 else margins.argmax(axis=1)]


class TemporalKNeighborsClassifier(_SparseClassifier):
    """Exact cosine kNN that votes by similarity, and trusts evidence less the further it lies from `target_year`.

    Given `term_years`, which maps a column to the years in which its term was salient, it weights those terms
    (Fukumoto et al. 2014). Otherwise it weights whole rows by the `years` given to `fit` (Salles et al. 2010).
    With neither it is plain kNN.

    `weighting` maps distances in years to weights; the default is the paper's fit to a newspaper.
    `target_year` defaults to the latest year given.
    """

    def __init__(
        self,
        n_neighbors: int = 12,
        *,
        target_year: int | None = None,
        term_years: Mapping[int, Sequence[int]] | None = None,
        weighting: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.target_year = target_year
        self.term_years = term_years
        self.weighting = weighting

    def fit(self, X: Any, y: Any, years: Any = None) -> Self:
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        vectors, self.labels_ = self._training_data(X, y)
        weighting, row_weights = self.weighting or PAPER_WEIGHTING, np.ones(len(self.labels_))
        years = np.zeros(0) if years is None else _per_row(years, self.labels_).astype(float)
        pairs = [(term, year) for term, salient in (self.term_years or {}).items() for year in salient]
        terms, term_years = np.array(pairs, int).reshape(-1, 2).T
        if ((terms < 0) | (terms >= vectors.shape[1])).any():
            raise ValueError(f"The keys of term_years must be columns, from 0 to {vectors.shape[1] - 1}.")
        target = np.concatenate([years, term_years]).max(initial=0) if self.target_year is None else self.target_year
        if self.term_years is not None:
            vectors = with_term_weights(vectors, terms, weighting(np.abs(term_years - target)))
        elif len(years):
            row_weights = weighting(np.abs(years - target))
        self.index_ = inverted_index(vectors, row_weights)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the vote."""
        queries = unit_rows(self._queries(X))
        return vote_shares(self.index_, self.labels_, queries, self.n_neighbors, len(self.classes_))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def _own_copy(X: Any) -> sparse.csr_array:
    vectors = sparse.csr_array(X, dtype=np.float32, copy=True)
    vectors.sum_duplicates()
    vectors.eliminate_zeros()
    return vectors


def _per_row(values: Any, labels: np.ndarray) -> np.ndarray:
    check_consistent_length(values, labels)
    return column_or_1d(values)
