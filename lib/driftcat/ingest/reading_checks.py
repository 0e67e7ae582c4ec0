"""Doubts about a file that only the store can settle."""

from collections.abc import Iterable, Mapping

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.ingest.screening import first_among, is_kind, unwanted_where
from driftcat.ingest.sources import Source, written_labels
from driftcat.readers.categories import SEEMS_SEVERAL, NamesInUse, category_key
from driftcat.readers.records import Kind
from driftcat.runtime.releases import to_arrow
from driftcat.settings import Settings
from driftcat.store.stored_ids import for_ids
from driftcat.store.writing.transaction import Transaction


def refuse_mistaken_ids(working: Transaction, records: DataFrame) -> DataFrame:
    """Refuse a file with two id columns, if the first names a stored article that the record is not about."""
    doubtful = records.where(F.col("other_id").isNotNull() & is_kind(Kind.ARTICLE, Kind.LABEL))
    stored = working.table("articles").select("id", "date", "text")
    first = for_ids(stored, doubtful).toDF("id", "first_date", "first_text")
    second = for_ids(stored.drop("date"), doubtful.select(F.col("other_id").alias("id"))).toDF("other_id", "other_text")
    is_unrelated = (F.col("text") != F.col("first_text")) & (
        (F.col("text") == F.col("other_text")) | (F.col("date") != F.col("first_date"))
    )
    may_label_either = is_kind(Kind.LABEL) & F.col("other_text").isNotNull()
    mistaken = doubtful.join(first, "id").join(second, "other_id", "left").where(is_unrelated | may_label_either)
    rows = to_arrow(mistaken.groupBy("source").agg(F.min("row").alias("row")))["row"].to_pylist()
    if not rows:
        return records
    return records.withColumn("kind", F.when(F.col("row").isin(rows), str(Kind.REFUSAL)).otherwise(F.col("kind")))


def joined_labels(sources: Mapping[str, Source], known: Iterable[str], settings: Settings) -> list[str]:
    """The new labels that are made of the store's categories, such as "sports, economy"."""
    in_use = NamesInUse(known)
    written = written_labels(sources.values()).keys() - set(settings.read.real_values)
    new = (name for name in written if settings.read.split_categories and category_key(name) not in in_use.keys)
    has_lists = settings.categories.multi_label or settings.read.category_separator
    return list(filter(in_use.joins if has_lists else in_use.may_join, new))


def reject_joined_labels(records: DataFrame, labels: list[str]) -> DataFrame:
    return unwanted_where(records, first_among(labels).isNotNull(), F.lit(SEEMS_SEVERAL))
