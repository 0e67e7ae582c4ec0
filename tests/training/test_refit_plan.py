import numpy as np
import pytest

from driftcat.model.period import Period
from driftcat.settings import Settings
from driftcat.settings.job import CategorySettings, LimitSettings
from driftcat.store.categories import category_map
from driftcat.store.runs import ModelRecord
from driftcat.training.archive_counts import ArticleGroup, Census, LabelGroup
from driftcat.training.model_check import is_clearly_worse
from driftcat.training.refit_plan import plan_refit
from driftcat.training.sampling import sample_shares

OLD, RECENT = (ModelRecord(year, year, 1, 1, 10_000, 1_000, ["a", "b"], {}, 0, None) for year in (2024, 2025))


def census(articles=(), labels=()):
    """Two years as their models were fitted in run 1, and what run 2 added."""
    return Census(
        [ArticleGroup(year, 1, 10_000, 0) for year in (2024, 2025)] + [ArticleGroup(y, 2, n, 0) for y, n in articles],
        [LabelGroup(year, 1, 500, name, name) for year in (2024, 2025) for name in "ab"]
        + [LabelGroup(year, 2, size, name, name) for year, size, name in labels],
    )


@pytest.mark.parametrize(
    ("added", "due"),
    [
        (census([(2025, 2_500)], [(2025, 100, "a")]), {}),
        (census([(2025, 2_501)]), {Period(2025, 2025): RECENT}),
        (census(labels=[(2024, 101, "a")]), {Period(2024, 2024): OLD}),
        (census(labels=[(2025, 1, "new")]), {Period(2025, 2025): None}),
        (census([(2026, 50)]), {}),
        (census([(2026, 2_000)]), {Period(2026, 2026): None}),
        (census([(2026, 500)], [(2026, 200, "a")]), {Period(2025, 2026): RECENT}),
    ],
)
def test_a_period_is_due_only_when_it_has_changed_enough(added, due):
    plan = plan_refit([OLD, RECENT], added, Settings())
    assert plan.due == due
    assert plan.kept == [model for model in (OLD, RECENT) if not any(p.first == model.first for p in due)]


@pytest.mark.parametrize(
    ("losses", "wins", "both_right", "worse"),
    [(30, 5, 65, True), (6, 3, 91, False), (5, 30, 65, False), (60, 20, 10_000, False), (0, 0, 0, False)],
)
def test_a_new_model_is_clearly_worse_only_by_a_real_and_sizeable_loss(losses, wins, both_right, worse):
    sizes = [losses, wins, both_right]
    assert is_clearly_worse(np.repeat([False, True, True], sizes), np.repeat([True, False, True], sizes)) == worse


def test_one_label_from_a_sheet_makes_its_period_due():
    unchanged = census()
    answered = Census(unchanged.article_groups, [*unchanged.label_groups, LabelGroup(2025, 2, 1, "a", "a", True)])
    assert plan_refit([OLD, RECENT], answered, Settings()).due == {Period(2025, 2025): RECENT}


def test_the_sample_meets_its_cap_and_favours_recent_years_and_rare_categories():
    labels = [LabelGroup(year, 1, 50_000, "big", "big") for year in (2000, 2020)]
    labels += [LabelGroup(2000, 1, 20, "rare", "rare"), LabelGroup(2025, 1, 300, "big", "big")]
    archive = Census([ArticleGroup(year, 1, 60_000, 60_000) for year in (2000, 2020, 2025)], labels)
    shares = sample_shares(archive, [Period(2025, 2025)], LimitSettings(labelled_rows=10_000))
    assert 8_500 < sum(min(1, shares[cell]) * size for cell, size in archive.cells().items()) <= 10_000
    assert shares["big", 2000] < shares["big", 2020] < shares["big", 2025] == 1 <= shares["rare", 2000]
    assert shares[None, 2025] * 59_700 == pytest.approx(LimitSettings().unlabelled_rows_per_period)
    assert (None, 2020) not in shares


def test_a_category_map_follows_renamings_and_survives_a_swap():
    settings = CategorySettings(rename={"A": "b", "b": "C", "x": "y", "y": "x", "ad": "junk"}, ignore=("Junk",))
    expected = {"a": "C", "b": "C", "c": "C", "x": "y", "y": "x", "ad": None, "other": "other"}
    assert category_map(expected, settings) == expected
