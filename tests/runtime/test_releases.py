import tomllib
from pathlib import Path

import pyarrow as pa
import pytest
from packaging.requirements import Requirement

from driftcat.errors import SetupError
from driftcat.runtime import delta, releases, session
from driftcat.runtime.jars import jars_of
from driftcat.runtime.releases import RELEASES, from_arrow, release_of, to_arrow

PROJECT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("spark_version", "jar"),
    [
        ("3.5.2", "delta-spark_2.12-3.2.0.jar"),
        ("3.5.3", "delta-spark_2.12-3.3.3.jar"),
        ("3.5.5-amzn-1", "delta-spark_2.12-3.3.3.jar"),
        ("4.0.0", "delta-spark_2.13-4.0.1.jar"),
        ("4.0.1", "delta-spark_4.0_2.13-4.4.1.jar"),
        ("4.1.0", "delta-spark_4.1_2.13-4.4.1.jar"),
        ("4.2.0", "delta-spark_4.2_2.13-4.4.1.jar"),
    ],
)
def test_each_spark_gets_the_delta_that_supports_it(spark_version, jar):
    assert jars_of(release_of(spark_version))[0].name == jar


@pytest.mark.parametrize("version", ["3.4.4", "4.2.1", "4.3.0", "4.10.0", "3.5", "latest"])
def test_other_releases_are_refused(version):
    with pytest.raises(SetupError, match=f"This is Spark {version}, but"):
        release_of(version)


def test_a_later_patch_needs_the_clusters_own_delta():
    assert release_of("4.2.1", has_own_delta=True).series == "4.2"
    assert release_of("4.0.1", has_own_delta=True) == release_of("4.0.1")
    with pytest.raises(SetupError):
        release_of("4.3.0", has_own_delta=True)


def test_a_bundle_for_another_spark_is_refused():
    jars = "file:/bundle/jars/delta-storage-4.4.1.jar,file:/bundle/jars/delta-spark_4.1_2.13-4.4.1.jar"
    releases.check_submitted_jars(jars, "4.1.2")
    releases.check_submitted_jars("delta-spark_2.13-3.3.3.jar", "3.5.6")
    with pytest.raises(SetupError, match=r"for Spark 4\.1.*SPARK=3\.5\.6"):
        releases.check_submitted_jars(jars, "3.5.6")


def test_pip_accepts_every_release_of_the_table():
    needs = map(Requirement, tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"])
    [accepted] = (need.specifier for need in needs if need.name == "pyspark")
    assert all(f"{release.series}.{patch}" in accepted for release in RELEASES for patch in release.patches)
    assert "4.2.1" not in accepted


@pytest.mark.parametrize("largest_in_task", [1 << 20, 100], ids=["in the task", "by broadcast"])
def test_rows_go_to_spark_and_back_in_order(spark, monkeypatch, largest_in_task):
    monkeypatch.setattr(releases, "LARGEST_TABLE_IN_TASK", largest_in_task)
    rows = pa.table({"a": range(50), "b": [None, [], ["é", None]] * 16 + [None] * 2})
    frame = from_arrow(spark, pa.concat_tables([rows[:20], rows[:0], rows[20:]]), "n int, words array<string>")
    assert ("LocalRelation" in frame._jdf.queryExecution().analyzed().toString()) == (largest_in_task > 100)
    assert to_arrow(frame).to_pydict() == {"n": list(range(50)), "words": rows["b"].to_pylist()}
    assert to_arrow(frame.limit(0)).schema.field("n").type == pa.int32()


def test_a_callers_session_with_an_old_delta_is_refused(spark, monkeypatch):
    session.check_session(spark)
    monkeypatch.setattr(delta, "delta_version", lambda _: "3.1.0")
    with pytest.raises(SetupError, match=r"Delta 3\.1\.0 is too old"):
        session.check_session(spark)
