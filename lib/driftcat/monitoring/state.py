"""What monitoring keeps between runs. A local store needs no JVM for this.

Counts are in the run's row, so that an ordinary night writes no further table. A row is kept for ever, so whatever
holds articles' terms is in the table `monitoring`, which `remove` writes anew.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from driftcat.methods.archive_summary import ArchiveSummary
from driftcat.methods.periods import stray_years
from driftcat.monitoring.months import recent_months
from driftcat.monitoring.new_subjects import NewSubject, lowered_estimate, new_subjects
from driftcat.monitoring.subjects import Subjects
from driftcat.monitoring.tally import Counts, Tally
from driftcat.store.runs import ModelRecord
from driftcat.store.snapshot import Snapshot

# The newest two years are recent, and earlier ones too until they hold this many articles.
RECENT_ARTICLES = 3_000
# A search is due after this many runs that brought articles, or once they have added this share to the last year's.
SEARCH_EVERY, SEARCH_GROWTH = 7, 0.25
FEWEST_TO_SEARCH = 50


@dataclass
class State:
    # The years that the tally covers.
    years: list[int] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    last_number: int = 0
    # Unlabelled recent articles that came since the last search, and the runs that brought them.
    unsearched_articles: int = 0
    unsearched_runs: int = 0

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**{**saved, "tally": Tally(saved.get("tally"))})

    def to_json(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)} | {"tally": self.tally.to_json()}

    def add_night(self, rows: list[dict[str, Any]]) -> bool:
        """Returns whether a search is due, as it also is when a figure has just jumped."""
        unlabelled, jumps = self._unlabelled(), self._jumps()
        self.tally.add(rows)
        if (added := self._unlabelled() - unlabelled) > 0:
            self.unsearched_articles += added
            self.unsearched_runs += 1
        last_year = sum(month.articles for month in recent_months(self.tally))
        return self.unsearched_articles >= FEWEST_TO_SEARCH and (
            self.unsearched_runs >= SEARCH_EVERY
            or self.unsearched_articles >= SEARCH_GROWTH * last_year
            or not self._jumps() <= jumps
        )

    def _unlabelled(self) -> int:
        return Counts.sum_of(self.tally.months().values()).totals["unlabelled"]

    def _jumps(self) -> set[tuple[str, str, str | None]]:
        return {
            (month.month, jump.measure, jump.category) for month in recent_months(self.tally) for jump in month.jumps
        }


def recent_years(archive: ArchiveSummary) -> list[int]:
    """A mistyped date does not move them. The year after the newest is among them, so its first articles count."""
    articles = {int(year): sizes["articles"] for year, sizes in archive["years"].items()}
    labels = {int(year): sizes["labels"] for year, sizes in archive["years"].items()}
    if not articles:
        return []
    usual = sorted(articles.keys() - stray_years(articles, labels), reverse=True)
    first, size = usual[0] - 1, 0
    for year in usual:
        if size < RECENT_ARTICLES:
            first, size = min(first, year), size + articles[year]
    return list(range(first, usual[0] + 2))


def stored_part(snapshot: Snapshot, part: str) -> bytes | None:
    rows = snapshot.rows("monitoring", "part", [part])
    return max(rows, key=lambda row: row["run"])["bytes"] if rows else None


def stored_subjects(snapshot: Snapshot) -> Subjects | None:
    """Those that people have labelled are among them."""
    # Every subject has counts, so most stores need not open the table.
    packed = len(snapshot.run.monitoring.get("tally", ())) > 1 and stored_part(snapshot, "subjects")
    return Subjects.from_bytes(packed) if packed else None


def stored_new_subjects(snapshot: Snapshot) -> list[NewSubject]:
    subjects = stored_subjects(snapshot)
    return new_subjects(subjects.found, State.from_json(snapshot.run.monitoring).tally) if subjects else []


def estimated_accuracy(
    model: ModelRecord, years: list[int], archive: ArchiveSummary, subjects: list[NewSubject]
) -> dict[str, float] | None:
    """`low`, `estimate` and `high` for the predictions of the years that the model scores."""
    sizes = [archive["years"][str(year)] for year in years]
    predictions, own = sum(size["articles"] - size["labels"] for size in sizes), model.choices.get("estimated_accuracy")
    return lowered_estimate(own, subjects, years, predictions) if own and predictions else None
