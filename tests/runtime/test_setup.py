import numpy as np
import pytest
from scipy import sparse

from driftcat.errors import SetupError
from driftcat.methods.contract import TopicJob
from driftcat.runtime import session
from driftcat.runtime.jars import delta_jars
from driftcat.runtime.java import check_java, find_java
from driftcat.runtime.releases import release_of
from driftcat.training.spark_cluster import SparkCluster


def test_missing_java_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(SetupError, match=r"no java under JAVA_HOME.*Install Java 17"):
        find_java()


@pytest.mark.parametrize(("version", "release"), [("1.8.0_402", 8), ("11.0.2", 11), ("25", 25)])
def test_wrong_java_is_named(tmp_path, monkeypatch, version, release):
    java = tmp_path / "bin" / "java"
    java.parent.mkdir()
    java.write_text(f"#!/bin/sh\necho 'openjdk version \"{version}\"' >&2\n")
    java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(SetupError, match=f"is Java {release}, but driftcat on Spark 4.1 needs 17 or 21"):
        check_java(find_java().version, release_of("4.1.4"))


def test_a_missing_jar_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"delta-spark_4\.1_2\.13-4\.4\.1\.jar is missing"):
        delta_jars(release_of("4.1.4"), str(tmp_path))


def test_a_jar_that_was_copied_in_part_is_named(tmp_path):
    release = release_of(session.pyspark.__version__)
    for jar in delta_jars(release):
        (tmp_path / jar.name).write_bytes(jar.read_bytes())
    [spark_jar, storage_jar] = delta_jars(release, str(tmp_path))
    storage_jar.write_bytes(storage_jar.read_bytes()[:-1])
    with pytest.raises(SetupError, match=f"{storage_jar.name} has the wrong checksum"):
        delta_jars(release, str(spark_jar.parent))


def test_a_spark_that_does_not_match_delta_is_named(monkeypatch):
    monkeypatch.setattr(session.SparkSession, "getActiveSession", lambda: None)
    monkeypatch.delenv("PYSPARK_GATEWAY_PORT", raising=False)
    monkeypatch.setattr(session.SparkContext, "_gateway", None)
    monkeypatch.setattr(session.pyspark, "__version__", "4.3.0")
    with pytest.raises(SetupError, match=r"This is Spark 4\.3\.0"):
        session.start_spark()


def test_lda_finds_planted_topics_repeatably_and_leaves_nothing_cached(spark):
    blocks = np.kron(np.eye(2), np.ones((30, 10)))
    frequencies = np.vstack([np.random.default_rng(0).poisson(2 * blocks), np.zeros((1, 20))])
    job = TopicJob(sparse.csr_array(frequencies), topics=2, iterations=10, batch_share=0.5, seed=0)
    cached = set(spark.sparkContext._jsc.getPersistentRDDs())
    first, second = SparkCluster(spark).topic_shares([job, job])
    topics = first.argmax(axis=1)
    assert {(*set(topics[:30]), *set(topics[30:60]))} <= {(0, 1), (1, 0)}
    assert not first[-1].any()
    assert np.array_equal(first, second)
    assert set(spark.sparkContext._jsc.getPersistentRDDs()) <= cached
