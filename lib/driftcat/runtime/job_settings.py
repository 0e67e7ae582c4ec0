"""The SQL settings that hold for the length of a job, on a caller's session too."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pyspark.sql import SparkSession

from driftcat.runtime.delta import OPTIMIZE, ROWS_PER_FILE
from driftcat.runtime.executors import naming_odd_executors
from driftcat.runtime.releases import ROWS_PER_BATCH_BEFORE_4, is_connect, numbers, refuse_connect, session_values

UNIQUE_COLUMNS = ("id", "title", "text", "tokens", "raw", "content", "revision", "row", "position")

# These only affect speed, so a session's own values are respected.
PREFERRED = {
    # An Arrow batch of long articles must fit in a worker's memory.
    "spark.sql.execution.arrow.maxBytesPerBatch": "16m",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "10000",
    "spark.sql.parquet.columnarReaderBatchSize": "512",
    # Each task then writes a file small enough to rewrite for one corrected article.
    "spark.sql.files.maxPartitionBytes": "64m",
    # Broadcasting a table of ids is far cheaper than shuffling the text that it is joined to.
    "spark.sql.autoBroadcastJoinThreshold": "32m",
    # A broadcast may queue behind a long job of the same run. Only adaptive execution waives this limit by itself.
    "spark.sql.broadcastTimeout": "-1",
    # With small row groups and a Bloom filter on each, a correction reads a few thousand articles and not all.
    "parquet.block.size": str(4 << 20),
    "parquet.block.row.count.limit": "20000",
    "parquet.bloom.filter.enabled#id": "true",
    "parquet.bloom.filter.fpp#id": "0.001",
    # Each filter is as small as its ids allow, from 1 MB down through so many halvings.
    "parquet.bloom.filter.adaptive.enabled": "true",
    "parquet.bloom.filter.candidates.number": "10",
    # These never repeat, which Parquet would find out anew in each row group.
    **{f"parquet.enable.dictionary#{column}": "false" for column in UNIQUE_COLUMNS},
    # Describing each plan in full for the web UI takes a fifth of a night's CPU.
    "spark.sql.ui.explainMode": "simple",
    # The queries state their own filters, and inferring more takes a twentieth of it.
    "spark.sql.constraintPropagation.enabled": "false",
}

# Options for writing a file in which no id will be looked up.
PLAIN_PARQUET = {
    "parquet.block.size": str(128 << 20),
    "parquet.block.row.count.limit": str(2**31 - 1),
    "parquet.bloom.filter.enabled#id": "false",
}

# Other values would change what a store holds or shows. None stands for unset.
REQUIRED: dict[str, str | None] = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.caseSensitive": "false",
    "spark.sql.execution.arrow.useLargeVarTypes": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.parquet.binaryAsString": "false",
    "spark.sql.parquet.compression.codec": "snappy",
    "spark.sql.parquet.writeLegacyFormat": "false",
    "spark.sql.parser.quotedRegexColumnNames": "false",
    "spark.sql.runSQLOnFiles": "true",
    "spark.sql.sources.partitionOverwriteMode": "static",
    "spark.sql.variable.substitute": "false",
    # Each write is exactly one commit, which is how a run knows its versions.
    "spark.databricks.delta.autoCompact.enabled": "false",
    "spark.databricks.delta.skipRecordingEmptyCommits": "false",
    "spark.databricks.delta.stalenessLimit": None,
    # With these, Delta takes a write for a repeat of the caller's and skips it.
    "spark.databricks.delta.write.txnAppId": None,
    "spark.databricks.delta.write.txnVersion": None,
    # Delta judges a version by its own age, but a table's version can be months older than the run that names it.
    "spark.databricks.delta.vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration": "false",
    # New rows may replace others that are named by their ids.
    "spark.databricks.delta.replaceWhere.constraintCheck.enabled": "false",
    "spark.databricks.delta.replaceWhere.dataColumns.enabled": "true",
    # Delta sets this at each commit, and a caller may be relying on it for their own.
    "spark.databricks.delta.lastCommitVersionInSession": None,
}
# A job sets these for each table that it writes, so one that joins it leaves them alone.
SET_BY_WRITES = (ROWS_PER_FILE, f"{OPTIMIZE}.minFileSize", f"{OPTIMIZE}.maxFileSize")
# What a session gives each new table, such as deletion vectors or column mapping.
TABLE_DEFAULTS = "spark.databricks.delta.properties.defaults."

# So few partitions leave adaptive execution nothing to merge, and planning each stage again takes a tenth of a night.
FEW_CORES = 4

# Jobs in several threads can share a session. The last one to end gives its settings back.
_access = threading.Lock()
_jobs: Counter[SparkSession] = Counter()
_found: dict[SparkSession, dict[str, str | None]] = {}


@contextmanager
def job_settings(spark: SparkSession) -> Iterator[None]:
    if is_connect(spark):
        raise refuse_connect()
    with _access:
        given = session_values(spark)
        wanted = _wanted(spark, given) | dict.fromkeys(() if _jobs[spark] else SET_BY_WRITES)
        _found[spark] = {key: given.get(key) for key in wanted} | _found.get(spark, {})
        _apply(spark, wanted)
        _jobs[spark] += 1
    try:
        with naming_odd_executors():
            yield
    finally:
        with _access:
            _jobs[spark] -= 1
            if not _jobs[spark]:
                del _jobs[spark]
                _apply(spark, _found.pop(spark))


def _wanted(spark: SparkSession, given: Mapping[str, str]) -> dict[str, str | None]:
    preferred = PREFERRED
    if numbers(spark.version) < (4,):
        preferred = preferred | {
            "spark.sql.execution.arrow.maxRecordsPerBatch": str(ROWS_PER_BATCH_BEFORE_4),
            # Its Parquet gives every filter the largest size.
            "parquet.bloom.filter.max.bytes": str(64 << 10),
        }
    if str(spark.sparkContext.master).startswith("local"):
        # The defaults suit a cluster: on a few cores they make each small Delta table cost seconds.
        cores = spark.sparkContext.defaultParallelism
        preferred = preferred | {
            "spark.sql.shuffle.partitions": str(cores),
            "spark.sql.sources.parallelPartitionDiscovery.parallelism": str(cores),
            "spark.sql.sources.parallelPartitionDiscovery.threshold": "10000",
            "spark.databricks.delta.snapshotPartitions": "1",
            "spark.sql.adaptive.enabled": str(cores > FEW_CORES).lower(),
        }
    table_defaults = dict.fromkeys(key for key in given if key.startswith(TABLE_DEFAULTS))
    return {key: value for key, value in preferred.items() if key not in given} | table_defaults | REQUIRED


def _apply(spark: SparkSession, values: Mapping[str, str | None]) -> None:
    for key, value in values.items():
        if value is None:
            spark.conf.unset(key)
        else:
            spark.conf.set(key, value)
