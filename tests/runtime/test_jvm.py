"""Each of these launches a JVM of its own."""

import json
import os
import subprocess
import sys

import pytest

from support import ARCHIVE, write_jsonl

# Runs a command as far as its first use of Spark, and describes the JVM that it was given.
PROBE = """
import json, os, sys
from pyspark import SparkContext
from driftcat.cli.main import main
from driftcat.runtime import session

def describe(*_):
    jvm = SparkContext._jvm
    blas = getattr(jvm, "dev.ludovic.netlib.blas.JavaBLAS").getInstance().getClass().getSimpleName()
    options = jvm.System.getProperty("spark.driver.extraJavaOptions")
    print(json.dumps([options, blas, jvm.System.getProperty("java.version")]), flush=True)
    os._exit(0)

session.start_spark = describe
main(sys.argv[1:])
"""


def run(*arguments, **variables):
    command = [sys.executable, "-c", PROBE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


@pytest.mark.parametrize(("is_built", "options", "is_brief"), [(1, [], True), (1, ["--full"], False), (0, [], False)])
def test_only_a_whole_build_gets_the_optimising_compiler(store, tmp_path, is_built, options, is_brief):
    feed = write_jsonl(tmp_path / "feed.jsonl", ARCHIVE[:3])
    done = run("reindex", feed, "--store", store if is_built else tmp_path / "new", *options)
    given, blas, version = json.loads(done.stdout)
    assert ("TieredStopAtLevel=1" in given) == is_brief
    assert blas == "Java11BLAS"
    assert "." in version


def test_spark_connect_is_refused_before_a_jvm_is_launched(store):
    done = run("maintain", "--store", store, SPARK_REMOTE="local", JAVA_HOME="/nowhere")
    assert (done.returncode, "Through Spark Connect" in done.stderr) == (2, True)


@pytest.mark.parametrize("command", [["maintain"], ["rollback", "--to", 1]])
def test_a_mistyped_store_is_named_without_java(tmp_path, command):
    done = run(*command, "--store", tmp_path / "typo", JAVA_HOME="/nowhere")
    assert (done.returncode, "holds no finished run" in done.stderr) == (2, True)
