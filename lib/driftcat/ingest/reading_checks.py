"""Doubts about a file that only the store can settle."""

from collections.abc import Iterable, Mapping

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.ingest.revisions import for_ids
from driftcat.ingest.screening import Source, is_kind, rejected_where
from driftcat.readers.categories import SEVERAL_CATEGORIES, category_key, joins_categories
from driftcat.readers.records import Kind
from driftcat.settings.reading import ReadSettings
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
    rows = mistaken.groupBy("source").agg(F.min("row").alias("row")).toArrow()["row"].to_pylist()
    return records.withColumn("kind", F.when(F.col("row").isin(rows), str(Kind.REFUSAL)).otherwise(F.col("kind")))


def joined_labels(sources: Mapping[str, Source], known: Iterable[str], settings: ReadSettings) -> list[str]:
    """The new labels that are made of the store's categories, such as "sports, economy"."""
    keys = set(map(category_key, known))
    written = {name for source in sources.values() for name in source.labels} - set(settings.real_values)
    new = (name for name in written if settings.split_categories and category_key(name) not in keys)
    return [name for name in new if joins_categories(name, keys)]


def reject_joined_labels(records: DataFrame, labels: list[str]) -> DataFrame:
    is_joined = is_kind(Kind.ARTICLE, Kind.LABEL) & F.col("category").isin(labels)
    marked = records.withColumn("is_well_formed", is_joined | F.col("is_well_formed"))
    return rejected_where(marked, is_joined, F.lit(SEVERAL_CATEGORIES))
