import numpy as np
import pytest
from scipy.special import softmax

from driftcat.learners.blend import Blend
from driftcat.learners.calibration import Calibration
from driftcat.learners.priors import likeliest_shares, offsets_for


def evidence_of(sizes, seed=0):
    """Unit Gaussians around 2 on the true category and 0 on the others, whose log-likelihood is twice the value."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return 2 * np.random.default_rng(seed).normal(2 * np.eye(len(sizes))[labels]), labels


def test_the_scale_is_recovered():
    evidence, labels = evidence_of([2000] * 3)
    assert Calibration.fit(evidence / 5, labels).scale == pytest.approx(5, rel=0.06)


def test_a_few_right_guesses_do_not_prove_certainty():
    assert Calibration.fit(np.eye(2), np.arange(2)).probabilities(np.eye(2)).max() < 0.95


def test_overconfidence_is_taken_out():
    evidence, labels = evidence_of([2000] * 3)
    calibration = Calibration(2.0).fit_confidence(evidence, labels, np.ones(len(labels)))
    assert calibration.slope == pytest.approx(0.5, abs=0.06)
    right = np.mean(evidence.argmax(axis=1) == labels)
    assert calibration.probabilities(evidence).max(axis=1).mean() == pytest.approx(right, abs=0.005)


def test_a_slope_and_shift_keep_the_answer_and_a_total_of_one():
    scores = 100 * evidence_of([50] * 3)[0] * np.random.default_rng(0).random((150, 1)) ** 8
    probabilities = Calibration(1.0, slope=0.5, shift=-3).probabilities(scores)
    assert np.array_equal(probabilities.argmax(axis=1), scores.argmax(axis=1))
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_a_shift_reaches_the_confidence_asked_for():
    evidence, _ = evidence_of([100] * 3)
    shift = Calibration(1.0).shift_for(evidence, 0.8)
    assert Calibration(1.0).probabilities(evidence, shift).max(axis=1).mean() == pytest.approx(0.8, abs=0.005)


def test_em_recovers_the_shares():
    evidence, _ = evidence_of([4000, 900, 100, 0])
    assert likeliest_shares(evidence, np.zeros(4)) == pytest.approx([0.8, 0.18, 0.02, 0], abs=0.01)


def test_offsets_meet_the_shares():
    evidence, shares = evidence_of([300] * 3)[0], np.array([0.5, 0.3, 0.2])
    assert softmax(evidence + offsets_for(evidence, shares), axis=1).mean(axis=0) == pytest.approx(shares, abs=0.002)


def test_a_blend_weighs_what_the_labels_bear_out_whatever_their_mix():
    evidence, labels = evidence_of([4000, 1000, 500])
    scores = {"good": evidence / 2, "noise": np.random.default_rng(1).normal(size=evidence.shape)}
    blend = Blend.fit(scores, labels, {"good": 1.0, "noise": 1.0})
    assert blend.weights == pytest.approx({"good": 2, "noise": 0}, abs=0.1)
    assert blend.biases == pytest.approx(0, abs=0.15)
