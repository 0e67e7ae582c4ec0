"""Judging each source by its records: taken in, or set aside whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.errors import InputError, named
from driftcat.readers.records import CLEAR_LABEL, Kind

MAX_CATEGORIES = 2_000
# One row is collected for each source, kind, year and label.
MAX_SUMMARY_ROWS = 5_000_000
RAW_CHARACTERS = 2_000
# The kind of a record that is passed over, since a rollback undid it.
UNDONE = "undone"


@dataclass
class Source:
    """What one file held."""

    kinds: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    years: set[int] = field(default_factory=set)
    reasons: dict[str, str] = field(default_factory=dict)
    derived_ids: int = 0
    other_ids: int = 0
    # Rejects that were read rightly, such as an article with two categories.
    well_formed_rejects: int = 0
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
        if len(self.labels) > MAX_CATEGORIES:
            return (
                f"it has {len(self.labels):,} categories, and the limit is {MAX_CATEGORIES:,}. "
                "Name the right column with read.columns.category."
            )
        return self.objection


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


def is_kind(*kinds: Kind) -> Column:
    return F.col("kind").isin(*map(str, kinds))


def from_sources(sources: Iterable[str]) -> Column:
    return F.col("source").isin(list(sources))


def with_hashes(records: DataFrame) -> DataFrame:
    """`content` changes with an article's text or date, and `revision` with anything that a record says."""
    hashed = records.withColumn("content", F.xxhash64("date", "title", "text"))
    revision = F.xxhash64("id", "content", "category", "updated_at")
    return hashed.withColumns({"revision": revision, "row": F.xxhash64("source", "position")})


def rejected_where(records: DataFrame, condition: Column, reason: Column) -> DataFrame:
    """Turn the records that meet a condition into rejects."""
    raw = F.to_json(F.struct("id", "date", "category", "title", "text")).substr(1, RAW_CHARACTERS)
    becomes = {"kind": F.lit(str(Kind.REJECT)), "reason": reason, "raw": raw}
    return records.withColumns({name: F.when(condition, new).otherwise(F.col(name)) for name, new in becomes.items()})


def screen(records: DataFrame) -> dict[str, Source]:
    warning = F.when(is_kind(Kind.WARNING), F.col("reason")).alias("warning")
    groups = records.groupBy("source", "kind", "year", "category", warning).agg(
        F.count("*").alias("count"),
        F.min(F.struct("position", "reason")).alias("first"),
        F.count_if("id_is_derived").alias("derived_ids"),
        F.count("other_id").alias("other_ids"),
        F.count_if("is_well_formed").alias("well_formed"),
        F.sum("null_words").alias("null_words"),
    )
    rows = groups.toArrow()
    if len(rows) > MAX_SUMMARY_ROWS:
        raise InputError("The input has millions of categories. Name the right column with read.columns.category.")
    sources: dict[str, Source] = defaultdict(Source)
    for row in sorted(rows.to_pylist(), key=lambda row: row["first"]["position"] or 0):
        source = sources[row["source"]]
        if row["warning"]:
            source.warnings[row["warning"]] += row["null_words"]
            continue
        source.kinds[row["kind"]] += row["count"]
        source.other_ids += row["other_ids"]
        source.well_formed_rejects += row["well_formed"]
        source.reasons.setdefault(row["kind"], row["first"]["reason"])
        if row["kind"] == Kind.ARTICLE:
            source.years.add(row["year"])
            source.derived_ids += row["derived_ids"]
        if row["kind"] in (Kind.ARTICLE, Kind.LABEL) and row["category"] not in (None, CLEAR_LABEL):
            source.labels[row["category"]] += row["count"]
    return dict(sources)


def rejects(records: DataFrame, set_aside: Iterable[str]) -> DataFrame:
    """Bad records, each refusal, and the good records that went with a file that was set aside."""
    swept_along = from_sources(set_aside) & is_kind(Kind.ARTICLE, Kind.LABEL)
    marked = rejected_where(records, swept_along, F.lit("Its file was set aside."))
    return marked.where(is_kind(Kind.REJECT, Kind.REFUSAL))
