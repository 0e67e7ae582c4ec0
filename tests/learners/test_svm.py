import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from driftcat.learners.svm import fit_svm


@pytest.fixture(autouse=True)
def tight_tolerance(monkeypatch):
    monkeypatch.setattr("driftcat.learners.svm.TOLERANCE", 1e-9)


@pytest.fixture(scope="module")
def problem():
    rng = np.random.default_rng(0)
    vectors = normalize(sparse.random_array((400, 60), density=0.15, format="csr", rng=rng))
    return vectors, vectors @ rng.normal(size=60) + rng.normal(0, 0.3, 400) > 0.2


def test_agrees_with_liblinear_under_row_weights(problem):
    vectors, positive = problem
    weights = np.random.default_rng(1).uniform(0.1, 3, len(positive))
    expected = LinearSVC(C=0.5, tol=1e-8).fit(vectors, positive, sample_weight=weights)
    svm = fit_svm(vectors, positive, 0.5 * weights)
    assert svm.margins(vectors) == pytest.approx(expected.decision_function(vectors), abs=1e-3)


def test_a_weight_of_five_is_five_copies(problem):
    vectors, positive = problem
    costs, copies = np.r_[np.full(10, 5.0), np.ones(390)], np.r_[np.tile(np.arange(10), 4), np.arange(400)]
    weighted = fit_svm(vectors, positive, costs)
    repeated = fit_svm(vectors[copies], positive[copies], 1.0)
    assert weighted.weights == pytest.approx(repeated.weights, abs=1e-3)


def test_a_warm_start_ends_where_a_cold_one_does(problem):
    vectors, positive = problem
    costs = np.r_[np.zeros(100), np.full(300, 2.0)]
    warm = fit_svm(vectors, positive, costs, start=fit_svm(vectors, positive, 1.0))
    cold = fit_svm(vectors[100:], positive[100:], 2.0)
    assert warm.weights == pytest.approx(cold.weights, abs=1e-3)


def test_raw_counts_with_very_unequal_costs_converge_at_the_usual_tolerance(monkeypatch):
    monkeypatch.undo()
    rng = np.random.default_rng(2)
    vectors = sparse.csr_array(rng.poisson(2 / np.arange(1, 81), (2000, 80)).astype(np.float32))
    positive, costs = vectors @ rng.normal(size=80) + rng.normal(0, 2, 2000) > 2, np.exp(rng.normal(-3, 2.5, 2000))
    expected = LinearSVC(dual=False, tol=1e-10).fit(vectors, positive, sample_weight=costs).decision_function(vectors)
    assert fit_svm(vectors, positive, costs).margins(vectors) == pytest.approx(expected, abs=0.05, rel=0.02)


def test_a_high_cost_on_separable_counts_does_not_end_the_fit_early(monkeypatch):
    rng = np.random.default_rng(0)
    vectors = sparse.csr_array(rng.poisson(8 / np.arange(1, 301), (200, 300)).astype(np.float32))
    positive = np.arange(200) < 5
    exact = fit_svm(vectors, positive, 100.0).weights
    monkeypatch.undo()
    assert np.linalg.norm(fit_svm(vectors, positive, 100.0).weights - exact) < 0.1 * np.linalg.norm(exact)


@pytest.mark.parametrize("shape", [(0, 3), (4, 0), (4, 3)])
def test_with_no_rows_or_no_terms_there_is_nothing_to_learn(shape):
    svm = fit_svm(sparse.csr_array(shape), np.arange(shape[0]) % 2 == 0, 1.0)
    assert (svm.weights.tolist(), svm.intercept) == ([0] * shape[1], 0)


def test_with_no_positive_row_every_answer_is_no(problem):
    vectors, _ = problem
    assert (fit_svm(vectors, np.zeros(400, bool), 1.0).margins(vectors) < 0).all()


def test_the_same_problem_gives_the_same_bits(problem):
    first, second = (fit_svm(*problem, 1.0) for _ in range(2))
    assert (first.weights.tobytes(), first.intercept) == (second.weights.tobytes(), second.intercept)
