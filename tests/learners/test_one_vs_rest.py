import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from driftcat.learners.one_vs_rest import INTERCEPT_SCALE, BlockSvm, fit_one_vs_rest

RNG = np.random.default_rng(0)
VECTORS = normalize(sparse.random_array((400, 60), density=0.15, format="csr", rng=RNG))
# More categories than one block of lanes holds.
LABELS = (VECTORS @ RNG.normal(size=(60, 20))).argmax(axis=1)
TARGETS = np.where(LABELS[:, None] == np.arange(20), 1.0, -1.0)
COSTS = RNG.uniform(0.1, 2, 400)


def test_agrees_with_liblinear_for_each_category():
    weights, intercepts, _ = fit_one_vs_rest(VECTORS, TARGETS, COSTS, passes=60)
    for category in np.unique(LABELS):
        svc = LinearSVC(tol=1e-8, intercept_scaling=INTERCEPT_SCALE).fit(VECTORS, TARGETS[:, category], COSTS)
        assert weights[:, category] == pytest.approx(svc.coef_[0], abs=2e-3)
        assert intercepts[category] == pytest.approx(svc.intercept_[0], abs=2e-3)


def test_doubtful_targets_give_ridge_regression():
    weights, _, _ = fit_one_vs_rest(VECTORS, TARGETS / 2, COSTS, passes=60)
    with_constant = np.column_stack([VECTORS.toarray(), np.full(400, INTERCEPT_SCALE)])
    ridge = Ridge(0.5, fit_intercept=False).fit(with_constant, TARGETS / 2, COSTS)
    assert weights == pytest.approx(ridge.coef_.T[:-1], abs=2e-3)


def test_a_row_of_no_cost_is_forgotten_after_a_warm_start():
    _, _, duals = fit_one_vs_rest(VECTORS, TARGETS, COSTS, passes=5)
    warm, _, _ = fit_one_vs_rest(VECTORS, TARGETS, COSTS * (np.arange(400) >= 100), passes=60, start=duals)
    cold, _, _ = fit_one_vs_rest(VECTORS[100:], TARGETS[100:], COSTS[100:], passes=60)
    assert warm == pytest.approx(cold, abs=2e-3)


def test_prior_variances_are_a_scale_for_each_column_and_may_change_on_the_way():
    positive, costs, order = TARGETS[:, :3] > 0, np.repeat(COSTS[:, None], 3, axis=1), np.tile(np.arange(400), 300)
    extra = 3 * sparse.random_array((3, 60), density=0.3, format="csr", rng=0)
    halfway = BlockSvm.start(VECTORS, positive).after(order[:800], costs, 1.0, 0 * extra)
    weights, intercepts = halfway.after(order, costs, 0.2, extra).weights(3)
    for category, scales in enumerate(np.sqrt(0.2 + extra.toarray())):
        svc = LinearSVC(tol=1e-8, intercept_scaling=INTERCEPT_SCALE)
        svc.fit(VECTORS.toarray() * scales, positive[:, category], COSTS)
        assert weights[:, category] == pytest.approx(svc.coef_[0] * scales, abs=5e-3)
        assert intercepts[category] == pytest.approx(svc.intercept_[0], abs=3e-3)
