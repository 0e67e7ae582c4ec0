"""Counting a store's articles and labels, in one query."""

from collections.abc import Collection

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.methods.archive_counts import ArchiveCounts, ArticleGroup, Batch, LabelGroup
from driftcat.runtime.releases import to_arrow
from driftcat.store.categories import stored_map, translation
from driftcat.store.snapshot import Snapshot
from driftcat.training.held_back import held_back_reasons


def in_batches(batches: Collection[Batch]) -> Column:
    """For rows of `labels`."""
    return F.concat_ws(" ", "run", "source").isin([f"{run} {source}" for run, source in batches])


def _position_of(name: Column) -> Column:
    """In `mapped`, from 1. PySpark 3.5's own array_position takes only a literal."""
    return F.call_function("array_position", "mapped", name)


def count_archive(snapshot: Snapshot) -> ArchiveCounts:
    settings = snapshot.settings
    sampled_terms = F.least("length", F.lit(settings.limits.terms_per_article))
    article_groups = snapshot.table("articles").groupBy("year", "run")
    articles = article_groups.agg(F.count("*").alias("size"), F.sum(sampled_terms).alias("terms"))
    label_groups = _one_row_a_label(snapshot).groupBy("year", "run", "label", "asked_for", "held_back")
    labels = label_groups.agg(
        _articles_where(~F.col("is_repeat")).alias("size"),
        _articles_where(F.col("is_further") & ~F.col("is_repeat")).alias("further"),
        _articles_where(F.col("has_others") & ~F.col("is_further")).alias("shared"),
    )
    groups = labels.unionByName(articles, allowMissingColumns=True)
    mapping, archive = stored_map(snapshot), ArchiveCounts([], [])
    rows = zip(*to_arrow(groups).to_pydict().values(), strict=True)
    for year, run, label, is_asked_for, source, size, further, shared, terms in rows:
        if terms is None:
            category = mapping.get(label, label)
            archive.label_groups.append(
                LabelGroup(year, run, size, label, category, is_asked_for, source, further, shared)
            )
        else:
            archive.article_groups.append(ArticleGroup(year, run, size, terms))
    return archive


def _articles_where(condition: Column) -> Column:
    return F.sum(F.when(condition, F.col("count")).otherwise(0))


def _one_row_a_label(snapshot: Snapshot) -> DataFrame:
    """With the `count` of articles that are labelled alike.

    Under the category map an article may have a category twice, or lose its first.
    """
    asked_for = F.isnotnull("picked_by").alias("asked_for")
    held_back = F.when(in_batches(held_back_reasons(snapshot.run)), F.col("source")).alias("held_back")
    labels = snapshot.table("labels").groupBy("year", "run", "categories", asked_for, held_back).count()
    labels = labels.withColumn("mapped", F.transform("categories", translation(stored_map(snapshot))))
    labels = labels.withColumn("first", _position_of(F.get(F.filter("mapped", F.isnotnull), 0)) - 1)
    labels = labels.withColumn("has_others", F.array_min("mapped") != F.array_max("mapped"))
    rows = labels.select("*", F.posexplode_outer("categories").alias("place", "label"))
    place = F.coalesce("place", F.lit(0))
    is_repeat = F.coalesce(_position_of(F.get("mapped", place)) <= place, F.lit(False))
    return rows.withColumns({"is_repeat": is_repeat, "is_further": place != F.coalesce("first", F.lit(0))})
