"""Each category's share of the archive and its terms, year by year."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from driftcat.model.period import Period
from driftcat.monitoring.content_words import is_content_word
from driftcat.report.drift_facts import DriftFacts, largest_categories

MOST_BARS = 30
TERMS = 12
# With fewer articles, a bar would show chance and dwarf the others.
ARTICLES_PER_CATEGORY = 3
EARLIER_YEARS_IN_BRIEF = 2


class Bar(NamedTuple):
    """Shares of all the articles of some years."""

    years: Period
    labelled: float
    predicted: float


class Year(NamedTuple):
    year: int
    labelled: int
    predicted: int
    share: float
    terms: list[str]
    # Its terms rest more on the model's guesses than on people's labels.
    is_estimate: bool


@dataclass(frozen=True)
class Profile:
    category: str
    lasting_terms: list[str]
    years: list[Year]
    bars: list[Bar]

    @property
    def articles(self) -> int:
        return sum(year.labelled + year.predicted for year in self.years)

    @property
    def peak(self) -> float:
        return max(bar.labelled + bar.predicted for bar in self.bars) or 1

    @property
    def years_in_brief(self) -> list[Year]:
        """The newest year that has terms, and the fullest one from each earlier part of the category's history."""
        years = [year for year in self.years if year.terms]
        size = max(1, math.ceil((len(years) - 1) / EARLIER_YEARS_IN_BRIEF))
        parts = (years[:-1][start : start + size] for start in range(0, len(years) - 1, size))
        return [max(part, key=lambda year: year.labelled + year.predicted) for part in parts] + years[-1:]


def profiles(facts: DriftFacts) -> list[Profile]:
    """Of the largest categories, the largest first."""
    categories = largest_categories(facts.categories, facts.labels, facts.predicted)
    labelled, predicted, guessed = (
        _by_cell(table[table.category.isin(categories)])
        for table in (facts.labels, facts.predicted, facts.pseudo_labels)
    )
    articles, terms = Counter(facts.articles.to_dict()), defaultdict(list)
    for category, year, term in facts.terms[["category", "year", "term"]].itertuples(index=False):
        if is_content_word(term):
            terms[category, None if pd.isna(year) else int(year)].append(term)

    def year_of(cell: tuple[str, int]) -> Year:
        share = (labelled[cell] + predicted[cell]) / articles[cell[1]]
        return Year(cell[1], labelled[cell], predicted[cell], share, terms[cell], guessed[cell] > labelled[cell])

    def bar(category: str, span: Period) -> Bar:
        years = range(span.first, span.last + 1)
        total = sum(articles[year] for year in years)
        return Bar(span, *(sum(sizes[category, year] for year in years) / total for sizes in (labelled, predicted)))

    spans = _spans(articles, ARTICLES_PER_CATEGORY * len(categories))
    return [
        Profile(
            category,
            terms[category, None][:TERMS],
            [year for year in (year_of((category, year)) for year in articles) if year.share],
            [bar(category, span) for span in spans],
        )
        for category in categories
    ]


def _spans(articles: Counter[int], fewest: int) -> list[Period]:
    """The years of each bar, counted back from the newest. A bar starts and ends on years that have articles."""
    first, last = min(articles), max(articles)
    width, spans, size = math.ceil((last - first + 1) / MOST_BARS), [], 0
    for year in range(last, first - 1, -1):
        size += articles[year]
        if year == first or (size >= fewest and last - year + 1 >= width):
            filled = [inside for inside in range(year, last + 1) if articles[inside]]
            spans.append(Period(filled[0], filled[-1]))
            last, size = year - 1, 0
    return spans[::-1]


def _by_cell(table: pd.DataFrame) -> Counter[tuple[str, int]]:
    return Counter(table.groupby(["category", "year"]).articles.sum().to_dict())
