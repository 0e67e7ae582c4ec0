"""How many articles and labels each year has, and which run last changed them."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from driftcat.methods.archive_summary import ArchiveSummary


class Batch(NamedTuple):
    """The labels that one run took from one file."""

    run: int
    source: str


class ArticleGroup(NamedTuple):
    year: int
    run: int
    size: int
    terms: int


class LabelGroup(NamedTuple):
    """An article with several categories is in a group for each."""

    year: int
    run: int
    size: int
    # As stored, and under the category map. Both are None for a label that was cleared.
    label: str | None
    category: str | None
    # Whether `label-next` asked for these labels.
    asked_for: bool = False
    # The file that they came from, if they are held back.
    held_back_source: str | None = None
    # How many of these articles have another category that comes before this one.
    further: int = 0
    # How many of the rest have one that comes after it.
    shared: int = 0

    @property
    def articles(self) -> int:
        """Summed over groups, this counts each article once."""
        return self.size - self.further


@dataclass(frozen=True)
class ArchiveCounts:
    article_groups: list[ArticleGroup]
    label_groups: list[LabelGroup]
    # Labels that are stored, but that no model may learn from yet.
    unused_groups: list[LabelGroup] = field(default_factory=list)

    def without(self, is_unused: Callable[[LabelGroup], bool]) -> Self:
        return replace(
            self,
            label_groups=[group for group in self.label_groups if not is_unused(group)],
            unused_groups=[*self.unused_groups, *filter(is_unused, self.label_groups)],
        )

    def without_categories(self, unused: Collection[str]) -> Self:
        """An article that has another category stays labelled, in a group with none."""
        rest = self.without(lambda group: group.category in unused)
        shared = (group for group in self.label_groups if group.category in unused and group.shared)
        staying = [group._replace(size=group.shared, label=None, category=None, further=0) for group in shared]
        return replace(rest, label_groups=[*rest.label_groups, *staying])

    @cached_property
    def articles(self) -> Counter[int]:
        return _totals((group.year, group.size) for group in self.article_groups)

    @cached_property
    def labels(self) -> Counter[int]:
        """Labelled articles."""
        return _totals((group.year, group.articles) for group in self.label_groups if group.category or group.shared)

    @cached_property
    def categories(self) -> tuple[str, ...]:
        return tuple(sorted({group.category for group in self.label_groups if group.category}))

    def cells(self) -> Counter[tuple[str, int]]:
        return _totals(((group.category, group.year), group.size) for group in self.label_groups if group.category)

    def category_sizes(self) -> Counter[str]:
        return _totals((group.category, group.size) for group in self.label_groups if group.category)

    def categories_in(self, years: Collection[int]) -> set[str]:
        return {group.category for group in self.label_groups if group.category and group.year in years}

    def size(self, years: Collection[int]) -> tuple[int, int]:
        """The articles and the labels that these years have."""
        return sum(self.articles[year] for year in years), sum(self.labels[year] for year in years)

    def written_since(self, run: int, years: Collection[int]) -> tuple[int, int]:
        """The articles and the labels of these years that were added or corrected after a run."""
        articles = sum(group.size for group in self.article_groups if group.run > run and group.year in years)
        labels = sum(group.articles for group in self.label_groups if group.run > run and group.year in years)
        return articles, labels

    def has_sheet_since(self, run: int, years: Collection[int]) -> bool:
        return any(group.asked_for and group.run > run and group.year in years for group in self.label_groups)

    def mean_terms(self) -> float:
        return sum(group.terms for group in self.article_groups) / self.articles.total()

    def summary(self) -> ArchiveSummary:
        return {
            "articles": self.articles.total(),
            "labels": self.labels.total(),
            "categories": list(self.categories),
            "label_names": sorted({group.label for group in self.label_groups if group.label}),
            "years": {
                str(year): {"articles": self.articles[year], "labels": self.labels[year]}
                for year in sorted(self.articles)
            },
        }


def _totals(sizes: Any) -> Counter[Any]:
    totals: Counter[Any] = Counter()
    for key, size in sizes:
        totals[key] += size
    return totals
