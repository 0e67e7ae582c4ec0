"""A Spark Connect server on loopback. Its client has a process of its own, since it changes PySpark for good."""

import json
import os
import shutil
import sys

import pyspark
import pytest

import driftcat
from cluster.servers import LOOPBACK, SPARK_HOME, Process, free_ports
from driftcat.runtime import delta
from driftcat.runtime.jars import delta_jars
from driftcat.runtime.releases import release_of
from support import new_articles

pytestmark = pytest.mark.cluster

SCHEMA = "id string, date string, text string"
ROWS = [[row["id"], row["date"], row["text"]] for row in new_articles(30)] + [["bad", "no date", "試合"]]
CLIENT = """
import json, sys
from pyspark.sql import SparkSession
import driftcat
from driftcat.runtime import shipping

url, local, remote, rows, schema = json.loads(sys.argv[1])
spark = SparkSession.builder.remote(url).getOrCreate()
articles, found = spark.createDataFrame(rows, schema), {}
found["local"] = driftcat.Archive(local).predict(articles, top=2).collect()
# Now the models travel as large ones do.
shipping.LARGEST_VALUE_IN_PLAN = 0
archive = driftcat.Archive(remote, spark)
found["remote"] = archive.predict(articles, top=2).collect()
calls = {
    "reindex": lambda: archive.reindex(articles),
    "table": lambda: archive.table("labels"),
    "evaluate": lambda: driftcat.evaluate(articles, "results", spark),
    "paths": lambda: archive.predict("articles.jsonl"),
    "missing": lambda: driftcat.Archive(remote + "-missing", spark).predict(articles),
}
for name, call in calls.items():
    try:
        call()
    except driftcat.DriftcatError as error:
        found[name] = str(error)
with open("found.json", "w") as file:
    json.dump(found, file)
"""


@pytest.fixture(scope="module")
def found(first_build, tmp_path_factory):
    folder, [port] = tmp_path_factory.mktemp("connect"), free_ports(1)
    store = shutil.copytree(first_build / "store", folder / "store")
    settings = {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": port,
        "spark.ui.enabled": "false",
        "spark.sql.extensions": delta.EXTENSION,
        "spark.sql.catalog.spark_catalog": delta.CATALOG,
        "spark.sql.ansi.enabled": "false",
        "spark.databricks.delta.snapshotPartitions": 1,
        "spark.log.level": "INFO",
        # A place that the server can open and the client cannot.
        "spark.hadoop.fs.viewfs.mounttable.server.link./data": f"file:{folder}",
    }
    jars = os.pathsep.join(map(str, delta_jars(release_of(pyspark.__version__))))
    command = [SPARK_HOME / "bin" / "spark-submit", "--master", "local[2]", "--driver-class-path", jars]
    command += [f"--conf={key}={value}" for key, value in settings.items()]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    variables = os.environ | {"SPARK_LOCAL_IP": LOOPBACK, "PYSPARK_PYTHON": sys.executable, "SPARK_HOME": SPARK_HOME}
    started = [server := Process(command, folder / "server.log", cwd=folder, env=variables)]
    try:
        server.wait_until(lambda: "Spark Connect server started" in server.output)
        arguments = [f"sc://{LOOPBACK}:{port}", str(store), "viewfs://server/data/store", ROWS, SCHEMA]
        started.append(Process([sys.executable, "-c", CLIENT, json.dumps(arguments)], folder / "log", cwd=folder))
        started[-1].finish()
    finally:
        for process in started:
            process.kill()
    return json.loads((folder / "found.json").read_text())


@pytest.mark.parametrize("store", ["local", "remote"])
def test_predictions_equal_a_classic_sessions(found, store, first_build, spark):
    classic = driftcat.Archive(first_build / "store", spark).predict(spark.createDataFrame(ROWS, SCHEMA), top=2)
    assert found[store] == [list(row) for row in classic.collect()]
    assert len(found[store]) == len(ROWS)


def test_the_rest_is_refused_in_one_line(found):
    for call in ("reindex", "table", "evaluate"):
        assert "can only run `Archive.predict`" in found[call]
        assert "\n" not in found[call]
    assert "pass a DataFrame" in found["paths"]
    assert "holds no finished run" in found["missing"]
