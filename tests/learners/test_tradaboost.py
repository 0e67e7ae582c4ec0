import numpy as np
import pytest
from scipy import sparse

from driftcat.learners.svm import fit_svm
from driftcat.learners.tradaboost import Boosting, boost, reweighted, vote_weights


def points(rows, seed, flipped=0.0):
    rng = np.random.default_rng(seed)
    dense = rng.normal(size=(rows, 10)) / np.sqrt(10)
    return dense, (dense[:, :3].sum(axis=1) > 0) ^ (rng.random(rows) < flipped)


def joined(source, target):
    is_target = np.repeat([False, True], [len(source[1]), len(target[1])])
    return sparse.csr_array(np.vstack([source[0], target[0]])), np.r_[source[1], target[1]], is_target


def accuracy(model):
    dense, positive = points(2000, seed=99)
    return np.mean((dense @ model.weights + model.intercept > 0) == positive)


def test_a_round_worked_on_paper():
    # One feature. The fit says yes to +1 and no to -1, so the last row of each four is wrong.
    vectors = sparse.csr_array(np.array([[1.0], [1], [-1], [-1], [-1], [-1], [1], [1]]))
    positive = np.array([1, 1, 0, 1, 0, 0, 1, 0], bool)
    rounds = boost(vectors, positive, np.arange(8) >= 4, Boosting(rounds=2, soft_errors=False))
    # ε = 1/4, so the wrong target row triples. β = 1/(1 + sqrt(2 ln 4 / 2)) = 0.45926 scales the wrong source row.
    assert rounds.errors[0] == pytest.approx(0.25)
    weights, _ = reweighted(np.ones(8), np.array([0, 0, 0, 1, 0, 0, 0, 1]), np.arange(8) >= 4, rounds=2)
    assert weights == pytest.approx(np.array([1, 1, 1, 0.45926, 1, 1, 1, 3]) * 8 / 9.45926, abs=1e-5)


def test_categories_reweighted_together_are_reweighted_as_each_alone():
    weights, losses = np.random.default_rng(0).random((2, 3, 20))
    is_target = np.arange(20) < 5
    alone = [reweighted(*category, is_target, 10)[0] for category in zip(weights, losses, strict=True)]
    assert reweighted(weights, losses, is_target, 10)[0] == pytest.approx(np.array(alone))


def test_votes_are_log_inverse_beta():
    errors = np.array([0.1, 0.25, 0.1])
    assert vote_weights(errors, "all") == pytest.approx([0.4, 0.2, 0.4])  # ln 9, ln 3, ln 9
    assert vote_weights(errors, "later half") == pytest.approx([0, 1 / 3, 2 / 3])


@pytest.mark.parametrize("soft_errors", [True, False])
@pytest.mark.parametrize("vote", ["all", "later half"])
def test_beats_pooling_when_the_source_is_flipped(vote, soft_errors):
    vectors, positive, is_target = joined(points(340, 0, flipped=0.8), points(60, 1))
    pooled = fit_svm(vectors, positive, 1.0)
    rounds = boost(vectors, positive, is_target, Boosting(soft_errors=soft_errors, vote=vote))
    assert rounds.errors[0] > 0.5
    assert accuracy(pooled) < 0.5
    assert accuracy(rounds) > 0.75


def test_a_source_like_the_target_keeps_its_use_over_many_rounds():
    rounds = boost(*joined(points(300, 0), points(30, 1)), Boosting(rounds=100))
    assert accuracy(rounds) > 0.9


def test_one_round_gives_the_unweighted_model():
    vectors, positive, is_target = joined(points(200, 0), points(20, 1))
    rounds = boost(vectors, positive, is_target, Boosting(rounds=1))
    assert rounds.weights == pytest.approx(fit_svm(vectors, positive, 1.0).weights, abs=1e-4)


def test_no_error_in_round_one_keeps_that_model_and_says_so():
    problem = sparse.eye_array(4, format="csr"), np.array([1, 0, 1, 0], bool), np.ones(4, bool)
    hard = boost(*problem, Boosting(soft_errors=False))
    assert (len(hard.errors), hard.stop) == (1, "no target error")
    assert np.sign(hard.weights).tolist() == [1, -1, 1, -1]
    assert len(boost(*problem, Boosting(soft_errors=True)).errors) == 30


def test_contradictory_target_rows_leave_everything_finite():
    rounds = boost(sparse.csr_array(np.ones((2, 1))), np.array([True, False]), np.ones(2, bool), Boosting(rounds=100))
    assert rounds.errors == pytest.approx(0.5, abs=0.01)
    assert np.isfinite(np.r_[rounds.weights, rounds.intercept]).all()


def test_with_no_target_rows_the_source_model_stands():
    dense, positive = points(200, 0)
    rounds = boost(sparse.csr_array(dense), positive, np.zeros(200, bool), Boosting())
    assert (len(rounds.errors), rounds.stop) == (1, "no target rows")
    assert accuracy(rounds) > 0.9


def test_outlier_removal_drops_the_mislabelled_source_rows():
    vectors = sparse.csr_array(np.tile([[1.0], [-1]], (11, 1)))
    positive = (np.arange(22) % 2 == 0) ^ (np.arange(22) < 3)
    assert boost(vectors, positive, np.arange(22) >= 20, Boosting(remove_outliers=True)).outliers == 3
