"""What a search index must be told."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.store.categories import people_labels
from driftcat.store.snapshot import Snapshot


def published_categories(snapshot: Snapshot) -> DataFrame:
    """Every article's category, whether a person or a model gave it, and a model's confidence."""
    labels = people_labels(snapshot).selectExpr("id", "category", "'person' AS origin")
    predictions = snapshot.table("predictions").selectExpr("id", "category", "'model' AS origin", "confidence")
    return labels.unionByName(predictions, allowMissingColumns=True)


def changes(before: Snapshot, after: Snapshot) -> DataFrame:
    """Articles that are new, gone, or in another category."""
    old = published_categories(before).selectExpr("id", "category AS old_category", "true AS existed")
    joined = published_categories(after).join(old, "id", "full")
    flagged = joined.withColumns({"removed": F.isnull("origin"), "is_new": F.isnull("existed")})
    differs = F.col("removed") | F.col("is_new") | ~F.col("category").eqNullSafe(F.col("old_category"))
    return flagged.where(differs).select("id", "category", "origin", "removed", "confidence", "is_new")


def count_changed(before: Snapshot, after: Snapshot) -> int:
    """How many articles that had been published now have another category."""
    return changes(before, after).where(~F.col("is_new") & ~F.col("removed")).count()
