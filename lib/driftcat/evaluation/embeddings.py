"""A corpus's sentence vectors, kept with the finished experiments so that an interrupted run goes on from them."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession

from driftcat.encoder.packed import PackedEncoder
from driftcat.evaluation.corpus import digest
from driftcat.runtime.releases import from_arrow, to_arrow
from driftcat.scoring.encoding import chunks_with_progress, encoding_with
from driftcat.writers.local import replacing


def corpus_embeddings(spark: SparkSession, articles: pa.Table, encoder: PackedEncoder, folder: Path) -> np.ndarray:
    """A row for each of the articles, which have `id`, `title` and `text` and are in the order of their ids."""
    encode, paths = encoding_with(encoder, spark), []
    for chunk, chunks in chunks_with_progress(len(articles), spark):
        part = articles[len(articles) * chunk // chunks : len(articles) * (chunk + 1) // chunks]
        paths.append(folder / f"{digest(encoder.identity, part.to_pydict())}.npy")
        if not paths[-1].exists():
            encoded = encode(from_arrow(spark, part).repartition(spark.sparkContext.defaultParallelism))
            rows = to_arrow(encoded.select("id", "embedding")).sort_by("id")["embedding"].to_pylist()
            with replacing(paths[-1]) as unfinished, unfinished.open("wb") as file:
                np.save(file, [np.frombuffer(row, np.int8) for row in rows])
    return np.concatenate([np.load(path) for path in paths])
