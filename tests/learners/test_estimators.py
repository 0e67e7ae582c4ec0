import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

from driftcat.learners.estimators import TemporalKNeighborsClassifier, TrAdaBoostClassifier


@parametrize_with_checks([TrAdaBoostClassifier(5), TemporalKNeighborsClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_target_rows_overrule_a_source_that_follows_another_rule():
    points = np.random.default_rng(0).normal(size=(600, 4))
    truth, is_target = np.where(points[:, 0] > 0, "yes", "no"), np.arange(400) < 60
    given = np.where(is_target, truth[:400], np.where(points[:400, 0] + 3 * points[:400, 1] > 0, "yes", "no"))
    vectors = sparse.csr_array(points)
    pooled = TrAdaBoostClassifier(1).fit(vectors[:400], given)
    boosted = TrAdaBoostClassifier().fit(vectors[:400], given, is_target=is_target)
    assert boosted.score(vectors[400:], truth[400:]) > pooled.score(vectors[400:], truth[400:]) + 0.2


@pytest.mark.parametrize(("target_year", "expected"), [(1990, "old"), (None, "new"), (2030, "new")])
def test_rows_near_the_target_year_count_for_more(target_year, expected):
    knn = TemporalKNeighborsClassifier(2, target_year=target_year).fit([[1], [1]], ["old", "new"], years=[1991, 2000])
    assert knn.predict([[1]]) == [expected]


def test_a_term_is_weighted_by_its_nearest_year():
    knn = TemporalKNeighborsClassifier(2, target_year=2000, term_years={1: [1990, 1998]}, weighting=lambda d: 0.5**d)
    # The first row becomes (3, 4), so its cosine with the query is 0.8; the second's is 1.
    shares = knn.fit([[3, 16], [0, 1]], [0, 1]).predict_proba([[0, 1]])
    assert shares[0] == pytest.approx([0.8 / 1.8, 1 / 1.8])


@pytest.mark.parametrize(
    "estimator",
    [
        TrAdaBoostClassifier(0),
        TrAdaBoostClassifier(vote="last"),
        TemporalKNeighborsClassifier(0),
        TemporalKNeighborsClassifier(term_years={5: [2000]}),
    ],
)
def test_bad_arguments_are_named(estimator):
    with pytest.raises(ValueError, match=r"n_rounds|vote|n_neighbors|term_years"):
        estimator.fit([[1], [2]], [0, 1])
