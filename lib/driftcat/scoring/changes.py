"""What a search index must be told."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.store.categories import people_labels
from driftcat.store.snapshot import Snapshot


def published_categories(snapshot: Snapshot) -> DataFrame:
    """Every article's category, and whether a person or a model gave it."""
    labels = people_labels(snapshot).select("id", "category", F.lit("person").alias("origin"))
    return labels.union(snapshot.table("predictions").select("id", "category", F.lit("model").alias("origin")))


def changes(before: Snapshot, after: Snapshot) -> DataFrame:
    """Articles whose category differs, new ones included, and articles that are gone."""
    old = published_categories(before).selectExpr("id", "category AS old_category", "true AS existed")
    joined = published_categories(after).join(old, "id", "full").withColumn("removed", F.col("origin").isNull())
    differs = F.col("removed") | ~F.col("category").eqNullSafe(F.col("old_category"))
    return joined.where(differs).select("id", "category", "origin", "removed", F.isnull("existed").alias("is_new"))


def count_changed(before: Snapshot, after: Snapshot) -> int:
    """How many articles that had been published now have another category."""
    return changes(before, after).where(~F.col("is_new") & ~F.col("removed")).count()
