import os
import shutil

import pytest

# On tiny tables the optimising compiler only costs time.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=400m")


@pytest.fixture(scope="session")
def spark():
    from driftcat.runtime.job_settings import job_settings
    from driftcat.runtime.session import start_spark

    session = start_spark()
    with job_settings(session):
        yield session
    session.stop()


@pytest.fixture(scope="session")
def first_build(spark, tmp_path_factory):
    """A folder with `feed/archive.jsonl` and the `store` that was built from it. Tests only read it."""
    from support import ARCHIVE, driftcat, write_jsonl

    folder = tmp_path_factory.mktemp("first-build")
    write_jsonl(folder / "feed" / "archive.jsonl", ARCHIVE)
    driftcat("reindex", folder / "feed", "--store", folder / "store")
    return folder


@pytest.fixture
def store(first_build, tmp_path):
    """A copy of that store for one test to change, under a name that trips careless path handling."""
    return shutil.copytree(first_build / "store", tmp_path / "my 記事 [a] 100%")
