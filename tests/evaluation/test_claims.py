import numpy as np
import pandas as pd
import pytest
from scipy import stats

from driftcat.evaluation.claims import claims_table
from driftcat.evaluation.exhibits import score_exhibits
from driftcat.evaluation.scores import MACRO, compare

BASE = np.array([0.50, 0.60, 0.55, 0.70])
NOISE = np.array([0.001, -0.002, 0.002, -0.001])


def scores_of(study, values, tested=("1", "2", "3", "4"), x=(0, 0, 0, 0), categories=(MACRO,) * 4):
    rows = [
        (study, name, 0, *place, f)
        for name, fs in values.items()
        for *place, f in zip(tested, x, categories, fs, strict=True)
    ]
    return pd.DataFrame(rows, columns=["study", "variant", "seed", "tested", "x", "category", "f"])


def verdicts(scores, protocol="2015"):
    return claims_table(scores, protocol).verdict.tolist()


def test_the_t_test_pairs_years_and_does_not_count_seeds_as_more_of_them():
    scores = scores_of("table", {"a": BASE + 0.002 + NOISE, "b": BASE})
    found = compare(pd.concat([scores, scores.assign(seed=1)]), "a", "b")
    assert found == pytest.approx((0.002, 4, stats.ttest_rel(BASE + 0.002 + NOISE, BASE).pvalue))


@pytest.mark.parametrize(("gain", "verdict"), [(0.02, "held"), (0.001, "not significant"), (-0.02, "failed")])
def test_a_claim_needs_the_right_sign_and_significance(gain, verdict):
    assert verdicts(scores_of("table", {"TbTL/w": BASE + gain + NOISE, "TrAdaB/w": BASE})) == [verdict]


@pytest.mark.parametrize(("cost", "verdict"), [(0.035, "held"), (0.01, "failed"), (0.15, "failed")])
def test_the_cost_of_lda_labels_must_be_about_the_papers(cost, verdict):
    assert verdicts(scores_of("lda", {"TbTL/w, true labels": BASE + cost + NOISE, "TbTL/w": BASE})) == [verdict]


def test_the_gain_is_measured_against_distance_in_both_directions():
    x = np.array([-8, -2, 1, 5])
    claims = claims_table(scores_of("distance", {"TbTL/w": BASE + 0.01 * abs(x), "SVM/wo": BASE}, x=x), "2015")
    assert (claims.points[0], claims.verdict[0]) == (pytest.approx(10), "held")


def test_the_2014_claims_pair_categories():
    near, far = (
        scores_of("table", {"TTS": BASE + gain, "kNN": BASE}, [tested] * 4, categories="abcd")
        for tested, gain in (("1-2", -0.01 + NOISE), ("9", 0.03 - NOISE))
    )
    assert verdicts(pd.concat([near, far]), "2014") == ["failed", "held", "held"]


def test_stars_mark_significant_differences_only():
    scores = scores_of("table", {"SVM/w": BASE - 0.1 + NOISE, "bSVM/w": BASE + NOISE, "TbTL/w": BASE})
    (table,) = [exhibit for exhibit in score_exhibits(scores, "2015") if exhibit.name == "table-1"]
    assert [variant for _, variant in table.starred] == ["SVM/w"]


def test_rolling_gives_the_mean_and_the_worst():
    summary = score_exhibits(scores_of("table", {"a": BASE}), "rolling")[0].table
    assert summary.iloc[0].tolist() == ["a", pytest.approx(0.5875), 0.5]
