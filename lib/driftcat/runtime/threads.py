"""Submitting several small Spark jobs at once, since each spends most of its time waiting on the driver."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from pyspark.sql import SparkSession

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 16


def side_by_side(spark: SparkSession, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Results in the items' order. After a failure, work under way is waited for and the rest is dropped."""

    with _pool(spark, min(MAX_THREADS, max(2, spark.sparkContext.defaultParallelism))) as pool:
        return list(pool.map(work, items))


def together(spark: SparkSession, *steps: Callable[[], Any]) -> list[Any]:
    return side_by_side(spark, lambda step: step(), steps)


@contextmanager
def meanwhile(spark: SparkSession, work: Callable[[], object]) -> Iterator[None]:
    """Do the work while the block runs, and wait for it afterwards. If both fail, the block's error is raised."""
    with _pool(spark, 1) as pool:
        under_way = pool.submit(work)
        yield
        under_way.result()


def _pool(spark: SparkSession, threads: int) -> ThreadPoolExecutor:
    # Delta finds its session through a thread-local variable.
    return ThreadPoolExecutor(threads, initializer=lambda: spark._jsparkSession.setActiveSession(spark._jsparkSession))
