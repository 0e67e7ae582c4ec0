import random

import pytest

from driftcat.methods.periods import plan_periods, stray_years
from driftcat.settings.job import PeriodSettings


def plan(*spans, within=None, **settings):
    articles = {year: size for years, size, _ in spans for year in years}
    labelled = {year: labels for years, _, labels in spans for year in years}
    return plan_periods(articles, labelled, PeriodSettings(**settings), within)


def test_thin_years_share_a_model():
    assert plan((range(1880, 2020), 20, 10)) == [(1880, 2019)]


def test_barely_labelled_years_stand_apart_from_labelled_ones():
    assert plan((range(1950, 2001), 60, 60), (range(2001, 2014), 100, 10)) == [(1950, 2000), (2001, 2013)]


def test_recent_years_get_the_shortest_periods():
    widths = [last - first + 1 for first, last in plan((range(2000, 2026), 50_000, 5_000))]
    assert widths == sorted(widths, reverse=True)
    assert (len(widths), widths[-1]) == (6, 1)


ARCHIVES = {
    "all labelled": [(range(2010, 2021), 4_400, 4_400)],
    "a tenth labelled": [(range(2004, 2021), 50_000, 5_000)],
    "a gap": [(range(2010, 2014), 3_000, 3_000), ([2020], 5_000, 500)],
    "a few new labels": [([2012], 3_900, 3_900), ([2013], 39, 39)],
    "small": [(range(2015, 2021), 30, 10)],
}


@pytest.mark.parametrize("archive", ARCHIVES.values(), ids=ARCHIVES)
@pytest.mark.parametrize("years", [[2099], [1900], [2026], [1900, 1970, 2098, 2099]], ids=str)
@pytest.mark.parametrize(("size", "labels"), [(1, 0), (1, 1), (3, 2)])
def test_a_few_stray_dates_change_no_period(archive, years, size, labels):
    assert plan(*archive, (years, size, labels)) == plan(*archive)


@pytest.mark.parametrize("year", [2009, 2014, 2016, 2021])
@pytest.mark.parametrize("labels", [0, 1])
def test_nor_does_one_beside_the_archive_or_in_its_gap(year, labels):
    assert plan(*ARCHIVES["a gap"], ([year], 1, labels)) == [(2010, 2013), (2020, 2020)]


def test_labels_that_come_a_lifetime_late_are_no_target():
    assert plan(*ARCHIVES["all labelled"], ([2099], 30, 30)) == [(2010, 2019), (2020, 2020)]


def test_a_long_thin_past_is_not_stray():
    assert plan((range(1900, 2000), 10, 0), ([2000], 50_000, 50_000)) == [(1900, 1999), (2000, 2000)]


def test_the_first_articles_of_a_new_year_leave_the_last_full_year_its_own_model():
    assert plan(*ARCHIVES["all labelled"], ([2021], 100, 0)) == [(2010, 2019), (2020, 2021)]


@pytest.mark.parametrize(
    ("old", "new", "target"),
    [
        (([2019], 3_900, 3_900), ([2020], 39, 39), (2020, 2020)),
        (([2019], 3_900, 3_900), ([2020], 1_500, 1_500), (2020, 2020)),
        (([2019], 3_900, 3_900), ([2020], 100, 39), (2020, 2020)),
        (([2019], 3_900, 390), ([2020], 39, 39), (2020, 2020)),
        ((range(2010, 2020), 300, 300), ([2020], 20, 20), (2020, 2020)),
        ((range(2000, 2008), 90_000, 90_000), ([2025], 10, 10), (2025, 2025)),
        (([2015], 3_900, 3_900), (range(2016, 2021), 4, 4), (2016, 2020)),
        ((range(1900, 1991), 40, 40), (range(2001, 2014), 17, 17), (2001, 2013)),
    ],
)
def test_a_few_labels_for_the_newest_years_are_a_target_to_transfer_to(old, new, target):
    assert plan(old, new)[-1] == target


def test_a_partly_labelled_feed_that_goes_on_into_a_new_year_keeps_its_period():
    assert plan(([2025], 10_000, 1_000), ([2026], 500, 50)) == [(2025, 2026)]


def test_the_target_is_the_last_to_be_joined_when_periods_are_short():
    spans = ([2018], 5_000, 5_000), ([2019], 5_000, 5_000), ([2020], 39, 39)
    assert plan(*spans, max_count=2) == [(2018, 2019), (2020, 2020)]
    assert plan(*spans, max_count=1) == [(2018, 2020)]


def test_part_of_an_archive_is_planned_as_it_is_in_the_whole():
    archive = (*ARCHIVES["all labelled"], ([2099], 1, 1))
    assert plan(*archive, within=range(2010, 2020)) == [(2010, 2019)]
    assert plan(*archive, within=[2020, 2099]) == [(2020, 2020)]
    assert plan(*archive, within=[2099]) == []


@pytest.mark.parametrize("seed", range(30))
def test_every_year_but_a_stray_is_in_exactly_one_of_a_few_periods(seed):
    rng = random.Random(seed)
    sizes = {year: rng.choice([1, 30, 900, 40_000]) for year in rng.sample(range(1880, 2026), rng.randint(1, 60))}
    labels = {year: rng.choice([0, size // 10, size]) for year, size in sizes.items()}
    periods, strays = plan_periods(sizes, labels, PeriodSettings()), stray_years(sizes, labels)
    assert 1 <= len(periods) <= PeriodSettings().max_count
    assert all(sum(first <= year <= last for first, last in periods) == 1 for year in sizes.keys() - strays)
    assert not strays & {year for period in periods for year in period}
    assert sum(sizes[year] for year in strays) < 0.02 * sum(sizes.values())
