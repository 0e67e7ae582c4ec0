"""Categorising articles with a store's models, and leaving the store as it is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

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
from driftcat.model.model_set import check_top
from driftcat.readers.inputs import read_inputs
from driftcat.readers.records import Kind
from driftcat.runtime.executors import check_executors
from driftcat.runtime.releases import is_connect
from driftcat.scoring.encoding import encoding_with
from driftcat.scoring.scores import score
from driftcat.settings import Settings
from driftcat.settings.loading import Override
from driftcat.store.encoder import stored_encoder
from driftcat.store.models import settings_for_predicting
from driftcat.store.snapshot import Snapshot
from driftcat.writers.frames import write_frame
from driftcat.writers.output import check_output

PREDICTION_COLUMNS = ["id", "date", "category", "confidence", "model", "reason"]
LIST_COLUMNS = ["categories", "confidences"]
SPREADSHEET_SUFFIXES = (".csv", ".xlsx")


@dataclass(frozen=True)
class Predicted:
    """A row for each article in the input's order, and then one with the reason for each bad record that has an id."""

    predictions: DataFrame
    sources: dict[str, Source]


def predict_files(
    inputs: Sequence[str], snapshot: Snapshot, overrides: Sequence[Override], output: str, top: int | None = None
) -> dict[str, Source]:
    settings = settings_for_predicting(snapshot, overrides)
    records = read_inputs(snapshot.spark, inputs, settings.read, skip=snapshot.store.root)
    records.persist(StorageLevel.DISK_ONLY)
    # Without `top` the lists only repeat two other columns, and in a cell they would do so as JSON.
    without_lists = top is None and check_output(output) in SPREADSHEET_SUFFIXES
    try:
        predicted = predict(records, snapshot, settings, top)
        write_frame(predicted.predictions.select(PREDICTION_COLUMNS if without_lists else "*"), output)
    finally:
        records.unpersist()
    return predicted.sources


def predict(records: DataFrame, snapshot: Snapshot, settings: Settings, top: int | None = None) -> Predicted:
    """`records` is read several times, so cache it if it is costly."""
    check_top(top)
    check_executors(records.sparkSession)
    records = rejected_where(records, is_kind(Kind.LABEL), F.lit("It has no text."))
    sources = screen(with_hashes(records))
    if sources and all(source.problem for source in sources.values()):
        raise InputError("\n".join(set_aside_messages(sources)))
    records = records.where(~from_sources(path for path, source in sources.items() if source.problem))
    years = {year for source in sources.values() if not source.problem for year in source.years}
    articles = records.where(is_kind(Kind.ARTICLE)).select("id", "date", "year", "title", "text")
    predictions = predict_articles(articles, years, snapshot, settings, top)
    if any(source.rejects for source in sources.values()):
        bad = records.where(is_kind(Kind.REJECT) & F.col("id").isNotNull())
        bad = bad.select("id", "reason", *(F.array().alias(name) for name in LIST_COLUMNS))
        predictions = predictions.unionByName(bad, allowMissingColumns=True)
    return Predicted(predictions.select(*PREDICTION_COLUMNS, *LIST_COLUMNS), sources)


def predict_articles(
    articles: DataFrame, years: Collection[int], snapshot: Snapshot, settings: Settings, top: int | None = None
) -> DataFrame:
    """Tokenise, encode and score rows of `id`, `date`, `year`, `title` and `text`, whose years are given."""
    encode = None
    if encoder := stored_encoder(snapshot):
        articles, encode = _spread(articles), encoding_with(encoder, articles.sparkSession)

    def prepare(frame: DataFrame) -> DataFrame:
        tokenised = with_tokens(frame, settings.method_text)
        return encode(tokenised) if encode else tokenised

    return score(articles, years, snapshot, prepare, settings, top)


def _spread(articles: DataFrame) -> DataFrame:
    """Encoding is slow enough to be worth spreading even one small file over every core. Ranges keep the order."""
    if is_connect(articles):
        # It does not tell how many cores there are, so the input's own partitions stand.
        return articles
    tasks = max(articles.sparkSession.sparkContext.defaultParallelism, articles.rdd.getNumPartitions())
    placed = articles.withColumn("place", F.monotonically_increasing_id())
    return placed.repartitionByRange(tasks, "place").sortWithinPartitions("place")
