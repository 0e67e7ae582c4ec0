"""A store's sentence vectors. Each text is encoded once, even if a run is killed on the way."""

import hashlib

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.encoder.packed import PackedEncoder
from driftcat.scoring.encoding import chunks_with_progress, encoding_with
from driftcat.store.encoder import stored_encoder
from driftcat.store.snapshot import Snapshot
from driftcat.store.writing.transaction import PROGRESS, Transaction

KEY = ["id", "content"]
SAVED = "id string, content bigint, embedding binary"


def with_embeddings(articles: DataFrame, snapshot: Snapshot) -> DataFrame:
    """Stored articles with their `embedding`, if the store has an encoder."""
    if not snapshot.settings.method_encoder:
        return articles
    return articles.join(snapshot.table("embeddings").select(*KEY, "embedding"), KEY)


def encode_missing(working: Transaction, articles: DataFrame) -> None:
    keys = working.stage(
        "unencoded", articles.select(KEY).join(working.table("embeddings"), KEY, "left_anti").distinct()
    )
    working.run.counts["encoded"] = 0
    if keys.isEmpty() or not (encoder := stored_encoder(working)):
        return
    folder = working.store.path(f"{PROGRESS}/{hashlib.sha256(repr(encoder.identity).encode()).hexdigest()[:16]}")
    waiting = (
        keys.join(working.store.parquet(SAVED, folder), KEY, "left_anti")
        if working.store.files.exists(folder)
        else keys
    )
    working.run.counts["encoded"] = count = waiting.count()
    if count:
        _encode_into(folder, waiting, count, encoder, working)
    # A job that was killed as it committed can leave a file that is then written again.
    saved = working.store.parquet(SAVED, folder).join(keys, KEY, "left_semi").dropDuplicates(KEY)
    working.append(
        "embeddings", saved.withColumns({"model": F.lit(encoder.model), "revision": F.lit(encoder.revision)})
    )


def _encode_into(folder: str, keys: DataFrame, count: int, encoder: PackedEncoder, working: Transaction) -> None:
    spark, draw = working.spark, F.pmod(F.xxhash64("id"), 2**32) / 2**32
    starts = (F.substring(name, 1, encoder.max_characters).alias(name) for name in ("title", "text"))
    texts = working.table("articles").join(keys, KEY, "left_semi").select(*KEY, *starts, draw.alias("draw"))
    # Sorted, so that each chunk reads only its own row groups.
    texts = working.stage("texts to encode", texts.sortWithinPartitions("draw"))
    encode = encoding_with(encoder, spark)
    for chunk, chunks in chunks_with_progress(count, spark):
        part = texts.where((F.col("draw") >= chunk / chunks) & (F.col("draw") < (chunk + 1) / chunks))
        encoded = encode(part.repartition(spark.sparkContext.defaultParallelism))
        encoded.select(*KEY, "embedding").write.parquet(folder, mode="append")
