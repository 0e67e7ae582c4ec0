"""A submission costs a minute or two, so each is a fixture that several tests look at."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cluster.servers import SPARK_HOME, Cluster, ObjectStore
from driftcat.runtime.jars import cache_folder
from driftcat.sample import YEARS, sample_articles

PROJECT = Path(__file__).parents[2]
BUNDLE_SCRIPT = PROJECT / "scripts" / "bundle.py"
STORE = "s3a://archive/store"
# Two periods, so that there is fitting for two executors.
SETTINGS = ["--config", "conf/cluster.toml", "--set", "periods.min_articles=300", "--set", "periods.max_count=2"]
# The method that is sure to use both MLlib's LDA and boosting.
TBTL = ["--method", "tbtl", "--set", "lda.iterations=3", "--set", "lda.topics=4", "--set", "papers.rounds=3"]
SMALL_CLUSTER = [
    *("--total-executor-cores", "2", "--executor-cores", "1", "--executor-memory", "1g", "--driver-memory", "2g"),
    *("--conf", "spark.sql.shuffle.partitions=2", "--conf", "spark.databricks.delta.snapshotPartitions=1"),
    *("--conf", "spark.sql.sources.parallelPartitionDiscovery.parallelism=2"),
    # Spark would otherwise keep a short stage on the executor that holds its input.
    *("--conf", "spark.locality.wait=0"),
]
# Each command in a JVM of its own would pay for Spark's start again.
SEVERAL_COMMANDS = """
import json, sys
from driftcat.cli.main import main
for arguments in json.loads(sys.argv[1]):
    main(arguments, standalone_mode=False)
"""


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


@pytest.fixture(scope="session")
def bundle_script():
    return SimpleNamespace(**runpy.run_path(str(BUNDLE_SCRIPT)))


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    """Built afresh, unless DRIFTCAT_BUNDLE names one from `make bundle S3=1 ENCODER=1`."""
    if built := os.environ.get("DRIFTCAT_BUNDLE"):
        yield Path(built).resolve()
        return
    folder = tmp_path_factory.mktemp("bundle")
    subprocess.run([sys.executable, BUNDLE_SCRIPT, folder, "--s3", "--encoder"], check=True)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def s3(tmp_path_factory, bundle_script):
    weed = cache_folder() / "seaweedfs" / "bin" / "weed"
    if not weed.exists():
        bundle_script.create_conda_environment(weed.parents[1], "seaweedfs=4.18")
    store = ObjectStore(weed, tmp_path_factory.mktemp("s3"))
    try:
        store.wait_until_ready()
        yield store
    finally:
        store.process.kill()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, s3):
    started = Cluster(tmp_path_factory.mktemp("cluster"), s3.spark_properties)
    yield started
    started.stop()


@pytest.fixture(scope="session")
def submit(cluster, bundle):
    """The command in docs/cluster.md. Without `ship`, its variant for a bundle that every node mounts."""

    def start(name, *job, options=(), ship=False, master=cluster.url):
        command = ["./submit", "--master", master, "--name", name, *SMALL_CLUSTER]
        command += ["--conf", "spark.eventLog.enabled=true"]
        if not ship:
            command += ["--conf", "spark.archives=", "--conf", f"spark.pyspark.python={bundle}/environment/bin/python"]
        return cluster.run(
            name, [*command, *options, *job], bundle, SPARK_SUBMIT=str(SPARK_HOME / "bin" / "spark-submit")
        )

    return start


@pytest.fixture(scope="session")
def run_commands(submit, files):
    script = files / "several_commands.py"
    script.write_text(SEVERAL_COMMANDS)
    return lambda name, commands, **how: submit(name, script, json.dumps(commands, default=str), **how).finish()


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """The archive, which is just large enough for two tokenising tasks, and a night with a correction in it."""
    folder, articles = tmp_path_factory.mktemp("files"), sample_articles(per_year=150)
    archive = [article for article in articles if article["date"] < str(YEARS[-1])]
    corrected = archive[-1] | {"text": archive[0]["text"]}
    (folder / "archive.jsonl").write_bytes(json_lines(archive))
    (folder / "night.jsonl").write_bytes(json_lines([*articles[len(archive) :], corrected]))
    return folder


@pytest.fixture(scope="session")
def run_locally(run_commands, cluster):
    """The same bundle in local mode, to compare with."""
    options = ["--conf", f"spark.executorEnv.NUMBA_CACHE_DIR={cluster.folder}/numba-cache"]
    return lambda *commands: run_commands("local", commands, master="local[1]", options=options)


@pytest.fixture(scope="session")
def local(run_locally, files, tmp_path_factory):
    out = tmp_path_factory.mktemp("local")
    store = ("--store", out / "store")
    run_locally(
        ["reindex", files / "archive.jsonl", *store, *SETTINGS, *TBTL],
        ["reindex", files / "night.jsonl", *store],
        ["predict", files / "night.jsonl", *store, "--output", out / "predicted.jsonl"],
    )
    return out


@pytest.fixture(scope="session")
def s3_build(cluster, s3, submit, files):
    """With no worker, a job holds the store and waits. That leaves nothing in this sequence to timing."""
    cluster.kill_workers("one", "two")
    archive = s3.put("incoming/archive.jsonl", (files / "archive.jsonl").read_bytes())
    job = ["jobs/reindex.py", archive, "--store", STORE, *SETTINGS, *TBTL]
    at_once = ["--conf", "spark.scheduler.minRegisteredResourcesRatio=0"]

    dead = submit("dead-writer", *job, options=at_once)
    dead.wait_until(lambda: s3.get("store/_lock"))
    dead.kill()
    dead_holder = s3.get("store/_lock").split()[0]

    build = submit("first-build", *job, options=at_once, ship=True)
    build.wait_until(lambda: not (s3.get("store/_lock") or dead_holder).startswith(dead_holder))
    second = submit("second-writer", *job, options=at_once).finish(status=2)
    cluster.start_workers()
    return SimpleNamespace(build=build.finish(), second_writer=second)


@pytest.fixture(scope="session")
def night(s3_build, cluster, s3, submit, files):
    cluster.start_workers()
    s3.put("incoming/night.jsonl", (files / "night.jsonl").read_bytes())
    return submit(
        "night", "jobs/reindex.py", "s3a://archive/incoming", "--store", STORE, "--verbose", ship=True
    ).finish()


@pytest.fixture(scope="session")
def reading(night, cluster, run_commands):
    cluster.start_workers()
    store = ("--store", STORE)
    commands = [
        ["export", "predictions", *store, "--output", "s3a://archive/out/predictions.jsonl"],
        ["predict", "s3a://archive/incoming/night.jsonl", *store, "--output", "s3a://archive/out/predicted.jsonl"],
        ["predict", "s3a://archive/incoming", *store, "--output", "s3a://archive/out/all.parquet"],
        ["report", *store, "--output", "s3a://archive/out/report.html"],
        ["status", *store, "--json"],
    ]
    return run_commands("reading", commands)
