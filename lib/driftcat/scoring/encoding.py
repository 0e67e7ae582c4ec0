"""Encoding articles on the executors."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from driftcat.encoder.packed import PackedEncoder, needing_extra
from driftcat.runtime.executors import check_executors, checked
from driftcat.runtime.shipping import ship

log = logging.getLogger(__name__)

# About half a minute's work, which is the most that a kill loses.
ARTICLES_PER_TASK = 1_500
PACKAGES = ("onnxruntime", "tokenizers")


def encoding_with(encoder: PackedEncoder, spark: SparkSession) -> Callable[[DataFrame], DataFrame]:
    """A function that adds `embedding` to articles. The encoder is shipped once, however often it is called."""
    # On the driver, a missing extra gives a plain message and not a failed task.
    with needing_extra():
        import onnxruntime  # noqa: F401
    check_executors(spark, packages=PACKAGES)
    shipped = ship(spark, encoder)

    def encode(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in filter(len, batches):
            embeddings = shipped.value.encode(batch["title"].to_pylist(), batch["text"].to_pylist())
            yield batch.append_column("embedding", pa.array(map(bytes, embeddings), pa.binary()))

    task = checked(spark, encode, PACKAGES)
    return lambda articles: articles.mapInArrow(task, StructType(list(articles.schema)).add("embedding", "binary"))


def chunks_with_progress(articles: int, spark: SparkSession) -> Iterator[tuple[int, int]]:
    """Each chunk's number, and how many there are. The caller encodes and saves one chunk at each turn."""
    chunks, started = -(-articles // (ARTICLES_PER_TASK * spark.sparkContext.defaultParallelism)), time.monotonic()
    for chunk in range(chunks):
        estimate = timedelta(seconds=round((time.monotonic() - started) * (chunks - chunk) / chunk)) if chunk else None
        left = f"; about {estimate} to go" if chunk else ""
        log.info("Encoded %d%% of %s articles%s", 100 * chunk // chunks, f"{articles:,}", left)
        yield chunk, chunks
