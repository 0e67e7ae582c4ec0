"""Counting a store's articles and labels, in one query."""

from pyspark.sql import functions as F

from driftcat.methods.archive_counts import ArchiveCounts, ArticleGroup, LabelGroup
from driftcat.store.categories import category_map
from driftcat.store.snapshot import Snapshot


def count_archive(snapshot: Snapshot) -> ArchiveCounts:
    settings = snapshot.settings
    sampled_terms = F.least("length", F.lit(settings.limits.terms_per_article))
    articles = snapshot.table("articles").select("year", "run", sampled_terms.alias("terms"))
    labels = snapshot.table("labels").select("year", "run", "category", F.isnotnull("picked_by").alias("asked_for"))
    both = articles.unionByName(labels, allowMissingColumns=True)
    rows = (
        both.groupBy("year", "run", "category", "asked_for")
        .agg(F.count("*").alias("size"), F.sum("terms").alias("terms"))
        .toArrow()
        .to_pylist()
    )
    mapping = category_map({row["category"] for row in rows} - {None}, settings.categories)
    return ArchiveCounts(
        [ArticleGroup(row["year"], row["run"], row["size"], row["terms"]) for row in rows if row["terms"] is not None],
        [
            LabelGroup(
                row["year"], row["run"], row["size"], row["category"], mapping.get(row["category"]), row["asked_for"]
            )
            for row in rows
            if row["terms"] is None
        ],
    )
