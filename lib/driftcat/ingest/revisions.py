"""Applying the rules of rules.py to a run's records, beside what the store has for their ids."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from driftcat.ingest.rules import Revision, winners
from driftcat.ingest.screening import is_kind
from driftcat.readers.records import CLEAR_LABEL, Kind
from driftcat.runtime.executors import map_in_arrow
from driftcat.store.snapshot import Snapshot
from driftcat.store.stored_ids import StoredIds, for_ids

REMEMBERED = ["has_text", "has_label", "categories", "updated_at"]
OFFERED = [*Revision._fields, "row", "content", "year", "picked_by", "category"]


def unseen_revisions(records: DataFrame, stored: Snapshot, known: StoredIds) -> DataFrame:
    """The records that were never read before, under any file name, and whose article was not removed."""
    seen = known.rows_of(stored.table("revisions")).select("id", "revision")
    return records.join(seen, ["id", "revision"], "left_anti").join(stored.table("removals"), "id", "left_anti")


def overruled_labels(records: DataFrame, stored: Snapshot) -> DataFrame:
    """The ids that were sent corrections, none of which is the label that they have now."""
    sent = records.where(is_kind(Kind.LABEL)).select("id", F.array_remove("categories", CLEAR_LABEL).alias("sent"))
    labels = for_ids(stored.table("labels"), sent).select("id", "categories")
    holds = F.bool_or(F.array_sort("sent") == F.array_sort("categories")).alias("holds")
    return sent.join(labels, "id").groupBy("id").agg(holds).where(~F.col("holds")).select("id")


def as_revisions(records: DataFrame) -> DataFrame:
    return records.withColumns({"has_text": is_kind(Kind.ARTICLE), "has_label": F.col("category").isNotNull()})


def settle(records: DataFrame, stored: Snapshot, known: StoredIds) -> DataFrame:
    """One row for each id among unseen revisions, with what the store has for it and what it should have."""
    if known:
        state = _with_winners(_with_stored_state(_by_id(records), stored, known))
    else:
        state = _with_stored_state(best_offers(records), stored, known)
    new_label = F.array_remove("label.categories", CLEAR_LABEL)
    flagged = state.withColumns(
        {
            "text_changes": F.col("text").isNotNull() & ~F.col("text.content").eqNullSafe(F.col("old_content")),
            "label_changes": F.col("label").isNotNull() & (F.array_sort(new_label) != F.array_sort("old_categories")),
        }
    )

    def label_field(new: Column, old: str) -> Column:
        return F.when(F.col("label_changes"), new).otherwise(F.col(old))

    def as_published(predicted: str, old: str) -> Column:
        return F.when(F.col("label_changes") & F.col("is_predicted"), F.col(predicted)).otherwise(F.col(old))

    return flagged.select(
        "id",
        "text_changes",
        "label_changes",
        "conflicts",
        "keeps_correction",
        "old_run",
        "old_year",
        "old_categories",
        "old_label_run",
        F.col("text.row").alias("row"),
        F.when(F.col("text_changes"), F.col("text.year")).otherwise(F.col("old_year")).alias("year"),
        F.get(label_field(new_label, "old_categories"), 0).alias("category"),
        label_field(new_label, "old_categories").alias("categories"),
        label_field(F.col("label.picked_by"), "old_picked_by").alias("picked_by"),
        label_field(F.col("label.source"), "old_label_source").alias("source"),
        as_published("predicted", "old_published").alias("published"),
        as_published("predicted_confidence", "old_published_confidence").alias("published_confidence"),
        F.col("old_biased").alias("biased"),
    ).where(F.col("year").isNotNull())


def best_offers(records: DataFrame) -> DataFrame:
    """For each id, the records that would give it its `text` and its `label` in an empty store."""
    repeated = records.groupBy("id").count().where(F.col("count") > 1)
    if repeated.isEmpty():
        return _sole_offers(records)
    rivals = _by_id(records.join(repeated, "id", "left_semi"))
    rivals = _with_winners(rivals.selectExpr("*", "slice(arriving, 1, 0) AS earlier", "array('') AS old_categories"))
    alone = _sole_offers(records.join(repeated, "id", "left_anti"))
    return alone.unionByName(rivals.select(alone.columns))


def _sole_offers(records: DataFrame) -> DataFrame:
    """An id's only record wins unasked, which spares most of a first build the trip through Python."""
    return as_revisions(records).select(
        "id",
        F.lit(False).alias("conflicts"),
        F.lit(False).alias("keeps_correction"),
        *(F.when(F.col(f"has_{part}"), F.struct(*OFFERED)).alias(part) for part in ("text", "label")),
    )


