import numpy as np
import pytest

from driftcat.quality.reliability import Reliability, ScoredGuesses


def test_coverage_counts_unanswered_articles_and_a_threshold_includes_its_own_value():
    reliability = Reliability([ScoredGuesses(0.7, 40, 20, 28, 40), ScoredGuesses(1.0, 50, 49, 50, 50)], 100)
    band = reliability.at_least(0.7)
    assert (band.coverage.value, band.precision.value) == pytest.approx((0.9, 69 / 90), abs=1e-4)
    assert [(band.low, band.articles) for band in reliability.bins] == [(0.7, 40), (0.9, 50)]
    assert reliability.calibration_error.value == pytest.approx((8 + 1) / 90)


@pytest.mark.parametrize("excess", [0, 0.2])
def test_the_calibration_errors_interval_holds_the_true_one(excess):
    rng = np.random.default_rng(0)
    confidences = rng.uniform(0.3, 1, 3000)
    guesses = [ScoredGuesses(c, 1, int(rng.random() < c - excess), c, 1) for c in confidences]
    error = Reliability(guesses, len(guesses)).calibration_error
    assert error.low <= excess <= error.high < error.low + 0.1


def test_no_answers_have_no_calibration():
    reliability = Reliability([], 3)
    assert (reliability.calibration_error, reliability.at_least(0).precision) == (None, None)
