import pytest

from driftcat.runtime import class_archive
from driftcat.runtime.java import Java

JAVA = Java("/jdk/bin/java", "17.0.1", "OpenJDK 64-Bit Server VM (build 17.0.1+1, mixed mode, sharing)")


@pytest.fixture(autouse=True)
def spark_jar(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("SPARK_HOME", str(tmp_path / "spark"))
    for name in class_archive.CONFIGURATION_FOLDERS:
        monkeypatch.delenv(name, raising=False)
    jar = tmp_path / "spark" / "jars" / "spark.jar"
    jar.parent.mkdir(parents=True)
    jar.write_text("one")
    return jar


def test_another_java_or_spark_gets_another_archive(spark_jar):
    first = class_archive.folder_for(JAVA, [])
    assert first == class_archive.folder_for(JAVA, [])
    assert first != class_archive.folder_for(JAVA._replace(banner=JAVA.banner.replace("+1", "+2")), [])
    spark_jar.write_text("another")
    assert first != class_archive.folder_for(JAVA, [])


def test_an_archive_that_is_cut_short_is_not_used(tmp_path):
    (tmp_path / "5.jsa").write_text("whole")
    assert f"-XX:SharedArchiveFile={tmp_path}/5.jsa" in class_archive.jvm_options(tmp_path)
    (tmp_path / "5.jsa").write_text("who")
    assert "-XX:+RecordDynamicDumpInfo" in class_archive.jvm_options(tmp_path)


@pytest.mark.parametrize("cache", ["spark/jars/spark.jar", "with space"])
def test_a_cache_that_cannot_be_used_means_a_usual_start(tmp_path, monkeypatch, cache):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / cache))
    assert class_archive.folder_for(JAVA, []) is None
