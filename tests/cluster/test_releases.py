"""The sample's build, a night and a rollback under other releases of Spark, compared with the installed one."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from cluster.comparing import assert_same_stores, close_to
from cluster.conftest import SEVERAL_COMMANDS
from cluster.servers import Process
from driftcat.runtime.jars import cache_folder
from driftcat.runtime.releases import RELEASES, release_of
from driftcat.store.snapshot import Snapshot
from support import ARCHIVE, by_id, contents, driftcat, new_articles, published, write_jsonl

OLDEST, *OTHERS = VERSIONS = ("3.5.0", "3.5.10", "4.0.0", "4.0.5", "4.1.4", "4.2.0")
NIGHT = [*new_articles(40), ARCHIVE[0] | {"text": ARCHIVE[-1]["text"]}]
on_each_release = [pytest.mark.releases, pytest.mark.cluster]


def installed(version):
    """A folder with that pyspark, which goes before the installed one on Python's path."""
    folder = cache_folder() / "releases" / f"pyspark-{version}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            options = ["--quiet", "--use-pep517", "--no-warn-conflicts", "--target", Path(scratch, "new")]
            subprocess.run([sys.executable, "-m", "pip", "install", *options, f"pyspark=={version}"], check=True)
            Path(scratch, "new").rename(folder)
    return folder


@pytest.fixture(scope="module")
def expected(first_build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("expected")
    store, night = shutil.copytree(first_build / "store", folder / "store"), write_jsonl(folder / "night.jsonl", NIGHT)
    driftcat("reindex", night, "--store", store)
    return SimpleNamespace(store=store, night=night)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(OLDEST, marks=on_each_release),
        *(pytest.param(version, marks=[*on_each_release, pytest.mark.long]) for version in OTHERS),
    ],
)
def other(request, first_build, expected, tmp_path_factory):
    """That release builds a store of its own. It also takes the installed release's through a night and back."""
    folder = tmp_path_factory.mktemp("release")
    own, foreign = folder / "own", shutil.copytree(first_build / "store", folder / "foreign")
    commands = [
        ["reindex", first_build / "feed", "--store", own],
        ["reindex", expected.night, "--store", foreign],
        ["rollback", "--to", "1", "--store", foreign],
    ]
    path = os.pathsep.join(filter(None, [str(installed(request.param)), os.environ.get("PYTHONPATH")]))
    variables = {name: value for name, value in os.environ.items() if name != "SPARK_HOME"} | {"PYTHONPATH": path}
    command = [sys.executable, "-c", SEVERAL_COMMANDS, json.dumps(commands, default=str)]
    job = Process(command, folder / "log", cwd=folder, env=variables)
    try:
        job.finish()
    finally:
        job.kill()
    return SimpleNamespace(version=request.param, own=own, foreign=foreign)


def answers(snapshot):
    return {row["id"]: (row["category"], row["confidence"]) for row in snapshot.rows("predictions")}


def test_every_row_of_the_table_is_run():
    assert set(map(release_of, VERSIONS)) == set(RELEASES)


def test_a_run_records_the_releases_that_ran(other):
    versions = published(other.own).run.versions
    assert (versions["spark"], versions["delta"]) == (other.version, release_of(other.version).delta)


def test_it_goes_on_with_the_installed_releases_store_and_rolls_it_back(other, expected, first_build):
    store = published(other.foreign).store
    assert answers(Snapshot(store, store.runs()[1])) == close_to(answers(published(expected.store)))
    assert contents(other.foreign) == contents(first_build / "store")


def test_it_builds_the_same_store_and_the_installed_release_goes_on_with_that(other, expected, first_build):
    assert len(set(by_id(other.own, "predictions", "category").values())) > 1
    assert_same_stores(other.own, first_build / "store")
    driftcat("reindex", expected.night, "--store", other.own)
    assert_same_stores(other.own, expected.store)
