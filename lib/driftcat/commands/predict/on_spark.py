"""`predict` on the executors."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.commands.predict.layout import LIST_COLUMNS, NO_TEXT, TAXONOMY_COLUMNS, columns_of, usable_sources
from driftcat.ingest.screening import from_sources, is_kind, rejected_where, screen
from driftcat.ingest.sources import Source
from driftcat.ingest.unstored import for_models
from driftcat.model.model_set import check_top
from driftcat.readers.inputs import read_inputs
from driftcat.readers.listing import InputFile
from driftcat.readers.records import Kind
from driftcat.runtime.executors import check_executors
from driftcat.scoring.scores import score
from driftcat.settings import Settings
from driftcat.store.snapshot import Snapshot
from driftcat.writers.frames import write_frame


@dataclass(frozen=True)
class Predicted:
    predictions: DataFrame
    sources: dict[str, Source]


def predict(records: DataFrame, snapshot: Snapshot, settings: Settings, top: int | None = None) -> Predicted:
    """`records` is read several times, so cache it if it is costly."""
    check_top(top)
    check_executors(records.sparkSession)
    records = rejected_where(records, is_kind(Kind.LABEL), F.lit(NO_TEXT))
    sources = screen(records)
    usable = usable_sources(sources)
    records = records.where(~from_sources(sources.keys() - usable.keys()))
    years = {year for source in usable.values() for year in source.years}
    articles = records.where(is_kind(Kind.ARTICLE)).select("id", "date", "year", "title", "text")
    articles, prepare = for_models(articles, snapshot, settings)
    predictions = score(articles, years, snapshot, prepare, settings, top)
    if any(source.rejects for source in usable.values()):
        bad = records.where(is_kind(Kind.REJECT) & F.col("id").isNotNull())
        bad = bad.select("id", "reason", *(F.array().alias(name) for name in LIST_COLUMNS + TAXONOMY_COLUMNS))
        predictions = predictions.unionByName(bad, allowMissingColumns=True)
    return Predicted(predictions.select(columns_of(settings)), sources)


def write_predictions(
    files: Sequence[InputFile], snapshot: Snapshot, settings: Settings, top: int | None, output: str, columns: list[str]
) -> dict[str, Source]:
    records = read_inputs(snapshot.spark, files, settings.read).persist(StorageLevel.DISK_ONLY)
    try:
        predicted = predict(records, snapshot, settings, top)
        write_frame(predicted.predictions.select(columns), output)
    finally:
        records.unpersist()
    return predicted.sources
