from collections import Counter

import pytest

from driftcat.model.prediction import Assessment
from driftcat.model.taxonomy import Taxonomy
from driftcat.quality.measurements import Measurements
from driftcat.quality.scorecard import Scorecard

TREE = Taxonomy({"sport": None, "golf": "sport", "judo": "sport", "tax": None}, {"sport": "Sports"})
ARTICLES = [
    (["golf", "tax"], Assessment(["judo", "tax"], ["judo", "tax", "golf"], [0.9, 0.7, 0.2])),
    (["golf"], Assessment(["golf"], ["golf"], [0.35])),
    (["tax", "weather"], Assessment([], [], [])),
]


def test_a_file_with_lists_is_scored_as_on_paper_however_it_is_shared_out():
    whole, *parts = (Measurements.of(own, TREE, [1], 0.35) for own in (ARTICLES, ARTICLES[:1], ARTICLES[1:]))
    assert parts[0] + parts[1] == whole
    found = Scorecard(1, whole, {"golf", "judo", "tax"}, True, TREE, 0.35, Counter()).to_json()
    figures = [found[name] for name in ("accuracy", "micro_precision", "micro_recall", "micro_f1", "macro_f1")]
    assert figures == pytest.approx([1 / 3, 2 / 3, 2 / 5, 4 / 8, (2 / 3 + 2 / 3 + 0) / 3], abs=2e-4)
    assert found["confusions"] == [{"label": "golf", "guess": "judo", "articles": 1}]

    (top,) = found["levels"]
    assert {row["name"]: row["f1"] for row in top["categories"]} == {"Sports": 1, "tax": 0.6667, "weather": 0}
    assert found["with_ancestors"]["micro_f1"] == pytest.approx(2 * 4 / (7 + 5), abs=2e-4)

    thresholds = {row["threshold"]: (row["articles"], row["predictions"], row["recall"]) for row in found["thresholds"]}
    assert [thresholds[least] for least in (0.2, 0.35, 0.4, 0.9)] == [(2, 4, 0.6), (2, 3, 0.4), (1, 2, 0.2), (1, 1, 0)]
    assert found["calibration_error"] == pytest.approx((0.9 + 0.3 + 0.8 + 0.65) / 4)
    assert "categories.taxonomy lacks 1" in found["warnings"][-1]
