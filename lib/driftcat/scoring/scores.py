"""Scoring tokenised articles, each by its own period's model."""

from collections.abc import Callable, Collection, Iterator
from functools import partial, reduce

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.features.documents import Documents
from driftcat.model.answers import answers
from driftcat.model.period import Period, years_by_period
from driftcat.model.period_model import PeriodModel
from driftcat.model.prediction import model_name
from driftcat.store.snapshot import Snapshot

PREDICTION = "id string, date string, year int, category string, confidence double, model string, reason string"
# Models that fit in this together share one pass over the articles. A worker unpacks one at a time.
BYTES_PER_PASS = 256 << 20

# Each model's name, its years, and the model as it is stored.
Packed = list[tuple[str, list[int], bytes]]


def score(
    articles: DataFrame,
    years: Collection[int],
    snapshot: Snapshot,
    prepare: Callable[[DataFrame], DataFrame] = lambda f: f,
) -> DataFrame:
    """A prediction for each article of the given years. `prepare` adds any `tokens` and `embedding` that they lack."""
    owned = years_by_period([model.period for model in snapshot.run.models], years)
    scored = []
    for packed in _passes(snapshot, {period: years for period, years in owned.items() if years}):
        own = prepare(articles.where(F.col("year").isin([year for _, years, _ in packed for year in years])))
        models = snapshot.spark.sparkContext.broadcast(packed)
        needed = [name for name in ("id", "date", "year", "tokens", "embedding") if name in own.columns]
        scored.append(own.select(*needed).mapInArrow(partial(_score, models), PREDICTION))
    return reduce(DataFrame.union, scored) if scored else snapshot.spark.createDataFrame([], PREDICTION)


def _passes(snapshot: Snapshot, owned: dict[Period, list[int]]) -> list[Packed]:
    stored = {row["period"]: row["model"] for row in snapshot.rows("models", "period", list(map(str, owned)))}
    passes: list[Packed] = []
    for period, years in owned.items():
        model = stored[str(period)]
        if not passes or sum(len(other) for *_, other in passes[-1]) + len(model) > BYTES_PER_PASS:
            passes.append([])
        passes[-1].append((model_name(snapshot.settings.method, period), years, model))
    return passes


def _score(models: Broadcast, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    unpacked: dict[str, PeriodModel] = {}
    for batch in batches:
        parts, positions = [], []
        for name, years, stored in models.value:
            if len(rows := np.flatnonzero(np.isin(batch["year"].to_numpy(), years))):
                if name not in unpacked:
                    unpacked = {name: PeriodModel.from_bytes(stored)}
                parts.append(_predictions(batch.take(rows), unpacked[name], name))
                positions.append(rows)
        if parts:
            yield pa.concat_batches(parts).take(np.argsort(np.concatenate(positions)))


def _predictions(articles: pa.RecordBatch, model: PeriodModel, name: str) -> pa.RecordBatch:
    known = {column: articles[column] for column in ("id", "date", "year")}
    return pa.record_batch(known | answers(model, name, Documents.from_table(articles)))
