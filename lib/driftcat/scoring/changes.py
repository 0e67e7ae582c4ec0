"""What a search index must be told."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.store.categories import people_labels, with_ancestors
from driftcat.store.snapshot import Snapshot
from driftcat.store.stored_ids import StoredIds
from driftcat.store.taxonomy import stored_taxonomy


def published_categories(snapshot: Snapshot) -> DataFrame:
    """Every article's categories, whether a person or a model gave them, and a model's confidence."""
    labels = with_ancestors(people_labels(snapshot), stored_taxonomy(snapshot), snapshot.run.archive["categories"])
    labels = labels.selectExpr("id", "category", "categories", "'person' AS origin")
    predictions = snapshot.table("predictions").selectExpr(
        "id", "category", "categories", "'model' AS origin", "confidence", "confidences"
    )
    return labels.unionByName(predictions, allowMissingColumns=True)


def changes(before: Snapshot, after: Snapshot) -> DataFrame:
    """Articles that are new, gone, or in other categories."""
    joined = published_categories(after).join(_as_set(before, "old"), "id", "full")
    differs = ~F.array_sort("categories").eqNullSafe(F.col("old"))
    removed = F.isnull("origin").alias("removed")
    return joined.where(differs).select("id", "category", "origin", removed, "confidence", "categories", "confidences")


def count_changed(before: Snapshot, after: Snapshot, among: StoredIds | None = None) -> int:
    """How many articles that had been published now have other categories. `among` has the ids that may have."""
    old, new = _as_set(before, "old"), _as_set(after, "new")
    if among is not None:
        old, new = map(among.rows_of, (old, new))
    return old.join(new, "id").where(F.col("old") != F.col("new")).count()


def _as_set(snapshot: Snapshot, name: str) -> DataFrame:
    return published_categories(snapshot).select("id", F.array_sort("categories").alias(name))
