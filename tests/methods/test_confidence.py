import numpy as np
import pytest

from driftcat.learners.calibration import Calibration
from driftcat.methods.adaptive.confidence import accuracy_range, agreement_ceilings


def test_confidence_falls_most_in_the_category_that_the_halves_dispute_and_no_answer_changes():
    answers = np.repeat([0, 1], 500)
    scores = np.log(np.where(answers[:, None] == np.arange(3), 0.9, 0.05))
    ceilings = agreement_ceilings(np.exp(scores), [answers, np.repeat([0, 2], 500)])
    lowered = Calibration(1.0, ceilings=ceilings).probabilities(scores)
    assert lowered[-1, 1] < lowered[0, 0] - 0.15 < 0.75
    assert lowered.argmax(axis=1).tolist() == answers.tolist()
    assert lowered.sum(axis=1) == pytest.approx(1)


def test_agreement_never_raises_confidence():
    answers = np.repeat([0, 1], 50)
    probabilities = np.where(answers[:, None] == np.arange(2), 0.6, 0.4)
    assert agreement_ceilings(probabilities, [answers, answers]).tolist() == [1, 1]


def test_a_range_widens_without_labels_and_again_with_drift_but_stays_a_share():
    ranges = [accuracy_range(0.6, *case) for case in [(0.8, 0.01, False), (0.6, 0.01, True), (0.8, 0.01, True)]]
    assert np.all(np.diff([found["high"] - found["low"] for found in ranges]) > 0)
    assert accuracy_range(0.5, 0.9, 0.3, True) == {"low": 0, "estimate": 0.5, "high": 1}
