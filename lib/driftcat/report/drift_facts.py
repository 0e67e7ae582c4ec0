"""What the drift report is made from: aggregates and a capped sample, none of which grows with the archive."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from driftcat.features.counts import TermCounts
from driftcat.model.period import Period, years_by_period
from driftcat.model.taxonomy import Taxonomy
from driftcat.monitoring.branches import branches
from driftcat.monitoring.months import Month
from driftcat.monitoring.new_subjects import NewSubject
from driftcat.quality.held_out import HeldOut
from driftcat.report.moves import Filed
from driftcat.store.runs import Run

# Confidence is counted in this many equal steps.
STEPS = 20
# Only the largest categories get a profile with their terms.
MOST_PROFILES = 60


@dataclass(frozen=True)
class DriftFacts:
    # The last few, oldest first.
    runs: list[Run]
    # Their categories are positions in the last run's list. None if articles have several.
    counts: TermCounts | None
    filed: Filed
    # year, category, articles. An article counts under each of its categories, and under their ancestors.
    labels: pd.DataFrame
    predicted: pd.DataFrame
    pseudo_labels: pd.DataFrame
    # year, is_published, step (null for no answer), articles, confidence (the sum)
    predictions: pd.DataFrame
    held_out: dict[Period, HeldOut]
    # category, year (null for a lasting term), term; the best first
    terms: pd.DataFrame
    # run, source, records, reason (of the first)
    rejects: pd.DataFrame
    subjects: list[NewSubject] = field(default_factory=list)
    months: list[Month] = field(default_factory=list)
    taxonomy: Taxonomy = field(default_factory=Taxonomy)

    @property
    def run(self) -> Run:
        return self.runs[-1]

    @property
    def categories(self) -> list[str]:
        return self.run.archive["categories"]

    @property
    def multi_label(self) -> bool:
        return bool(self.run.settings["categories"].get("multi_label"))

    @cached_property
    def branches(self) -> list[str]:
        return branches(self.taxonomy, self.categories)

    @cached_property
    def articles(self) -> pd.Series:
        """By year, in order."""
        return pd.Series(
            {int(year): sizes["articles"] for year, sizes in self.run.archive["years"].items()}
        ).sort_index()

    @cached_property
    def periods(self) -> dict[Period, list[int]]:
        """Each model's period, with the years that it scores."""
        owned = years_by_period([model.period for model in self.run.models], self.articles.index.tolist())
        return {period: years for period, years in sorted(owned.items()) if years}


def largest_categories(categories: list[str], *tables: pd.DataFrame) -> list[str]:
    """Those that get a profile, the largest first."""
    sizes = pd.concat(tables).groupby("category").articles.sum().to_dict()
    return sorted(categories, key=lambda category: -sizes.get(category, 0))[:MOST_PROFILES]
