"""Starting Spark with Delta, or joining the JVM that spark-submit started."""

import os
import sys
from pathlib import Path
from typing import Any

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from driftcat.errors import SetupError
from driftcat.runtime import delta
from driftcat.runtime.jars import delta_jars
from driftcat.runtime.java import check_java
from driftcat.runtime.jvm import DAEMON, OWN_DAEMON, launching_jvm
from driftcat.runtime.releases import OLDEST_DELTA, Release, check_submitted_jars, numbers, release_of
from driftcat.settings.job import SparkSettings

CATALOG = "spark.sql.catalog.spark_catalog"
EXTENSIONS = "spark.sql.extensions"
JAR_LISTS = ("spark.jars", "spark.yarn.dist.jars")

DEFAULTS = {
    CATALOG: delta.CATALOG,
    "spark.ui.showConsoleProgress": "false",
    # Delta runs the same few queries for every table, and the default is too small to keep their code.
    "spark.sql.codegen.cache.maxEntries": "2000",
    # `limits` already caps everything that is collected.
    "spark.driver.maxResultSize": "0",
    # Spark runs one task per core, so a library's own threads would only compete.
    "spark.executorEnv.OMP_NUM_THREADS": "1",
    "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
}

LOCAL_DEFAULTS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
}

# Aids to debugging, which only a verbose session pays for.
TERSE_DEFAULTS = {
    # Noting the Python line that made each column takes six calls to the JVM.
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.sql.dataFrameQueryContext.enabled": "false",
    # With it, a DataFrame's tasks get other Python workers than an RDD's, and each kind takes a second to start.
    "spark.sql.execution.pyspark.udf.simplifiedTraceback.enabled": "false",
}

SMALL_PAGE_BYTES, MOST_PAGES_OF_A_TASK = 2 << 20, 8192


def start_spark(settings: SparkSettings | None = None, verbose: bool = False) -> SparkSession:
    """A session that can use Delta. Whatever was given to spark-submit wins over driftcat's defaults."""
    if active := SparkSession.getActiveSession():
        return active
    settings = settings or SparkSettings()
    with launching_jvm(settings, verbose):
        pass
    SparkContext._ensure_initialized()
    release = _checked_release(SparkContext._jvm)
    conf = SparkConf().setIfMissing("spark.master", settings.master).setIfMissing("spark.app.name", "driftcat")
    is_local = str(conf.get("spark.master")).startswith("local")
    if is_local:
        os.environ["PYSPARK_PYTHON"] = sys.executable
    for key, value in (
        DEFAULTS | (_local_defaults() if is_local else {}) | ({} if verbose else TERSE_DEFAULTS)
    ).items():
        conf.setIfMissing(key, value)
    if not verbose and not conf.contains("spark.log.level"):
        _log_only_errors(conf)
    _add_delta(conf, settings, release, is_local)
    if conf.get(DAEMON, None) == OWN_DAEMON:
        _start_python_workers(SparkContext.getOrCreate(conf))
    return SparkSession.builder.config(conf=conf).getOrCreate()


def check_session(spark: SparkSession) -> None:
    """Refuse a session that a store cannot be written through, whoever started it."""
    _checked_release(spark._jvm)
    has_extension = delta.EXTENSION in (spark.conf.get(EXTENSIONS, None) or "")
    if not (has_extension and delta.delta_version(spark._jvm)) or spark.conf.get(CATALOG, None) in (None, "builtin"):
        raise SetupError(
            f"This Spark session has no Delta Lake. Start it with Delta's jars, {EXTENSIONS}={delta.EXTENSION} "
            f"and {CATALOG}={delta.CATALOG}, or let `driftcat.start_spark()` make the session."
        )


def versions(spark: SparkSession) -> dict[str, str | None]:
    """What really runs in this session's JVM."""
    jvm: Any = spark._jvm
    return {"spark": spark.version, "delta": delta.delta_version(jvm), "java": jvm.System.getProperty("java.version")}


def _local_defaults() -> dict[str, str]:
    """Each join, sort and sum starts by zeroing a page, which would be 64 MB. A task's pages must span the heap."""
    jvm: Any = SparkContext._jvm
    page_bytes = max(SMALL_PAGE_BYTES, jvm.Runtime.getRuntime().maxMemory() // MOST_PAGES_OF_A_TASK)
    return LOCAL_DEFAULTS | {"spark.buffer.pageSize": str(page_bytes)}


def _start_python_workers(context: SparkContext) -> None:
    """Nobody waits for this job. The workers take a second to import their code, while the session uses one core."""
    context.parallelize([0], 1).map(str)._jrdd.countAsync()


def _checked_release(jvm: Any) -> Release:
    # SPARK_HOME can name another Spark than the one in pyspark.
    version = _scala_object("org.apache.spark.package").SPARK_VERSION()
    check_submitted_jars(" ".join(jvm.System.getProperty(name, "") for name in JAR_LISTS), version)
    own_delta = delta.delta_version(jvm)
    release = release_of(version, has_own_delta=own_delta is not None)
    if numbers(version)[:2] != numbers(pyspark.__version__)[:2]:
        raise SetupError(
            f"This is Spark {version} under PySpark {pyspark.__version__}. "
            f"Install pyspark=={version}, or unset SPARK_HOME."
        )
    check_java(jvm.System.getProperty("java.version"), release)
    if own_delta and (numbers(own_delta) < numbers(OLDEST_DELTA) or numbers(own_delta)[0] < numbers(version)[0]):
        raise SetupError(f"Delta {own_delta} is too old for driftcat on Spark {version}. Use Delta {release.delta}.")
    return release


def _scala_version(jvm: Any) -> str:
    return jvm.scala.util.Properties.versionNumberString().rpartition(".")[0]


def _scala_object(name: str) -> Any:
    return getattr(getattr(SparkContext._jvm, f"{name}$"), "MODULE$")


def _log_only_errors(conf: SparkConf) -> None:
    conf.set("spark.log.level", "ERROR")
    # Spark applies that only after its first lines. Its first use of a logger resets the level, so that comes first.
    jvm: Any = SparkContext._jvm
    utils = _scala_object("org.apache.spark.util.Utils")
    utils.log()
    utils.setLogLevel(jvm.org.apache.logging.log4j.Level.ERROR)


def _add_delta(conf: SparkConf, settings: SparkSettings, release: Release, is_local: bool) -> None:
    _extend_list(conf, EXTENSIONS, [delta.EXTENSION])
    jvm: Any = SparkContext._jvm
    if delta.delta_version(jvm):
        return
    if not release.delta_artifact.endswith(scala := _scala_version(jvm)):
        raise SetupError(f"This Spark is built with Scala {scala}. Submit with the jars of Delta for it, in --jars.")
    jars = [Path(jar).as_uri() for jar in delta_jars(release, settings.jars_folder)]
    # The JVM is running already, so `spark.jars` alone would reach the executors but not the driver.
    for jar in jars:
        jvm.Thread.currentThread().getContextClassLoader().addURL(jvm.java.net.URL(jar))
    if not is_local:
        _extend_list(conf, "spark.jars", jars)


def _extend_list(conf: SparkConf, key: str, values: list[str]) -> None:
    present = [value for value in str(conf.get(key, "")).split(",") if value]
    conf.set(key, ",".join(dict.fromkeys(present + values)))
