"""A method's heavy work on Spark: tasks on the executors, and MLlib's LDA."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from scipy import sparse

from driftcat.methods.contract import Item, Result, Shared, TopicJob
from driftcat.runtime.executors import checked
from driftcat.runtime.releases import from_arrow, to_arrow
from driftcat.runtime.threads import side_by_side


class SparkCluster:
    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark

    @property
    def cores(self) -> int:
        return self.spark.sparkContext.defaultParallelism

    def map(self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]) -> list[Result]:
        if not items:
            return []
        context, task = self.spark.sparkContext, checked(self.spark, task)
        broadcast = context.broadcast(shared)
        try:
            # Enough slices to even out unequal items, without paying a task's overhead for each small one.
            slices = min(len(items), 4 * self.cores)
            return context.parallelize(items, slices).map(lambda item: task(broadcast.value, item)).collect()
        finally:
            broadcast.destroy()

    def topic_shares(self, jobs: Sequence[TopicJob]) -> list[np.ndarray]:
        return side_by_side(self.spark, self._topic_shares, jobs)

    def _topic_shares(self, job: TopicJob) -> np.ndarray:
        from pyspark.ml.clustering import LDA
        from pyspark.ml.functions import vector_to_array

        if job.frequencies.nnz == 0:
            return np.zeros((job.frequencies.shape[0], job.topics))
        vectors = self._vectors(job.frequencies).cache()
        lda = LDA(
            k=job.topics,
            maxIter=job.iterations,
            subsamplingRate=job.batch_share,
            seed=job.seed,
            optimizer="online",
            learningOffset=job.learning_offset,
            docConcentration=[job.prior],
            topicConcentration=job.prior,
            optimizeDocConcentration=False,
        )
        try:
            topics = lda.fit(vectors).transform(vectors)
            shares = to_arrow(topics.select(vector_to_array(topics["topicDistribution"])))
        finally:
            vectors.unpersist()
        return shares.column(0).combine_chunks().flatten().to_numpy().reshape(-1, job.topics).copy()

    def _vectors(self, matrix: sparse.csr_array) -> DataFrame:
        from pyspark.ml.linalg import VectorUDT
        from pyspark.sql.types import StructField, StructType

        matrix = matrix.sorted_indices()
        rows, columns = matrix.shape
        offsets = matrix.indptr.astype(np.int32)
        # MLlib's own layout for a sparse vector, so that no row passes through a Python object.
        vectors = pa.StructArray.from_arrays(
            [
                np.zeros(rows, np.int8),
                np.full(rows, columns, np.int32),
                pa.ListArray.from_arrays(offsets, matrix.indices.astype(np.int32)),
                pa.ListArray.from_arrays(offsets, matrix.data.astype(np.float64)),
            ],
            ["type", "size", "indices", "values"],
        )
        plain, typed = (StructType([StructField("features", kind)]) for kind in (VectorUDT.sqlType(), VectorUDT()))
        # One partition in a fixed order makes the topics the same on any cluster.
        frame = from_arrow(self.spark, pa.table({"features": vectors}), plain).coalesce(1)
        # Spark has no cast from that layout to a vector, but takes it as one from a Python worker.
        return frame.mapInArrow(lambda batches: batches, typed)
