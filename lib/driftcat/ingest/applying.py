"""Applying a run's records to the articles, their labels and their counts."""

from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from driftcat.ingest.intake import named
from driftcat.ingest.revisions import ledger_rows, settle, unseen_revisions
from driftcat.ingest.tokenising import with_tokens
from driftcat.runtime.threads import side_by_side
from driftcat.store.snapshot import Snapshot
from driftcat.store.transaction import Transaction
from driftcat.training.term_counts import count_terms, negated, summed

ARTICLES_PER_TASK = 500
MAX_BROADCAST_IDS = 5_000_000


@dataclass(frozen=True)
class Edits:
    """The articles that a run changed."""

    ids: DataFrame
    # The runs that wrote those articles. Filtering on them lets Delta skip every other file.
    runs: list[int]
    years: list[int]
    only_new: bool

    def among(self, articles: DataFrame) -> DataFrame:
        return articles.where(F.col("run").isin(self.runs)).join(self.ids, "id", "left_semi")


def apply_records(store: Transaction, records: DataFrame) -> Edits | None:
    with store.step("settling revisions"):
        unseen = unseen_revisions(records.drop("title", "text", "raw"), store)
        if store.has("revisions"):
            unseen = store.stage("unseen", unseen)
        settled = store.stage("settled", settle(unseen, store))
        groups = settled.groupBy(*_flags()).agg(F.count("*").alias("size"), F.min("id").alias("example")).collect()
    _report(store, groups)
    if not groups:
        return None

    changed = settled.where(F.col("text_changes") | F.col("label_changes"))
    changes = [group for group in groups if group.text_changes or group.label_changes]
    runs = sorted({store.run.run, *(group.old_run for group in changes if group.old_run)})
    years = sorted({group.year for group in changes})
    edits = Edits(changed.select("id"), runs, years, only_new=not any(group.old_run for group in changes))
    writes = [
        lambda: _write_articles(store, records, changed, changes),
        lambda: _write_labels(store, changed, changes),
        lambda: store.append("revisions", ledger_rows(unseen).withColumn("run", F.lit(store.run.run))),
    ]
    with store.step("tokenising"):
        side_by_side(store.store.spark, lambda write: write(), writes)
    if any(group.is_labelled or group.was_labelled for group in changes):
        with store.step("counting terms"):
            _update_counts(store, changed, runs, any(group.was_labelled for group in changes))
    return edits if changes else None


def _flags() -> list[Column | str]:
    return [
        "text_changes",
        "label_changes",
        "conflicts",
        "old_run",
        "year",
        F.col("category").isNotNull().alias("is_labelled"),
        F.col("old_category").isNotNull().alias("was_labelled"),
        F.col("old_label_run").isNotNull().alias("has_label_row"),
    ]


def _report(store: Transaction, groups: list[Row]) -> None:
    store.run.counts |= {
        "new_articles": sum(group.size for group in groups if not group.old_run),
        "corrected_articles": sum(group.size for group in groups if group.old_run and group.text_changes),
        "changed_labels": sum(group.size for group in groups if group.label_changes),
        "conflicting_ids": sum(group.size for group in groups if group.conflicts),
    }
    if examples := sorted(group.example for group in groups if group.conflicts):
        store.warn(
            f"{store.run.counts['conflicting_ids']:,} ids came with different rows in this run, among them "
            f"{named(examples)}. The latest updated_at won; without one, the last row of the last file by name."
        )


def _write_articles(store: Transaction, records: DataFrame, changed: DataFrame, changes: list[Row]) -> None:
    winners = changed.where("text_changes")
    count = sum(group.size for group in changes if group.text_changes)
    if not count:
        return
    if any(group.text_changes and group.old_run for group in changes):
        store.delete("articles", winners.where(F.col("old_run").isNotNull()).selectExpr("id", "old_run AS run"))
    rows = winners.select("row")
    articles = records.join(F.broadcast(rows) if count <= MAX_BROADCAST_IDS else rows, "row", "left_semi")
    articles = articles.select("id", "date", "year", "content", "source", "title", "text")
    # A small input stages as one block, which would leave all but one core idle.
    tasks = min(store.store.spark.sparkContext.defaultParallelism, count // ARTICLES_PER_TASK)
    if tasks > 1 and records.rdd.getNumPartitions() < tasks:
        articles = articles.repartition(tasks, "id")
    store.append("articles", with_tokens(articles, store.settings.method_text).withColumn("run", F.lit(store.run.run)))


def _write_labels(store: Transaction, changed: DataFrame, changes: list[Row]) -> None:
    """A label's row is also rewritten when its article is, since the year may have moved."""
    rewritten = [group for group in changes if group.label_changes or group.has_label_row]
    if any(group.has_label_row for group in rewritten):
        store.delete("labels", changed.where(F.col("old_label_run").isNotNull()).select("id"))
    if rewritten:
        run = F.when(F.col("label_changes"), store.run.run).otherwise(F.col("old_label_run"))
        store.append("labels", changed.withColumn("run", run).where(F.col("run").isNotNull()))


def _update_counts(store: Transaction, changed: DataFrame, runs: list[int], some_were_labelled: bool) -> None:
    def counts_of(snapshot: Snapshot, category: str) -> DataFrame:
        labels = changed.select("id", F.col(category).alias("category")).where(F.col("category").isNotNull())
        return count_terms(snapshot.table("articles").where(F.col("run").isin(runs)).join(labels, "id"))

    difference = counts_of(store, "category")
    if some_were_labelled:
        difference = difference.union(negated(counts_of(store.before, "old_category")))
    store.append("counts", summed(difference))
