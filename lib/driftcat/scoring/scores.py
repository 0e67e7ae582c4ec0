"""Scoring tokenised articles on the executors."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from driftcat.features.documents import Documents
from driftcat.model.model_set import ModelSet
from driftcat.model.period import Period, years_by_period
from driftcat.model.prediction import ASSESSMENT_FIELDS, PREDICTION_FIELDS
from driftcat.runtime.executors import map_in_arrow
from driftcat.runtime.shipping import Shipped, ship
from driftcat.settings import Settings
from driftcat.store.models import stored_models
from driftcat.store.snapshot import Snapshot

ARTICLE_FIELDS = pa.schema({"id": pa.string(), "date": pa.string(), "year": pa.int32()})
# Models that fit in this together share one pass over the articles.
BYTES_PER_PASS = 256 << 20


class Question(NamedTuple):
    """A method of ModelSet, and the fields of its answers."""

    ask: Callable[[ModelSet, Documents, np.ndarray], pa.Table]
    fields: pa.Schema


def score(
    articles: DataFrame,
    years: Collection[int],
    snapshot: Snapshot,
    prepare: Callable[[DataFrame], DataFrame] = lambda f: f,
    settings: Settings | None = None,
    top: int | None = None,
) -> DataFrame:
    """A prediction for each article of the given years. `prepare` adds any `tokens` and `embedding` that they lack."""
    question = Question(partial(ModelSet.predict, top=top), PREDICTION_FIELDS)
    return _answers(question, articles, years, stored_models(snapshot, years, settings), prepare)


def assess(
    articles: DataFrame,
    years: Collection[int],
    snapshot: Snapshot,
    prepare: Callable[[DataFrame], DataFrame],
    settings: Settings,
) -> DataFrame:
    """As `score`, with an Assessment for each article."""
    question = Question(ModelSet.assess, ASSESSMENT_FIELDS)
    return _answers(question, articles, years, stored_models(snapshot, years, settings), prepare)


def _answers(
    question: Question,
    articles: DataFrame,
    years: Collection[int],
    models: ModelSet,
    prepare: Callable[[DataFrame], DataFrame],
) -> DataFrame:
    spark, schema = articles.sparkSession, from_arrow_schema(pa.schema([*ARTICLE_FIELDS, *question.fields]))
    owned, scored = years_by_period(list(models.packed), years), []
    for packed in _passes(models):
        own = prepare(articles.where(F.col("year").isin([year for period in packed for year in owned[period]])))
        shipped = ship(spark, replace(models, packed=packed))
        needed = [name for name in (*ARTICLE_FIELDS.names, "tokens", "embedding") if name in own.columns]
        scored.append(map_in_arrow(own.select(*needed), partial(_answer, question, shipped), schema))
    if not scored:
        # Without the limit, Spark would run a Python task on each core to find no rows.
        return spark.createDataFrame([], schema).limit(0)
    return reduce(lambda first, second: first.union(second), scored)


def _passes(models: ModelSet) -> list[dict[Period, bytes]]:
    passes: list[dict[Period, bytes]] = []
    for period, model in models.packed.items():
        if not passes or sum(map(len, passes[-1].values())) + len(model) > BYTES_PER_PASS:
            passes.append({})
        passes[-1][period] = model
    return passes


def _answer(
    question: Question, shipped: Shipped[ModelSet], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    # A copy, so that what it unpacks goes with this task.
    models = replace(shipped.value, unpack_one_at_a_time=True)
    for batch in filter(len, batches):
        found = question.ask(models, Documents.from_table(batch), batch["year"].to_numpy())
        names = [*ARTICLE_FIELDS.names, *found.column_names]
        yield from pa.table([*batch.select(ARTICLE_FIELDS.names).columns, *found.columns], names).to_batches()
