import pytest

from driftcat.methods.archive_counts import ArchiveCounts, ArticleGroup, LabelGroup
from driftcat.methods.periods import plan_periods
from driftcat.methods.sample_shares import sample_shares
from driftcat.model.period import Period
from driftcat.settings.job import LimitSettings, PeriodSettings


def test_the_sample_meets_its_cap_and_favours_recent_years_and_rare_categories():
    labels = [LabelGroup(year, 1, 50_000, "big", "big") for year in (2000, 2020)]
    labels += [LabelGroup(2000, 1, 20, "rare", "rare"), LabelGroup(2025, 1, 300, "big", "big")]
    counts = ArchiveCounts([ArticleGroup(year, 1, 60_000, 60_000) for year in (2000, 2020, 2025)], labels)
    shares = sample_shares(counts, [Period(2025, 2025)], LimitSettings(labelled_rows=10_000))
    assert 8_500 < sum(min(1, shares[cell]) * size for cell, size in counts.cells().items()) <= 10_000
    assert shares["big", 2000] < shares["big", 2020] < shares["big", 2025] == 1 <= shares["rare", 2000]
    assert shares[None, 2025] * 59_700 == pytest.approx(LimitSettings().unlabelled_rows_per_period)
    assert (None, 2020) not in shares


@pytest.mark.parametrize("stray_year", [1900, 2099])
def test_a_stray_date_leaves_the_other_years_their_shares(stray_year):
    def shares(sizes):
        counts = ArchiveCounts(
            [ArticleGroup(year, 1, size, size) for year, size in sizes.items()],
            [LabelGroup(year, 1, size, "a", "a") for year, size in sizes.items()],
        )
        periods = plan_periods(counts.articles, counts.labels, PeriodSettings())
        found = sample_shares(counts, periods, LimitSettings(labelled_rows=50_000))
        return [found["a", year] for year in range(2000, 2021)]

    sizes = dict.fromkeys(range(2000, 2021), 10_000)
    assert shares(sizes | {stray_year: 1}) == pytest.approx(shares(sizes), rel=1e-3)


def test_a_flood_of_labels_in_a_large_taxonomy_leaves_room_for_rare_categories_and_unlabelled_articles():
    rare = [LabelGroup(2020, 1, 40, f"c{number}", f"c{number}", further=40) for number in range(2_000)]
    articles = [ArticleGroup(2020, 1, 2_000_000, 800_000_000), ArticleGroup(2025, 1, 50_000, 20_000_000)]
    counts = ArchiveCounts(articles, [LabelGroup(2020, 1, 2_000_000, "big", "big"), *rare])
    shares = sample_shares(counts, [Period(2025, 2025)], LimitSettings())
    assert counts.labels.total() == 2_000_000
    assert shares[None, 2025] * 50_000 == pytest.approx(10_000)
    assert shares["c0", 2020] * 40 == pytest.approx(20)
    assert shares["big", 2020] * 2_000_000 == pytest.approx(100_000 - 10_000 - 2_001 * 20)


@pytest.mark.parametrize(("labels", "between"), [(0, {2022, 2023, 2024}), (5_000, set())])
def test_a_refit_of_an_unlabelled_year_samples_the_unlabelled_years_that_lead_up_to_it(labels, between):
    articles = [ArticleGroup(year, 1, 20_000, 20_000) for year in range(2020, 2026)]
    counts = ArchiveCounts(articles, [LabelGroup(2021, 1, 20_000, "a", "a"), LabelGroup(2025, 1, labels + 1, "a", "a")])
    shares = sample_shares(counts, [Period(2025, 2025)], LimitSettings())
    assert {year for category, year in shares if category is None} == between | {2025}
    assert sum(shares[None, year] * 20_000 for year in between) == pytest.approx(10_000 * bool(between))
