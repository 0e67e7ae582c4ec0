import numpy as np
import pytest

from driftcat.methods.archive_counts import ArchiveCounts, ArticleGroup, LabelGroup
from driftcat.model.period import Period
from driftcat.settings import Settings
from driftcat.store.runs import ModelRecord
from driftcat.training.checks.new_models import Comparison
from driftcat.training.refit_plan import plan_refit

OLD, RECENT = (ModelRecord(year, year, 1, 1, 10_000, 1_000, ["a", "b"], {}, 0, None) for year in (2024, 2025))


def archive(articles=(), labels=()):
    """Two years as their models were fitted in run 1, and what run 2 added."""
    return ArchiveCounts(
        [ArticleGroup(year, 1, 10_000, 0) for year in (2024, 2025)] + [ArticleGroup(y, 2, n, 0) for y, n in articles],
        [LabelGroup(year, 1, 500, name, name) for year in (2024, 2025) for name in "ab"]
        + [LabelGroup(year, 2, size, name, name) for year, size, name in labels],
    )


@pytest.mark.parametrize(
    ("added", "due"),
    [
        (archive([(2025, 2_500)], [(2025, 100, "a")]), {}),
        (archive([(2025, 2_501)]), {Period(2025, 2025): RECENT}),
        (archive(labels=[(2024, 101, "a")]), {Period(2024, 2024): OLD}),
        (archive(labels=[(2025, 1, "new")]), {Period(2025, 2025): RECENT}),
        (archive([(2026, 50)]), {}),
        (archive([(2099, 1)], [(2099, 1, "a")]), {}),
        (archive(labels=[(2024, 300, "a")]), {Period(2024, 2024): OLD, Period(2025, 2025): RECENT}),
        (archive([(2026, 2_000)]), {Period(2026, 2026): RECENT}),
        (archive([(2026, 500)], [(2026, 200, "a")]), {Period(2025, 2026): RECENT}),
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
    assert (
        Comparison(np.repeat([False, True, True], sizes), np.repeat([True, False, True], sizes)).is_clearly_worse()
        == worse
    )


def test_one_label_from_a_sheet_makes_its_period_due():
    unchanged = archive()
    answered = ArchiveCounts(
        unchanged.article_groups, [*unchanged.label_groups, LabelGroup(2025, 2, 1, "a", "a", True)]
    )
    assert plan_refit([OLD, RECENT], answered, Settings()).due == {Period(2025, 2025): RECENT}
