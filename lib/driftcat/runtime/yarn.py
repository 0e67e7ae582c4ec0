"""Ending a YARN application so that a mistake can be told from a failure.

In cluster mode `spark-submit` exits with 1 for both, and YARN tries both again. A second attempt would find a
file that was set aside unchanged, only warn of it, and end well.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import BufferingHandler
from typing import Any

# scripts/submit looks for this in the application's diagnostics.
MISTAKE = "driftcat exit status 2"
LONGEST_MESSAGE = 4_000


@contextmanager
def reporting_mistakes() -> Iterator[None]:
    """Around a whole job. It does nothing but in a driver that YARN started."""
    log, errors = logging.getLogger("driftcat"), BufferingHandler(capacity=100)
    errors.setLevel(logging.ERROR)
    log.addHandler(errors)
    try:
        yield
    except SystemExit as ending:
        if ending.code == 2 and "APPLICATION_WEB_PROXY_BASE" in os.environ and "PYSPARK_GATEWAY_PORT" in os.environ:
            cause = " ".join(record.getMessage() for record in errors.buffer) or "The job's arguments are wrong."
            _fail_for_good(f"{MISTAKE}: {cause[:LONGEST_MESSAGE]}")
        raise
    finally:
        log.removeHandler(errors)


def _fail_for_good(diagnostics: str) -> None:
    """YARN starts no further attempt of an application that has signed off."""
    from py4j.protocol import Py4JJavaError
    from pyspark import SparkContext

    SparkContext._ensure_initialized()
    jvm: Any = SparkContext._jvm
    yarn = jvm.org.apache.hadoop.yarn
    client = yarn.client.api.AMRMClient.createAMRMClient()
    client.init(yarn.conf.YarnConfiguration(jvm.org.apache.spark.deploy.SparkHadoopUtil.get().conf()))
    client.start()
    # Spark has done this already, unless the mistake was found before it started.
    with suppress(Py4JJavaError):
        client.registerApplicationMaster("", 0, "")
    client.unregisterApplicationMaster(yarn.api.records.FinalApplicationStatus.FAILED, diagnostics, "")
