"""Launching the JVM that Spark runs in, when spark-submit has not."""

import atexit
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway

from driftcat.errors import SetupError
from driftcat.runtime import class_archive
from driftcat.runtime.java import check_java, find_java
from driftcat.runtime.releases import refuse_connect, release_of
from driftcat.settings.job import SparkSettings

DAEMON, OWN_DAEMON = "spark.python.daemon.module", "driftcat.runtime.daemon"

MEMORY_OPTIONS = (
    "-XX:+UseParallelGC",
    # Without these three, loading Spark's classes and growing the heap each set off several full collections.
    "-XX:MetaspaceSize=512m",
    "-XX:NewSize=400m",
    "-XX:InitialRAMPercentage=10",
    "-XX:ReservedCodeCacheSize=400m",
    # Halves a night's page faults. Only Java for Linux knows it.
    *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),
)
# Most of Spark's code runs too few times to repay the optimising compiler, so a brief job does without it. It also
# collects garbage sooner than it touches new memory.
BRIEF_OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:MaxNewSize=400m")
# In a long one, only the loops over data reach it. Gathering profiles for it would slow all other code by a third.
LONG_OPTIONS = (
    "-XX:Tier4InvocationThreshold=200000",
    "-XX:Tier4MinInvocationThreshold=40000",
    "-XX:Tier4CompileThreshold=400000",
    "-XX:Tier4BackEdgeThreshold=800000",
    "-XX:+UnlockDiagnosticVMOptions",
    *(f"-XX:-C1Profile{kind}" for kind in ("Branches", "Calls", "VirtualCalls", "InlinedCalls", "Checkcasts")),
)


@contextmanager
def launching_jvm(settings: SparkSettings, verbose: bool, is_brief: bool = False) -> Iterator[None]:
    """The block runs while the JVM starts, unless there is one already."""
    if "SPARK_REMOTE" in os.environ:
        raise refuse_connect()
    if "PYSPARK_GATEWAY_PORT" in os.environ or SparkContext._gateway is not None:
        yield
        return
    java = find_java()
    check_java(java.version, release_of(pyspark.__version__, has_own_delta=True))
    conf = SparkConf(loadDefaults=False).setMaster(settings.master).setAppName("driftcat")
    if settings.master.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        conf.set(DAEMON, OWN_DAEMON)
    conf.set("spark.driver.memory", settings.driver_memory)
    classes = class_archive.folder_for(java, [*MEMORY_OPTIONS, settings.driver_memory])
    options = [*MEMORY_OPTIONS, *(BRIEF_OPTIONS if is_brief else LONG_OPTIONS)]
    options += class_archive.jvm_options(classes) if classes else []
    conf.set("spark.driver.extraJavaOptions", " ".join(options))
    # Failures reach Python as exceptions, so nothing is lost with the JVM's own output.
    output = None if verbose else subprocess.DEVNULL
    with ThreadPoolExecutor(1) as pool:
        launch = pool.submit(launch_gateway, conf, popen_kwargs={"stdout": output, "stderr": output})
        yield
    try:
        gateway = launch.result()
    except PySparkRuntimeError as error:
        raise SetupError("Spark did not start. Check the [spark] settings; --verbose shows its own words.") from error
    SparkContext._ensure_initialized(gateway=gateway)
    _choose_plain_blas(gateway.jvm)
    if classes:
        atexit.register(class_archive.save, gateway, classes)


def _choose_plain_blas(jvm: Any) -> None:
    """From Java 16, MLlib's BLAS uses the vector API, which takes LDA over twice as long under these options.

    It has no setting for that, and chooses once, by this property.
    """
    version = jvm.System.setProperty("java.version", "11")
    try:
        getattr(jvm, "dev.ludovic.netlib.blas.BLAS").getInstance()
    finally:
        jvm.System.setProperty("java.version", version)
