"""Categorising articles with a store's models, and leaving the store as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.encoder.packed import PackedEncoder
from driftcat.errors import InputError
from driftcat.ingest.screening import (
    Source,
    from_sources,
    is_kind,
    rejected_where,
    screen,
    set_aside_messages,
    with_hashes,
)
from driftcat.ingest.tokenising import with_tokens
from driftcat.readers.frames import read_records
from driftcat.readers.listing import list_inputs
from driftcat.readers.records import Kind
from driftcat.runtime.executors import check_executors
from driftcat.scoring.encoding import encoding_with
from driftcat.scoring.scores import score
from driftcat.settings import Settings
from driftcat.settings.loading import Override, resolve
from driftcat.store.compatibility import check_incremental
from driftcat.store.encoder import stored_encoder
from driftcat.store.snapshot import Snapshot
from driftcat.writers.frames import write_frame

PREDICTION_COLUMNS = ["id", "date", "category", "confidence", "model", "reason"]


@dataclass(frozen=True)
class Predicted:
    """A row for each article in the input's order, and then one with the reason for each bad record that has an id."""

    predictions: DataFrame
    sources: dict[str, Source]


def settings_for_predicting(snapshot: Snapshot, overrides: Sequence[Override]) -> Settings:
    settings = resolve(overrides, snapshot.run.settings)
    check_incremental(snapshot.run, settings)
    return settings


def predict_files(
    inputs: Sequence[str], snapshot: Snapshot, overrides: Sequence[Override], output: str
) -> dict[str, Source]:
    settings, spark = settings_for_predicting(snapshot, overrides), snapshot.spark
    files = list_inputs(spark, inputs, skip=snapshot.store.root)
    records = read_records(spark, files, settings.read).persist(StorageLevel.DISK_ONLY)
    try:
        predicted = predict(records, snapshot, settings)
        write_frame(predicted.predictions, output)
    finally:
        records.unpersist()
    return predicted.sources


def predict(records: DataFrame, snapshot: Snapshot, settings: Settings) -> Predicted:
    """`records` is read several times, so cache it if it is costly."""
    check_executors(records.sparkSession)
    records = rejected_where(records, is_kind(Kind.LABEL), F.lit("It has no text."))
    sources = screen(with_hashes(records))
    if sources and all(source.problem for source in sources.values()):
        raise InputError("\n".join(set_aside_messages(sources)))
    records = records.where(~from_sources(path for path, source in sources.items() if source.problem))
    years = {year for source in sources.values() if not source.problem for year in source.years}
    articles = records.where(is_kind(Kind.ARTICLE)).select("id", "date", "year", "title", "text")
    if encoder := stored_encoder(snapshot):
        predictions = _score_encoded(articles, years, snapshot, settings, encoder)
    else:
        predictions = score(articles, years, snapshot, prepare=lambda frame: with_tokens(frame, settings.method_text))
    if any(source.rejects for source in sources.values()):
        bad = records.where(is_kind(Kind.REJECT) & F.col("id").isNotNull()).select("id", "reason")
        predictions = predictions.unionByName(bad, allowMissingColumns=True)
    return Predicted(predictions.select(PREDICTION_COLUMNS), sources)


def _score_encoded(
    articles: DataFrame, years: set[int], snapshot: Snapshot, settings: Settings, encoder: PackedEncoder
) -> DataFrame:
    """Encoding is slow enough to be worth spreading even one small file over every core. Ranges keep the order."""
    spark, placed = articles.sparkSession, articles.withColumn("place", F.monotonically_increasing_id())
    tasks = max(spark.sparkContext.defaultParallelism, articles.rdd.getNumPartitions())
    spread, encode = (
        placed.repartitionByRange(tasks, "place").sortWithinPartitions("place"),
        encoding_with(encoder, spark),
    )
    return score(spread, years, snapshot, prepare=lambda frame: encode(with_tokens(frame, settings.method_text)))
