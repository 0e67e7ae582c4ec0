"""Applying a run's records to the articles, their labels and their counts."""

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from driftcat.errors import named
from driftcat.ingest.revisions import as_revisions, settle, unseen_revisions
from driftcat.ingest.tokenising import with_tokens
from driftcat.runtime.threads import together
from driftcat.scoring.edits import Edits, in_few_tasks, without_text
from driftcat.store.stored_ids import StoredIds, for_ids
from driftcat.store.writing.transaction import Transaction
from driftcat.training.term_counts import count_terms, negated, summed

ARTICLES_PER_TASK = 500
MAX_BROADCAST_IDS = 5_000_000


def apply_records(working: Transaction, records: DataFrame, stored_ids: StoredIds) -> Edits | None:
    with working.step("settling revisions"):
        unseen = unseen_revisions(records.drop("title", "text", "raw"), working, stored_ids)
        if stored_ids:
            unseen = working.stage("unseen", unseen)
        settled = working.stage("settled", settle(unseen, working, stored_ids))
        groups = settled.groupBy(*_flags()).agg(F.count("*").alias("size"), F.min("id").alias("example")).collect()
    _report(working, groups)
    if not groups:
        return None

    changed = settled.where(F.col("text_changes") | F.col("label_changes"))
    changes = [group for group in groups if group.text_changes or group.label_changes]
    stored, untouched = _stored(changed, changes), working.table("articles")
    with working.step("tokenising"):
        old_articles, *_ = together(
            working.spark,
            lambda: _look_up(working, untouched, stored, changes),
            lambda: _write_articles(working, records, changed, changes),
            lambda: _write_labels(working, changed, changes),
            lambda: working.append("revisions", as_revisions(unseen).withColumn("run", F.lit(working.run.run))),
        )
    if not changes:
        return None
    edits = _edits(working, changed, changes, stored, old_articles)
    if any(group.is_labelled or group.was_labelled for group in changes):
        with working.step("counting terms"):
            _update_counts(working, changed, edits, any(group.was_labelled for group in changes))
    return edits


def _look_up(working: Transaction, articles: DataFrame, stored: StoredIds, changes: list[Row]) -> DataFrame:
    """A few rows are staged, because each search for them opens every file of their runs."""
    runs = sorted({group.old_run for group in changes if group.old_run})
    rows = without_text(stored.rows_of(articles.where(F.col("run").isin(runs))))
    return working.stage("old articles", in_few_tasks(rows)) if stored.listed else rows


def _edits(working: Transaction, changed: DataFrame, changes: list[Row], stored: StoredIds, old: DataFrame) -> Edits:
    relabelled = old
    if any(group.old_run and group.text_changes for group in changes):
        relabelled = for_ids(old, changed.where(~F.col("text_changes")))
    articles = without_text(working.own_rows("articles")).unionByName(relabelled)
    count = sum(group.size for group in changes)
    return Edits(
        ids=changed.select("id"),
        count=count,
        years=sorted({group.year for group in changes}),
        unlabelled_years=sorted({group.year for group in changes if not group.is_labelled}),
        stored=stored,
        articles=in_few_tasks(articles, count),
        old_articles=in_few_tasks(old, count),
    )


def _stored(settled: DataFrame, groups: list[Row]) -> StoredIds:
    """`groups` are those of these rows."""
    count = sum(group.size for group in groups if group.old_run)
    return StoredIds.of(settled.where(F.col("old_run").isNotNull()), count)


def _flags() -> list[Column | str]:
    return [
        "text_changes",
        "label_changes",
        "conflicts",
        "keeps_correction",
        "old_run",
        "year",
        F.col("category").isNotNull().alias("is_labelled"),
        (F.size("old_categories") > 0).alias("was_labelled"),
        F.col("old_label_run").isNotNull().alias("has_label_row"),
    ]


def _report(working: Transaction, groups: list[Row]) -> None:
    working.run.counts |= {
        "new_articles": sum(group.size for group in groups if not group.old_run),
        "corrected_articles": sum(group.size for group in groups if group.old_run and group.text_changes),
        "changed_labels": sum(group.size for group in groups if group.label_changes),
        "conflicting_ids": sum(group.size for group in groups if group.conflicts),
    }
    if examples := sorted(group.example for group in groups if group.conflicts):
        working.warn(
            f"{working.run.counts['conflicting_ids']:,} ids came with different rows in this run, among them "
            f"{named(examples)}. The latest updated_at won; without one, the last row of the last file by name."
        )
    if kept := [group for group in groups if group.keeps_correction]:
        working.warn(
            f"{sum(group.size for group in kept):,} articles came again with a category that a correction has "
            f"replaced, among them {named(sorted(group.example for group in kept))}. The corrections stand. "
            "To change one, send only its id and category."
        )


def _write_articles(working: Transaction, records: DataFrame, changed: DataFrame, changes: list[Row]) -> None:
    winners = changed.where("text_changes")
    count = sum(group.size for group in changes if group.text_changes)
    if not count:
        return
    rows = winners.select("row")
    articles = records.join(F.broadcast(rows) if count <= MAX_BROADCAST_IDS else rows, "row", "left_semi")
    articles = articles.select("id", "date", "year", "content", "source", "title", "text")
    # A small input stages as one block, which would leave all but one core idle.
    tasks = min(working.spark.sparkContext.defaultParallelism, count // ARTICLES_PER_TASK)
    if tasks > 1 and records.rdd.getNumPartitions() < tasks:
        articles = articles.repartition(tasks, "id")
    articles = with_tokens(articles, working.settings.method_text).withColumn("run", F.lit(working.run.run))
    working.supersede("articles", _stored(winners, [group for group in changes if group.text_changes]), articles)


def _write_labels(working: Transaction, changed: DataFrame, changes: list[Row]) -> None:
    """A label's row is also rewritten when its article is, since the year may have moved."""
    if any(group.label_changes or group.has_label_row for group in changes):
        old = _stored(changed.where(F.col("old_label_run").isNotNull()), [g for g in changes if g.has_label_row])
        run = F.when(F.col("label_changes"), working.run.run).otherwise(F.col("old_label_run"))
        working.supersede("labels", old, changed.withColumn("run", run).where(F.col("run").isNotNull()))


def _update_counts(working: Transaction, changed: DataFrame, edits: Edits, some_were_labelled: bool) -> None:
    def counts_of(articles: DataFrame, column: str) -> DataFrame:
        return count_terms(articles, changed.select("id", F.col(column).alias("categories")))

    difference = counts_of(edits.articles, "categories")
    if some_were_labelled:
        difference = difference.union(negated(counts_of(edits.old_articles, "old_categories")))
    working.append("counts", summed(difference))
