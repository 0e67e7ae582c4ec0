import numpy as np
import pytest

from driftcat.learners.score_norm import ScoreNorm


def test_scores_come_to_spread_alike_on_other_categories_articles():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=6_000)
    own = labels[:, None] == np.arange(3)
    scores = np.where(own, 1, rng.normal(-1, [0.1, 0.2, 0.4], own.shape))
    spreads = np.nanstd(np.where(own, np.nan, ScoreNorm.fit(scores, labels)(scores)), axis=0)
    assert spreads == pytest.approx([0.7 / 3] * 3, rel=0.05)


def test_scores_that_do_not_vary_are_left_alone():
    scores = np.full((30, 2), -1.0)
    assert np.array_equal(ScoreNorm.fit(scores, np.zeros(30, int))(scores), scores)
