"""Judging each source by its records: taken in, or set aside whole. No Spark."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from driftcat.errors import named
from driftcat.readers.categories import SEEMS_SEVERAL, SEVERAL_CATEGORIES
from driftcat.readers.records import CLEAR_LABEL, Kind

# The kind of a record that is passed over, since a rollback undid it.
UNDONE = "undone"
ABOUT_LISTS = (SEEMS_SEVERAL, SEVERAL_CATEGORIES)


@dataclass
class Source:
    """What one file held."""

    kinds: Counter[str] = field(default_factory=Counter)
    # A record counts once for each of its categories.
    labels: Counter[str] = field(default_factory=Counter)
    # The records with more than one category.
    lists: int = 0
    years: set[int] = field(default_factory=set)
    reasons: dict[str, str] = field(default_factory=dict)
    derived_ids: int = 0
    other_ids: int = 0
    # Rejects that were read rightly, such as an article with two categories.
    well_formed_rejects: int = 0
    rejected_lists: int = 0
    # Each with the number of null words that it is about.
    warnings: Counter[str] = field(default_factory=Counter)
    # A reason to set it aside that its own records do not show.
    objection: str | None = None

    @property
    def records(self) -> int:
        return self.kinds.total() - self.kinds[Kind.REFUSAL]

    @property
    def rejects(self) -> int:
        return self.records if self.problem else self.kinds[Kind.REJECT]

    @property
    def passed_over(self) -> int:
        return 0 if self.problem else self.kinds[UNDONE]

    @property
    def problem(self) -> str | None:
        """Why the source must be set aside, if it must."""
        if self.kinds[Kind.REFUSAL]:
            return self.reasons[Kind.REFUSAL]
        bad = self.kinds[Kind.REJECT]
        if 2 * (bad - self.well_formed_rejects) > self.records or 0 < bad == self.records:
            return f"{bad:,} of its {self.records:,} records are bad; one of them: {self.reasons[Kind.REJECT]}"
        return self.objection


class RecordGroup(NamedTuple):
    """Records that are alike in the first five fields. One with several categories is in a group for each."""

    source: str
    kind: str
    year: int | None
    label: str | None
    warning: str | None
    size: int
    # Of the group's first record.
    position: int
    reason: str
    # These count a record only in the group of its first category.
    records: int
    lists: int
    derived_ids: int
    other_ids: int
    well_formed: int
    rejected_lists: int
    null_words: int


def sources_of(groups: Iterable[RecordGroup]) -> dict[str, Source]:
    sources: dict[str, Source] = defaultdict(Source)
    for group in sorted(groups, key=lambda group: group.position or 0):
        source = sources[group.source]
        if group.warning:
            source.warnings[group.warning] += group.null_words
            continue
        source.kinds[group.kind] += group.records
        source.other_ids += group.other_ids
        source.well_formed_rejects += group.well_formed
        source.rejected_lists += group.rejected_lists
        source.reasons.setdefault(group.kind, group.reason)
        if group.kind == Kind.ARTICLE and group.year is not None:
            source.years.add(group.year)
            source.derived_ids += group.derived_ids
        if group.kind in (Kind.ARTICLE, Kind.LABEL) and group.label and group.label != CLEAR_LABEL:
            source.labels[group.label] += group.size
            source.lists += group.lists
    return dict(sources)


def screen_table(records: pa.Table) -> dict[str, Source]:
    """For a few records on the driver."""
    return sources_of(_one_by_one(records.drop_columns(["title", "text", "raw"])))


def _one_by_one(records: pa.Table) -> Iterator[RecordGroup]:
    for record in records.to_pylist():
        labels, warning = record["categories"] or [None], record["reason"] if record["kind"] == Kind.WARNING else None
        counts = (1, len(labels) > 1, record["id_is_derived"], bool(record["other_id"]), record["is_well_formed"])
        for place, label in enumerate(labels):
            alike = (record["source"], record["kind"], record["year"], label, warning)
            own = [
                int(count or 0) * (place == 0)
                for count in (*counts, record["reason"] in ABOUT_LISTS, record["null_words"])
            ]
            yield RecordGroup._make((*alike, 1, record["position"], record["reason"], *own))


def written_labels(sources: Iterable[Source]) -> Counter[str]:
    """Summing counters instead would take as long as files times categories."""
    labels: Counter[str] = Counter()
    for source in sources:
        labels.update(source.labels)
    return labels


def set_aside_messages(sources: Mapping[str, Source]) -> list[str]:
    return [f"{path} was set aside: {sources[path].problem}" for path in sorted(sources) if sources[path].problem]


def warning_messages(sources: Mapping[str, Source]) -> list[str]:
    """One message for each thing that the readers said of the files that are taken in."""
    taken = {path: source.warnings for path, source in sorted(sources.items()) if not source.problem}
    messages = []
    for text in sorted({text for warnings in taken.values() for text in warnings}):
        paths = [path for path in taken if text in taken[path]]
        cells = sum(taken[path][text] for path in paths)
        messages.append(f"{named(paths)}: {text}." + f" Cells: {cells:,}." * (cells > 0))
    return messages


def record_counts(sources: Mapping[str, Source]) -> dict[str, int]:
    read, rejected, passed_over = (
        sum(getattr(source, name) for source in sources.values()) for name in ("records", "rejects", "passed_over")
    )
    return {"read": read, "kept": read - rejected - passed_over, "rejected": rejected, "passed_over": passed_over}
