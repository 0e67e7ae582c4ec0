"""Delta's own operations, called in the JVM. Its Python package would tie driftcat to one release of Spark."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from py4j.java_gateway import JavaClass
from pyspark.sql import DataFrame, SparkSession

from driftcat.runtime.files import Files

EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"
CATALOG = "org.apache.spark.sql.delta.catalog.DeltaCatalog"
OPTIMIZE = "spark.databricks.delta.optimize"
ROWS_PER_FILE = "spark.sql.files.maxRecordsPerFile"
# Compaction takes at least the files under this size. On Spark 3.5 even one row takes 64 KB, for its Bloom filter.
SMALL_FILE_BYTES = 256 << 10


def delta_version(jvm: Any) -> str | None:
    """The release of Delta that this JVM has loaded, if any."""
    package = getattr(jvm, "io.delta.package")
    return package.VERSION() if isinstance(package, JavaClass) else None


def delta_log(spark: SparkSession, path: str) -> Any:
    """Delta's own view of a table's log, which it keeps for the session's later reads and writes."""
    files = Files(spark)
    logs = getattr(files.jvm, "org.apache.spark.sql.delta.DeltaLog")
    return logs.forTable(spark._jsparkSession, files.locate(path)[1])


def compact_into(spark: SparkSession, file_bytes: int) -> None:
    """From now on compaction merges the nights' small files into ones of this size, and leaves large ones alone."""
    spark.conf.set(f"{OPTIMIZE}.minFileSize", max(file_bytes // 8, SMALL_FILE_BYTES))
    spark.conf.set(f"{OPTIMIZE}.maxFileSize", file_bytes)


@contextmanager
def files_of_at_most(spark: SparkSession, rows: int) -> Iterator[None]:
    """A writer's option would not reach the files that Delta rewrites, which it would merge into ever larger ones."""
    spark.conf.set(ROWS_PER_FILE, rows)
    try:
        yield
    finally:
        spark.conf.unset(ROWS_PER_FILE)


class DeltaTable:
    """Each method makes at most one commit."""

    def __init__(self, spark: SparkSession, path: str) -> None:
        self._spark = spark
        self._table = getattr(spark._jvm, "io.delta.tables.DeltaTable").forPath(spark._jsparkSession, path)

    def delete(self, keys: DataFrame) -> None:
        """Delete the rows that match one of `keys` in every column of it."""
        self._merge(keys, keys.columns).whenMatched().delete().execute()

    def replace(self, rows: DataFrame, keys: Sequence[str], columns: Sequence[str], present: str) -> None:
        """Update or insert the rows whose column `present` is true, and delete what the others match."""
        values, condition = {column: f"new.{column}" for column in columns}, f"new.{present}"
        merge = self._merge(rows, keys).whenMatched(condition).updateExpr(values).whenMatched().delete()
        merge.whenNotMatched(condition).insertExpr(values).execute()

    def restore(self, version: int) -> None:
        self._table.restoreToVersion(version)

    def compact(self) -> bool:
        """Whether there was anything to compact, and so a commit."""
        result = DataFrame(self._table.optimize().executeCompaction(), self._spark)
        return result.collect()[0]["metrics"]["numFilesRemoved"] > 0

    def _merge(self, source: DataFrame, keys: Sequence[str]) -> Any:
        condition = " AND ".join(f"old.{key} = new.{key}" for key in keys)
        return self._table.alias("old").merge(source.alias("new")._jdf, condition)
