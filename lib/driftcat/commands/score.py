"""Measuring a store's models against labelled articles. Only counts reach the driver."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from operator import add
from typing import Any

from pyspark import StorageLevel
from pyspark.sql import DataFrame, Row, Window
from pyspark.sql import functions as F

from driftcat.errors import InputError
from driftcat.ingest.revisions import best_offers
from driftcat.ingest.screening import is_kind, screen, with_hashes
from driftcat.ingest.sources import Source, record_counts, set_aside_messages, warning_messages, written_labels
from driftcat.ingest.unstored import for_models
from driftcat.model.prediction import Assessment
from driftcat.model.taxonomy import Taxonomy
from driftcat.quality.measurements import Measurements
from driftcat.quality.scorecard import LeftOut, Scorecard, left_out_message
from driftcat.readers.inputs import Inputs, read_inputs
from driftcat.readers.records import CLEAR_LABEL, Kind
from driftcat.runtime.executors import check_executors
from driftcat.scoring.scores import assess
from driftcat.settings import Settings
from driftcat.settings.loading import Override
from driftcat.store.categories import category_map, people_labels, stored_spellings, translated_list
from driftcat.store.models import settings_for_predicting
from driftcat.store.snapshot import Snapshot
from driftcat.store.taxonomy import in_stored_form, stored_taxonomy
from driftcat.training.archive_counts import in_batches
from driftcat.training.held_back import held_back_reasons

ARTICLE = ["date", "year", "title", "text"]


def score(inputs: Inputs, snapshot: Snapshot, overrides: Sequence[Override]) -> dict[str, Any]:
    settings, spark = settings_for_predicting(snapshot, overrides), snapshot.spark
    check_executors(spark)
    with ExitStack() as exits:

        def cached(frame: DataFrame) -> DataFrame:
            exits.callback(frame.unpersist)
            return frame.persist(StorageLevel.DISK_ONLY)

        records = cached(with_hashes(read_inputs(spark, inputs, settings.read, skip=snapshot.store.root)))
        sources = screen(records)
        if problems := set_aside_messages(sources):
            raise InputError("\n".join(problems))
        written = written_labels(sources.values())
        articles = _with_labels(_one_row_an_id(records, snapshot), written, snapshot, settings)
        articles = cached(_with_reason_to_leave_out(articles, snapshot))
        groups = articles.groupBy("left_out", "year", "picked_by", "conflicts").count().collect()

        # Articles that the models were trained on are scored only when there is nothing else.
        chosen = LeftOut.TRAINED_ON.value if all(group.left_out for group in groups) else None
        scored, left_out = [group for group in groups if group.left_out == chosen], _left_out(sources, groups, chosen)
        if not scored:
            raise InputError(f"The input has no labelled article to score. {left_out_message(left_out)}".strip())

        articles = articles.where(F.col("left_out").eqNullSafe(F.lit(chosen)))
        spread, prepare = for_models(articles, snapshot, settings)
        answers = assess(spread, {group.year for group in scored}, snapshot, prepare, settings)
        outcomes = answers.join(articles.select("id", "labels"), "id")
        known = {category for model in snapshot.run.models for category in model.categories}
        taxonomy, minimum = stored_taxonomy(snapshot, settings), settings.publishing.min_confidence
        measure = partial(_measure, taxonomy, taxonomy.levels(known), minimum)
        found = Scorecard(
            run=snapshot.run.run,
            measured=outcomes.rdd.mapPartitions(measure).reduce(add),
            known=known,
            multi_label=bool(settings.categories.multi_label),
            taxonomy=taxonomy,
            min_confidence=minimum,
            left_out=left_out,
            trained_on=bool(chosen),
            picked_by_model=sum(group["count"] for group in scored if group.picked_by == "model"),
            conflicting_ids=sum(group["count"] for group in groups if group.conflicts),
            first_reject=next(filter(None, (source.reasons.get(Kind.REJECT) for source in sources.values())), None),
        ).to_json()
        return found | {"warnings": [*warning_messages(sources), *found["warnings"]]}


def _one_row_an_id(records: DataFrame, snapshot: Snapshot) -> DataFrame:
    """Rows with one id are settled as `reindex` settles them. A bare label takes its article from the store."""
    offers = best_offers(records.where(is_kind(Kind.ARTICLE, Kind.LABEL))).select(
        "id",
        "text.row",
        F.array_remove("label.categories", CLEAR_LABEL).alias("written"),
        "label.picked_by",
        "conflicts",
    )
    given = offers.join(records.where(is_kind(Kind.ARTICLE)).select("row", *ARTICLE), "row")
    bare = offers.where(F.col("row").isNull())
    stored = snapshot.table("articles").select("id", *ARTICLE).join(bare, "id", "left_semi")
    return given.unionByName(bare.join(stored, "id", "left"))


def _with_labels(articles: DataFrame, written: Counter[str], snapshot: Snapshot, settings: Settings) -> DataFrame:
    spellings = in_stored_form(stored_spellings(written, snapshot.run.archive["categories"]), snapshot, settings)
    categories = category_map(spellings.values(), settings.categories)
    labels = translated_list("written", {name: categories[spellings[name]] for name in written})
    return articles.withColumn("labels", F.sort_array(labels))


def _with_reason_to_leave_out(articles: DataFrame, snapshot: Snapshot) -> DataFrame:
    """An article is known to the models by its text, or by its id and date: an id alone may be a row number."""
    story, last_fit = F.xxhash64("title", "text"), max(model.fitted_run for model in snapshot.run.models)
    learnt = people_labels(snapshot).where((F.col("run") <= last_fit) & ~in_batches(held_back_reasons(snapshot.run)))
    trained_on = snapshot.table("articles").join(learnt, "id", "left_semi").withColumn("story", story)
    marked = (
        articles.withColumn("story", story)
        .join(trained_on.select("id", "date", F.lit(True).alias("by_id")), ["id", "date"], "left")
        .join(trained_on.select("story", F.lit(True).alias("by_text")).distinct(), "story", "left")
    )
    is_repeat = F.row_number().over(Window.partitionBy("story", "labels").orderBy("id")) > 1
    reasons = {
        LeftOut.UNLABELLED: F.get("written", 0).isNull(),
        LeftOut.IGNORED: F.get("labels", 0).isNull(),
        LeftOut.NOT_STORED: F.col("year").isNull(),
        LeftOut.REPEATED_TEXT: is_repeat,
        LeftOut.TRAINED_ON: F.col("by_id") | F.col("by_text"),
    }
    return marked.withColumn("left_out", F.coalesce(*(F.when(holds, why.value) for why, holds in reasons.items())))


def _left_out(sources: dict[str, Source], groups: list[Row], chosen: str | None) -> Counter[LeftOut]:
    records, ids = record_counts(sources), sum(group["count"] for group in groups)
    left_out = Counter({LeftOut.REJECTED: records["rejected"], LeftOut.REPEATED_ID: records["kept"] - ids})
    for group in groups:
        if group.left_out != chosen:
            left_out[LeftOut(group.left_out)] += group["count"]
    return left_out


def _measure(taxonomy: Taxonomy, levels: range, minimum: float | None, rows: Iterable[Row]) -> list[Measurements]:
    articles = ((row.labels, Assessment(row.given, row.candidates, row.confidences)) for row in rows)
    return [Measurements.of(articles, taxonomy, levels, minimum)]
