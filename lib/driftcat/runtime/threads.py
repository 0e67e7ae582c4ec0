"""Submitting several small Spark jobs at once, since each spends most of its time waiting on the driver."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from pyspark.sql import SparkSession

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 16


def side_by_side(spark: SparkSession, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Results in the items' order. After a failure, work under way is waited for and the rest is dropped."""

    def activate() -> None:
        # Delta finds its session through a thread-local variable.
        spark._jsparkSession.setActiveSession(spark._jsparkSession)

    threads = min(MAX_THREADS, max(2, spark.sparkContext.defaultParallelism))
    with ThreadPoolExecutor(threads, initializer=activate) as pool:
        return list(pool.map(work, items))
