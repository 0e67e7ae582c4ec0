"""What each run records of the archive: what `status` shows, and what the next run needs without a query."""

from typing import TypedDict


class YearSummary(TypedDict):
    articles: int
    labels: int


class ArchiveSummary(TypedDict):
    """A plain dictionary, since it is stored as JSON and users index it."""

    articles: int
    labels: int
    # Under the category map.
    categories: list[str]
    # As they are stored.
    label_names: list[str]
    years: dict[str, YearSummary]


def empty_archive() -> ArchiveSummary:
    return ArchiveSummary(articles=0, labels=0, categories=[], label_names=[], years={})
