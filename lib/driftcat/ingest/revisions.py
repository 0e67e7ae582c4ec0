"""Settling what incoming records change. docs/operating.md states these rules for users."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.ingest.screening import is_kind
from driftcat.readers.records import CLEAR_LABEL, Kind
from driftcat.store.snapshot import Snapshot

AFTER_ANY_TIME = "~"


def unseen_revisions(records: DataFrame, stored: Snapshot) -> DataFrame:
    """The records that were never read before, under any file name, and whose article was not removed."""
    seen = _for_ids(stored.table("revisions"), records).select("id", "revision")
    return records.join(seen, ["id", "revision"], "left_anti").join(stored.table("removals"), "id", "left_anti")


def overruled_labels(records: DataFrame, stored: Snapshot) -> DataFrame:
    """The ids that were sent bare labels, none of which is the label that they have now."""
    sent = records.where(is_kind(Kind.LABEL)).select("id", F.nullif("category", F.lit(CLEAR_LABEL)).alias("sent"))
    labels = _for_ids(stored.table("labels"), sent).select("id", "category")
    holds = F.bool_or(F.col("sent").eqNullSafe(F.col("category"))).alias("holds")
    return sent.join(labels, "id").groupBy("id").agg(holds).where(~F.col("holds")).select("id")


def ledger_rows(records: DataFrame) -> DataFrame:
    return records.withColumns({"has_text": is_kind(Kind.ARTICLE), "has_label": F.col("category").isNotNull()})


def settle(records: DataFrame, stored: Snapshot) -> DataFrame:
    """One row for each id among unseen revisions, with what the store has for it and what it should have.

    Text and label are settled apart, so that a correction to one leaves the other as it is.
    """
    state = best_offers(records)
    for known in _stored_state(records, stored):
        state = state.join(known, "id", "left")
    text_wins = F.col("text").isNotNull() & _is_not_older("text.updated_at", "text_updated_at")
    label_wins = F.col("label").isNotNull() & _is_not_older("label.updated_at", "label_updated_at")
    offered_label = F.nullif(F.col("label.category"), F.lit(CLEAR_LABEL))
    flagged = state.withColumns(
        {
            "text_changes": text_wins & ~F.col("text.content").eqNullSafe(F.col("old_content")),
            "label_changes": label_wins & ~offered_label.eqNullSafe(F.col("old_category")),
        }
    )

    def label_field(new: Column, old: str) -> Column:
        return F.when(F.col("label_changes"), new).otherwise(F.col(old))

    return flagged.select(
        "id",
        "text_changes",
        "label_changes",
        "conflicts",
        "old_run",
        "old_year",
        "old_category",
        "old_label_run",
        F.col("text.row").alias("row"),
        F.when(F.col("text_changes"), F.col("text.year")).otherwise(F.col("old_year")).alias("year"),
        label_field(offered_label, "old_category").alias("category"),
        label_field(F.col("label.picked_by"), "old_picked_by").alias("picked_by"),
        label_field(F.col("label.source"), "old_label_source").alias("source"),
    ).where(F.col("year").isNotNull())


def best_offers(records: DataFrame) -> DataFrame:
    """Within one run: the latest `updated_at`, then a row that only labels, then the later path, then the later row."""
    is_article, only_labels = is_kind(Kind.ARTICLE), is_kind(Kind.LABEL)
    # Someone who sends a bare label has seen the article, whatever time the feed puts on it.
    label_time = F.coalesce("updated_at", F.when(only_labels, AFTER_ANY_TIME))
    text = F.struct("updated_at", "source", "position", "row", "content", "year")
    label = F.struct(label_time, only_labels, "source", "position", "updated_at", "category", "picked_by")
    content = F.when(is_article, F.col("content"))
    return records.groupBy("id").agg(
        F.max(F.when(is_article, text)).alias("text"),
        F.max(F.when(F.col("category").isNotNull(), label)).alias("label"),
        F.coalesce((F.min(content) != F.max(content)) | (F.min("category") != F.max("category")), F.lit(False)).alias(
            "conflicts"
        ),
    )


def _stored_state(records: DataFrame, stored: Snapshot) -> list[DataFrame]:
    articles = _for_ids(stored.table("articles"), records).selectExpr(
        "id", "content AS old_content", "year AS old_year", "run AS old_run"
    )
    labels = _for_ids(stored.table("labels"), records).selectExpr(
        "id",
        "category AS old_category",
        "picked_by AS old_picked_by",
        "run AS old_label_run",
        "source AS old_label_source",
    )
    times = (
        _for_ids(stored.table("revisions").where(F.col("updated_at").isNotNull()), records)
        .groupBy("id")
        .agg(
            F.max(F.when(F.col("has_text"), F.col("updated_at"))).alias("text_updated_at"),
            F.max(F.when(F.col("has_label"), F.col("updated_at"))).alias("label_updated_at"),
        )
    )
    return [articles, labels, times]


def _for_ids(table: DataFrame, records: DataFrame) -> DataFrame:
    """Narrowing a large table first lets Spark broadcast a night's few ids, and shuffle nothing large."""
    return table.join(records.select("id"), "id", "left_semi")


def _is_not_older(offered: str, stored: str) -> Column:
    return F.coalesce(F.col(offered) >= F.col(stored), F.lit(True))
