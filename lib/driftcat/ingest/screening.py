"""Summing up a run's records for sources.py to judge, and turning some into rejects."""

from collections.abc import Iterable

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.errors import InputError
from driftcat.ingest.sources import (
    ABOUT_LISTS,
    RecordGroup,
    Source,
    sources_of,
)
from driftcat.readers.categories import MAX_CATEGORIES, too_many_categories
from driftcat.readers.records import Kind
from driftcat.runtime.releases import to_arrow
from driftcat.store.categories import translated_list

# More groups than this are collected only once the categories among them have been counted.
UNCOUNTED_GROUPS = 100_000
RAW_CHARACTERS = 2_000


def is_kind(*kinds: Kind) -> Column:
    return F.col("kind").isin(*map(str, kinds))


def from_sources(sources: Iterable[str]) -> Column:
    return F.col("source").isin(list(sources))


def with_hashes(records: DataFrame) -> DataFrame:
    """`content` changes with an article's text or date, and `revision` with anything that a record says."""
    hashed = records.withColumn("content", F.xxhash64("date", "title", "text"))
    # A list of one hashes as its item does, which is what store format 1 hashed.
    revision = F.xxhash64("id", "content", "categories", "updated_at")
    return hashed.withColumns({"revision": revision, "row": F.xxhash64("source", "position")})


def rejected_where(records: DataFrame, condition: Column, reason: Column) -> DataFrame:
    """Turn the records that meet a condition into rejects."""
    raw = F.to_json(F.struct("id", "date", F.col("categories").alias("category"), "title", "text")).substr(
        1, RAW_CHARACTERS
    )
    becomes = {"kind": F.lit(str(Kind.REJECT)), "reason": reason, "raw": raw}
    return records.withColumns({name: F.when(condition, new).otherwise(F.col(name)) for name, new in becomes.items()})


def unwanted_where(records: DataFrame, condition: Column, reason: Column) -> DataFrame:
    """Reject good records in a way that casts no doubt on the rest of their file."""
    marked = records.withColumn("is_unwanted", is_kind(Kind.ARTICLE, Kind.LABEL) & condition)
    marked = marked.withColumn("is_well_formed", F.col("is_unwanted") | F.col("is_well_formed"))
    return rejected_where(marked, F.col("is_unwanted"), reason).drop("is_unwanted")


def first_among(labels: Iterable[str]) -> Column:
    """The first of a record's categories that is one of these, or null."""
    return F.get(F.array_except("categories", translated_list("categories", dict.fromkeys(labels))), 0)


def screen(records: DataFrame) -> dict[str, Source]:
    warning = F.when(is_kind(Kind.WARNING), F.col("reason")).alias("warning")
    labels = records.select("*", F.posexplode_outer("categories").alias("place", "label"))
    is_first, first = F.coalesce("place", F.lit(0)) == 0, F.min(F.struct("position", "reason"))
    groups = labels.groupBy("source", "kind", "year", "label", warning).agg(
        F.count("*").alias("size"),
        first["position"].alias("position"),
        first["reason"].alias("reason"),
        F.count_if(is_first).alias("records"),
        F.count_if(is_first & (F.size("categories") > 1)).alias("lists"),
        F.count_if(is_first & F.col("id_is_derived")).alias("derived_ids"),
        F.count_if(is_first & F.isnotnull("other_id")).alias("other_ids"),
        F.count_if(is_first & F.col("is_well_formed")).alias("well_formed"),
        F.count_if(is_first & F.col("reason").isin(*ABOUT_LISTS)).alias("rejected_lists"),
        F.sum("null_words").alias("null_words"),
    )
    rows = to_arrow(groups.limit(UNCOUNTED_GROUPS + 1))
    if len(rows) > UNCOUNTED_GROUPS:
        if (count := labels.select(F.lower("label")).dropna().distinct().count()) > MAX_CATEGORIES:
            raise InputError(f"The input has {too_many_categories(count)}")
        rows = to_arrow(groups)
    return sources_of(map(RecordGroup._make, zip(*rows.to_pydict().values(), strict=True)))


def rejects(records: DataFrame, set_aside: Iterable[str]) -> DataFrame:
    """Bad records, each refusal, and the good records that went with a file that was set aside."""
    swept_along = from_sources(set_aside) & is_kind(Kind.ARTICLE, Kind.LABEL)
    marked = rejected_where(records, swept_along, F.lit("Its file was set aside."))
    return marked.where(is_kind(Kind.REJECT, Kind.REFUSAL))
