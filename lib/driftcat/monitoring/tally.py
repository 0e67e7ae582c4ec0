"""Sums over articles, by subject and month. They add up, so a night counts only the articles that it changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

# The subject under which every article is counted.
ALL = 0
# Confidences are summed as whole numbers, which gives one result in any order.
CONFIDENCE_UNIT = 1_000_000
# A month keeps the counts of only its largest categories, since every run stores them.
MOST_CATEGORIES, MOST_OF_A_SUBJECT = 200, 20


@dataclass
class Counts:
    """`totals` has `labelled` and `unlabelled` articles, and sums over the unlabelled: `answered`, `confidence`,
    `terms` and `unknown_terms`. A subject also has `labelled_since` it was found.
    """

    totals: Counter[str] = field(default_factory=Counter)
    # Labels and predictions or, for a subject, each prediction's likeliest category.
    categories: Counter[str] = field(default_factory=Counter)

    @property
    def articles(self) -> int:
        return self.totals["labelled"] + self.totals["unlabelled"]

    def largest_categories(self, most: int) -> dict[str, int]:
        return dict(sorted((+self.categories).items(), key=lambda item: (-item[1], item[0]))[:most])

    @classmethod
    def sum_of(cls, parts: Iterable[Self]) -> Self:
        total = cls()
        for part in parts:
            total.totals.update(part.totals)
            total.categories.update(part.categories)
        return total


class Tally:
    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        self._counts: dict[int, dict[str, Counts]] = defaultdict(lambda: defaultdict(Counts))
        for subject, months in (saved or {}).items():
            for month, counts in months.items():
                self._counts[int(subject)][month] = Counts(Counter(counts["totals"]), Counter(counts["categories"]))

    def add(self, rows: Iterable[dict[str, Any]]) -> None:
        """Rows as `Counting.rows` makes them."""
        for row in rows:
            counts = self._counts[row["subject"]][row["month"]]
            (counts.categories if row["is_category"] else counts.totals)[row["name"]] += row["amount"]

    def months(self, subject: int = ALL) -> dict[str, Counts]:
        """Those that have articles, in order."""
        return {month: counts for month, counts in sorted(self._counts[subject].items()) if counts.articles > 0}

    def to_json(self) -> dict[str, Any]:
        return {
            str(subject): {
                month: {
                    "totals": dict(sorted((+counts.totals).items())),
                    "categories": counts.largest_categories(MOST_CATEGORIES if subject == ALL else MOST_OF_A_SUBJECT),
                }
                for month, counts in months.items()
            }
            for subject in sorted(self._counts)
            if (months := self.months(subject))
        }
