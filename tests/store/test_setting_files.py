import uuid
from pathlib import Path

import pytest

from driftcat.errors import StoreError
from driftcat.settings.loading import resolve, to_remember
from driftcat.store.runs import Run
from driftcat.store.setting_files import FOLDER, keep_files, with_kept_files
from driftcat.store.snapshot import Snapshot
from driftcat.store.store import Store
from mounts import mounted
from support import night, published

TAXONOMY = ("categories", "taxonomy")


@pytest.fixture
def original(tmp_path):
    path = tmp_path / "my tree.CSV"
    # A process keeps its local copies by content.
    path.write_text(uuid.uuid4().hex)
    return path


def kept(store, original):
    settings = resolve([(TAXONOMY, str(original))])
    return Run(1, "reindex", settings=to_remember(settings), versions={"files": keep_files(settings, store)})


def named(store, run, overrides=(), **how):
    return Path(with_kept_files(resolve(overrides, run.settings), store, run, **how).categories.taxonomy)


def test_a_store_on_another_file_system_has_the_file_when_its_path_is_gone(spark, original, tmp_path):
    content = original.read_text()
    with mounted(spark, tmp_path) as remote:
        run = kept(store := Store(f"{remote}/store", lambda: spark), original)
        original.unlink()
        assert named(store, run, prefer_originals=True).read_text() == content
        assert Snapshot(store, run).settings.categories.taxonomy.endswith(".csv")


def test_an_edit_counts_for_the_next_run_and_not_for_the_published_one(spark, original, tmp_path):
    content = original.read_text()
    run = kept(store := Store(str(tmp_path / "store"), lambda: spark), original)
    original.write_text("edited")
    assert named(store, run).read_text() == content
    assert named(store, run, prefer_originals=True) == original
    # A mistyped path must not fall back on the copy.
    assert named(store, run, [(TAXONOMY, "/another.csv")], prefer_originals=True) == Path("/another.csv")


def test_a_damaged_copy_is_named_and_the_original_mends_it(spark, original, tmp_path):
    run = kept(store := Store(str(tmp_path / "store"), lambda: spark), original)
    [copy] = (tmp_path / "store" / FOLDER).iterdir()
    copy.write_text("cut")
    with pytest.raises(StoreError, match=f"{copy.name} is missing or damaged"):
        named(store, run)
    kept(store, original)
    assert named(store, run).read_text() == original.read_text()


def test_a_run_that_remembered_only_a_path_goes_on_reading_it(original, tmp_path):
    run = Run(1, "reindex", settings=to_remember(resolve([(TAXONOMY, str(original))])))
    assert named(Store(str(tmp_path / "store"), None), run) == original


def test_a_night_needs_no_file_that_an_earlier_night_named(store, tmp_path):
    (tree := tmp_path / "tree.csv").write_text("category,parent\nleisure,\nsports,leisure\n")
    night(store, "one", [], "--set", f"categories.taxonomy={tree}")
    tree.unlink()
    assert night(store, "two", []).settings["categories"]["taxonomy"] == str(tree)
    assert "leisure" in Path(published(store).settings.categories.taxonomy).read_text()
