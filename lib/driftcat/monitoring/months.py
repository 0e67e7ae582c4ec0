"""Each recent month's figures, and where they jumped from those of the months before."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import pvariance
from typing import NamedTuple

from driftcat.monitoring.tally import CONFIDENCE_UNIT, MOST_CATEGORIES, Counts, Tally

MONTHS_SHOWN = 12
# Jumps in these are still news. The newest month may have only begun.
LATEST_MONTHS = 2
# A month is compared with at most this many of the year before it, and at least the second number.
BASELINE_MONTHS, FEWEST_BASELINE_MONTHS = 6, 2
FEWEST_ARTICLES = 50
STANDARD_ERRORS = 4
# The least change that is worth a flag, as a difference and as a factor.
LEAST_CHANGES = {"share": (0.05, 1.5), "mean_confidence": (0.05, 1.0), "unknown_term_share": (0.02, 1.5)}


@dataclass(frozen=True)
class Jump:
    # A key of LEAST_CHANGES. Only a share has a category.
    measure: str
    category: str | None
    usual: float
    value: float

    def describe(self, category_name: str | None = None) -> str:
        went = "rose" if self.value > self.usual else "fell"
        if self.measure == "mean_confidence":
            return f"mean confidence {went} from {self.usual:.2f} to {self.value:.2f}"
        what = category_name or self.category or "unknown terms"
        return f"the share of {what} {went} from {self.usual:.0%} to {self.value:.0%}"


@dataclass(frozen=True)
class Month:
    month: str
    articles: int
    labels: int
    # Of all its articles, by label or else by prediction. The largest is first.
    shares: dict[str, float]
    # Of its unlabelled articles.
    mean_confidence: float | None
    unknown_term_share: float | None
    jumps: list[Jump]


class _Reading(NamedTuple):
    value: float
    articles: int


def recent_months(tally: Tally) -> list[Month]:
    """The oldest first."""
    months = tally.months()

    def baseline(month: str) -> list[Counts]:
        a_year_before = f"{int(month[:4]) - 1:04}{month[4:]}"
        return [counts for other, counts in months.items() if a_year_before <= other < month][-BASELINE_MONTHS:]

    return [_month(month, months[month], baseline(month)) for month in _without_strays(months)[-MONTHS_SHOWN:]]


def _without_strays(months: dict[str, Counts]) -> list[str]:
    """Mistyped dates leave a few articles in the future. So thin months count only up to the first gap among them."""
    if not (names := list(months)):
        return []
    enough = min(FEWEST_ARTICLES, max(counts.articles for counts in months.values()) / 4)
    last = max(at for at, name in enumerate(names) if months[name].articles >= enough)
    # An article that is dated only to the year has a "month" such as 2025.
    numbers = [12 * int(name[:4]) + int(name[5:] or 1) for name in names]
    return [name for at, name in enumerate(names) if numbers[at] - numbers[last] <= at - last]


def _month(name: str, counts: Counts, earlier: Sequence[Counts]) -> Month:
    def rounded(reading: _Reading) -> float | None:
        return round(reading.value, 4) if reading.articles else None

    largest = counts.largest_categories(MOST_CATEGORIES)
    return Month(
        month=name,
        articles=counts.articles,
        labels=counts.totals["labelled"],
        shares={category: round(size / counts.articles, 4) for category, size in largest.items()},
        mean_confidence=rounded(_read(counts, "mean_confidence")),
        unknown_term_share=rounded(_read(counts, "unknown_term_share")),
        jumps=sorted(
            _jumps(counts, earlier), key=lambda jump: (jump.measure == "share", -abs(jump.value - jump.usual))
        ),
    )


def _read(counts: Counts, measure: str, category: str | None = None) -> _Reading:
    totals = counts.totals
    if category is not None:
        part, whole, articles = counts.categories[category], counts.articles, counts.articles
    elif measure == "mean_confidence":
        part, whole, articles = totals["confidence"], totals["answered"] * CONFIDENCE_UNIT, totals["answered"]
    else:
        part, whole, articles = totals["unknown_terms"], totals["terms"], totals["unlabelled"]
    return _Reading(part / whole, articles) if whole > 0 else _Reading(0, 0)


def _jumps(counts: Counts, earlier: Sequence[Counts]) -> Iterator[Jump]:
    least_share = LEAST_CHANGES["share"][0]
    large = {
        category
        for month in (counts, *earlier)
        for category, size in month.categories.items()
        if size >= least_share * month.articles
    }
    watched = [("mean_confidence", None), ("unknown_term_share", None), *(("share", name) for name in sorted(large))]
    for measure, category in watched:
        now, *before = (_read(month, measure, category) for month in (counts, *earlier))
        before = [reading for reading in before if reading.articles >= FEWEST_ARTICLES]
        if now.articles < FEWEST_ARTICLES or len(before) < FEWEST_BASELINE_MONTHS:
            continue
        articles = sum(reading.articles for reading in before)
        usual = sum(reading.value * reading.articles for reading in before) / articles
        low, high = sorted((usual, now.value))
        difference, factor = LEAST_CHANGES[measure]
        pooled = (usual * articles + now.value * now.articles) / (articles + now.articles)
        # A share's variance bounds that of any figure from 0 to 1. Confidences and terms vary far less than that.
        chance = pooled * (1 - pooled) * (1 / now.articles + 1 / articles) / (1 if category else 4)
        # News varies from month to month by more than chance.
        error = math.sqrt(max(chance, pvariance([reading.value for reading in before])))
        if high - low >= max(difference, STANDARD_ERRORS * error) and high >= factor * low:
            yield Jump(measure, category, round(usual, 4), round(now.value, 4))
