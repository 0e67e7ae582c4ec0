"""Counting a store's articles and labels, in one query."""

from collections.abc import Collection

from pyspark.sql import Column
from pyspark.sql import functions as F

from driftcat.methods.archive_counts import ArchiveCounts, ArticleGroup, Batch, LabelGroup
from driftcat.store.categories import category_map
from driftcat.store.snapshot import Snapshot
from driftcat.training.held_back import held_back_reasons


def in_batches(batches: Collection[Batch]) -> Column:
    """For rows of `labels`."""
    return F.concat_ws(" ", "run", "source").isin([f"{run} {source}" for run, source in batches])


def count_archive(snapshot: Snapshot) -> ArchiveCounts:
    settings = snapshot.settings
    sampled_terms = F.least("length", F.lit(settings.limits.terms_per_article))
    articles = snapshot.table("articles").select("year", "run", sampled_terms.alias("terms"))
    asked_for = F.isnotnull("picked_by").alias("asked_for")
    held_back = F.when(in_batches(held_back_reasons(snapshot.run)), F.col("source")).alias("held_back")
    labels = snapshot.table("labels").select("year", "run", "category", asked_for, held_back)
    both = articles.unionByName(labels, allowMissingColumns=True)
    rows = (
        both.groupBy("year", "run", "category", "asked_for", "held_back")
        .agg(F.count("*").alias("size"), F.sum("terms").alias("terms"))
        .toArrow()
        .to_pylist()
    )
    mapping = category_map({row["category"] for row in rows} - {None}, settings.categories)
    return ArchiveCounts(
        [ArticleGroup(row["year"], row["run"], row["size"], row["terms"]) for row in rows if row["terms"] is not None],
        [
            LabelGroup(
                row["year"],
                row["run"],
                row["size"],
                row["category"],
                mapping.get(row["category"]),
                row["asked_for"],
                row["held_back"],
            )
            for row in rows
            if row["terms"] is None
        ],
    )
