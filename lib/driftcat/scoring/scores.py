"""Scoring tokenised articles on the executors."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial, reduce

import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.features.documents import Documents
from driftcat.model.model_set import ModelSet
from driftcat.model.period import Period, years_by_period
from driftcat.settings import Settings
from driftcat.store.models import stored_models
from driftcat.store.snapshot import Snapshot

# Each field of a Prediction, with its type in Spark and in Arrow.
FIELDS = {
    "category": ("string", pa.string()),
    "confidence": ("double", pa.float64()),
    "model": ("string", pa.string()),
    "reason": ("string", pa.string()),
    "categories": ("array<string>", pa.list_(pa.string())),
    "confidences": ("array<double>", pa.list_(pa.float64())),
}
SCORED = "id string, date string, year int, " + ", ".join(f"{name} {kind}" for name, (kind, _) in FIELDS.items())
# Models that fit in this together share one pass over the articles.
BYTES_PER_PASS = 256 << 20


def score(
    articles: DataFrame,
    years: Collection[int],
    snapshot: Snapshot,
    prepare: Callable[[DataFrame], DataFrame] = lambda f: f,
    settings: Settings | None = None,
    top: int | None = None,
) -> DataFrame:
    """A prediction for each article of the given years. `prepare` adds any `tokens` and `embedding` that they lack."""
    models = stored_models(snapshot, years, settings)
    owned, scored = years_by_period(list(models.packed), years), []
    for packed in _passes(models):
        own = prepare(articles.where(F.col("year").isin([year for period in packed for year in owned[period]])))
        shipped = snapshot.spark.sparkContext.broadcast(replace(models, packed=packed))
        needed = [name for name in ("id", "date", "year", "tokens", "embedding") if name in own.columns]
        scored.append(own.select(*needed).mapInArrow(partial(_score, shipped, top), SCORED))
    return reduce(DataFrame.union, scored) if scored else snapshot.spark.createDataFrame([], SCORED)


def _passes(models: ModelSet) -> list[dict[Period, bytes]]:
    passes: list[dict[Period, bytes]] = []
    for period, model in models.packed.items():
        if not passes or sum(map(len, passes[-1].values())) + len(model) > BYTES_PER_PASS:
            passes.append({})
        passes[-1][period] = model
    return passes


def _score(shipped: Broadcast, top: int | None, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    # A copy, so that what it unpacks goes with this task.
    models = replace(shipped.value, unpack_one_at_a_time=True)
    for batch in filter(len, batches):
        found = models.predict(Documents.from_table(batch), batch["year"].to_numpy(), top)
        columns = {name: pa.array([getattr(one, name) for one in found], kind) for name, (_, kind) in FIELDS.items()}
        yield pa.record_batch({name: batch[name] for name in ("id", "date", "year")} | columns)
