"""Grouping years into periods, so that 140 thin years do not cost 140 fits."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from driftcat.model.period import Period
from driftcat.settings.job import PeriodSettings

# Years labelled at least this densely need little from a model, and should not be mixed with those that do.
WELL_LABELLED = 0.8
UNLIKE_COST = 100.0
# With this many labels the newest years are a target to transfer to, however few their articles.
FEWEST_TARGET_LABELS = 10
# A year with this many times the labels of all later years would drown them.
DROWNING_RATIO = 3
# Stray years hold under a thousandth of the archive, or under the nearer of these numbers of articles.
STRAY_SHARE, STRAY_ARTICLES = 0.001, (20, 200)
# After a longer silence than this, a few labelled articles are misdated and not new.
LONGEST_GAP_YEARS = 30


@dataclass(frozen=True)
class _Span:
    first: int
    last: int
    articles: int
    labelled: int

    def joined(self, later: "_Span") -> "_Span":
        return _Span(self.first, later.last, self.articles + later.articles, self.labelled + later.labelled)

    @property
    def is_well_labelled(self) -> bool:
        return self.labelled >= WELL_LABELLED * self.articles


def plan_periods(
    articles: Mapping[int, int],
    labelled: Mapping[int, int],
    settings: PeriodSettings,
    within: Collection[int] | None = None,
) -> list[Period]:
    """Periods, oldest first, from each year's number of articles and of labels in the whole archive.

    Neighbours are joined, the cheapest pair first, until no period is thin and there are few enough.
    Joining costs less the further back the years lie, so recent years keep the shortest periods.
    Stray years have no say and get no period. `within` plans only those years, and gives nothing if all are stray.
    """
    strays = stray_years(articles, labelled)
    years = [span for span in _years(articles, labelled) if span.first not in strays]
    newest = years[-1].last
    target_start = _thin_target_start(years, settings.min_articles)
    spans = [span for span in years if within is None or span.first in within]

    def cost(i: int) -> float:
        earlier, later = spans[i : i + 2]
        # Widths on a logarithmic scale of age: ten old years weigh as much as one recent year.
        width = math.log((newest - earlier.first + 2) / (newest - later.last + 1))
        is_unlike = earlier.is_well_labelled != later.is_well_labelled or later.first == target_start
        return width + UNLIKE_COST * is_unlike

    def is_needless(i: int) -> bool:
        earlier, later = spans[i : i + 2]
        return later.first != target_start and _share_a_model(earlier, later, newest, settings.min_articles)

    def newest_is_incomplete() -> bool:
        if target_start is not None:
            return spans[-1].first > target_start
        return spans[-1].articles < settings.min_articles / 10 and is_needless(len(spans) - 2)

    def join(i: int) -> None:
        spans[i : i + 2] = [spans[i].joined(spans[i + 1])]

    # The newest period is settled first, or the first articles of a new year would make the last full year an old one.
    while len(spans) > 1 and spans[-1].last == newest and newest_is_incomplete():
        join(len(spans) - 2)
    while pairs := [i for i in range(len(spans) - 1) if len(spans) > settings.max_count or is_needless(i)]:
        join(min(pairs, key=cost))
    return [Period(span.first, span.last) for span in spans]


def stray_years(articles: Mapping[int, int], labelled: Mapping[int, int]) -> set[int]:
    """Years that hold next to nothing, as mistyped dates leave them. The nearest period's model scores their articles.

    A run of such years is judged as one. A few labels just after the archive's end are a target, and not stray.
    """
    sizes = np.array(list(articles.values()))
    usual_year = np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf")
    least = min(usual_year / 4, np.clip(STRAY_SHARE * sizes.sum(), *STRAY_ARTICLES))
    runs: list[_Span] = []
    for year in _years(articles, labelled):
        if year.articles < least:
            runs += [runs.pop().joined(year)] if runs and runs[-1].last == year.first - 1 else [year]
    end = max(year for year, size in articles.items() if size >= least)
    return {
        year
        for run in runs
        if run.articles < least
        and not (run.labelled >= FEWEST_TARGET_LABELS and end < run.first <= end + LONGEST_GAP_YEARS)
        for year in range(run.first, run.last + 1)
    }


def _years(articles: Mapping[int, int], labelled: Mapping[int, int]) -> list[_Span]:
    return [_Span(year, year, articles[year], labelled.get(year, 0)) for year in sorted(articles)]


def _thin_target_start(years: list[_Span], min_articles: int) -> int | None:
    """The first of the newest years, if they are too thin for a period but their labels would be lost in an older one.

    Years that are partly labelled on both sides are one feed going on, and the thin end is better off with the rest.
    """
    for position in range(len(years) - 1, 0, -1):
        earlier, target = years[position - 1], reduce(_Span.joined, years[position:])
        if target.articles >= min_articles:
            break
        is_break = (
            earlier.articles >= min_articles
            or earlier.labelled >= DROWNING_RATIO * target.labelled
            or earlier.last + 1 < target.first
        )
        if (
            is_break
            and target.labelled >= FEWEST_TARGET_LABELS
            and (earlier.is_well_labelled or target.is_well_labelled)
        ):
            return target.first
    return None


def _share_a_model(earlier: _Span, later: _Span, newest: int, min_articles: int) -> bool:
    """Whether two neighbours should be one period even when there is room for both."""
    if earlier.is_well_labelled and later.is_well_labelled:
        return later.last != newest or later.articles < min_articles
    thinner = min(earlier.articles, later.articles)
    if earlier.is_well_labelled != later.is_well_labelled:
        # Unlabelled years are what a model adapts to, so they stand apart unless there is almost nothing to them.
        return thinner < min_articles / 10 and (earlier.is_well_labelled or earlier.articles == thinner)
    return thinner < min_articles
