import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import f1_score

from driftcat.learners import decisions
from driftcat.learners.logistic import Pairs, Prior
from driftcat.learners.pruning import pruned
from driftcat.learners.thresholds import best_thresholds

PROBABILITIES = np.array([[0.2, 0.9, 0.2, 0.2], [0.1, 0.0, 0.3, 0.3], [0.0, 0.0, 0.0, 0.0]])


def columns(mask):
    return [np.flatnonzero(row).tolist() for row in decisions.kept(PROBABILITIES, mask).toarray()]


def test_the_earlier_category_wins_a_tie_and_no_answer_stays_empty():
    assert columns(decisions.highest(PROBABILITIES, 1)) == [[1], [2], []]
    assert columns(decisions.highest(PROBABILITIES, 3)) == [[0, 1, 2], [0, 2, 3], []]
    assert columns(decisions.highest(PROBABILITIES, 9)) == [[0, 1, 2, 3], [0, 2, 3], []]
    labels, confidence = decisions.leaders(sparse.csr_array(PROBABILITIES))
    assert (labels.tolist(), confidence.tolist()) == ([1, 2, -1], [0.9, 0.3, 0])


def test_the_likeliest_category_is_given_even_below_its_threshold():
    assert columns(decisions.given(PROBABILITIES, np.array([0.15, 0.5, 0.5, 0.5]))) == [[0, 1], [2], []]


def test_pruning_keeps_each_rows_most_important_weights():
    weights = sparse.csr_array(np.array([[1.0, -5, 2, 2], [0, 0, 0, 0], [0, 3, 0, 0]]))
    assert pruned(weights, np.abs(weights.data), 2).toarray().tolist() == [[0, -5, 2, 0], [0, 0, 0, 0], [0, 3, 0, 0]]


def test_a_sample_of_the_pairs_recovers_the_weights_and_biases():
    rng = np.random.default_rng(0)
    scores, biases = rng.normal(size=(20_000, 30)), rng.normal(0, 0.5, 30)
    pairs = Pairs.of(rng.random(scores.shape) < expit(2 * scores - 5 + biases), scores, seed=0)
    assert len(pairs.rows) < scores.size / 4
    values = {"score": pairs.values(scores), "constant": pairs.values(np.ones(1))}
    weights, found = pairs.fit(values, dict.fromkeys(values, Prior(0, 10)))
    assert weights["score"] == pytest.approx(2, abs=0.05)
    assert weights["constant"] + found == pytest.approx(biases - 5, abs=0.2)


def test_thresholds_beat_any_single_one_and_fall_for_a_category_that_is_hard_to_find():
    rng = np.random.default_rng(0)
    probabilities = expit(rng.normal([-1] * 2 + [-4] * 8, [5] * 2 + [1.5] * 8, (20_000, 10)))
    truth, thresholds = rng.random(probabilities.shape) < probabilities, best_thresholds(probabilities)

    def both(threshold):
        return sum(f1_score(truth, probabilities >= threshold, average=average) for average in ("micro", "macro"))

    assert thresholds[2:].max() < thresholds[:2].min()
    assert both(thresholds) > max(both(threshold) for threshold in (0.1, 0.2, 0.3, 0.5))