def _by_id(records: DataFrame) -> DataFrame:
    content = F.when(F.col("has_text"), F.col("content"))
    label = F.when(F.col("has_label"), F.xxhash64(F.array_sort("categories")))
    differ = (F.min(content) != F.max(content)) | (F.min(label) != F.max(label))
    arriving = F.collect_list(F.struct(*OFFERED))
    by_id = as_revisions(records).groupBy("id")
    return by_id.agg(arriving.alias("arriving"), F.coalesce(differ, F.lit(False)).alias("conflicts"))


def _with_stored_state(state: DataFrame, stored: Snapshot, known: StoredIds) -> DataFrame:
    articles = known.rows_of(stored.table("articles")).selectExpr(
        "id", "content AS old_content", "year AS old_year", "run AS old_run"
    )
    labels = known.rows_of(stored.table("labels")).selectExpr(
        "id",
        "run AS old_label_run",
        "source AS old_label_source",
        *(
            f"{name} AS old_{name}"
            for name in ("categories", "picked_by", "published", "published_confidence", "biased")
        ),
    )
    predictions = known.rows_of(stored.table("predictions")).selectExpr(
        "id", "true AS is_predicted", "category AS predicted", "confidence AS predicted_confidence"
    )
    revisions = known.rows_of(stored.table("revisions")).groupBy("id")
    for rows in (articles, labels, predictions, revisions.agg(F.collect_list(F.struct(*REMEMBERED)).alias("earlier"))):
        state = state.join(rows, "id", "left")
    return state.withColumn("old_categories", F.coalesce("old_categories", F.array()))


def _with_winners(state: DataFrame) -> DataFrame:
    schema = StructType(list(state.schema)).add("text", "integer").add("label", "integer")
    judged = map_in_arrow(state, _find_winners, schema.add("keeps_correction", "boolean"))
    text, label = (F.get("arriving", name) for name in ("text", "label"))
    return judged.withColumns({"text": F.when(text["has_text"], text), "label": F.when(label["has_label"], label)})


def _find_winners(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Adds the winners' places in `arriving`. A new id's only record wins unasked."""
    for batch in batches:
        places, keeps_correction = np.zeros((2, len(batch)), np.int32), np.zeros(len(batch), bool)
        has_rivals = pc.or_(pc.greater(pc.list_value_length(batch["arriving"]), 1), batch["earlier"].is_valid())
        contested = np.flatnonzero(has_rivals)
        states = batch.select(["arriving", "earlier", "old_categories"]).take(contested).to_pylist()
        for row, state in zip(contested, states, strict=True):
            arriving = [Revision(*map(each.get, Revision._fields)) for each in state["arriving"]]
            earlier = [Revision(*map(each.get, REMEMBERED)) for each in state["earlier"] or ()]
            text, label, keeps_correction[row] = winners(arriving, earlier, state["old_categories"])
            places[:, row] = [arriving.index(winner) if winner else -1 for winner in (text, label)]
        names = [*batch.schema.names, "text", "label", "keeps_correction"]
        yield pa.record_batch([*batch.columns, *places, keeps_correction], names)
