import os
import shutil

import pytest

from driftcat.store.damage import DamageError
from support import assert_consistent, by_id, contents, driftcat, new_articles, night, published


def newest_file(store, table, pattern="part-*"):
    return max((store / table).glob(pattern), key=os.path.getmtime)


@pytest.mark.parametrize("cut", [lambda text: "", lambda text: text[:-40], lambda text: text[: text.index('{"add"')]])
@pytest.mark.parametrize("table", ["labels", "runs"])
def test_a_commit_that_is_cut_short_is_never_read_as_a_smaller_table(store, table, cut):
    commit = newest_file(store, table, "_delta_log/*.json")
    commit.write_text(cut(commit.read_text()))
    with pytest.raises(DamageError, match=f"{table}/_delta_log/{commit.name}"):
        published(store).rows(table)


def test_a_store_that_lost_its_runs_is_not_built_over(store, first_build):
    shutil.rmtree(store / "runs")
    assert "runs/_delta_log is missing" in driftcat("reindex", first_build / "feed", "--store", store, exits=2).stderr


def test_full_rebuilds_every_kind_of_damage_to_a_derived_table(store, tmp_path):
    before, gone = contents(store), newest_file(store, "predictions")
    gone.unlink()
    shutil.rmtree(store / "counts")
    os.truncate(newest_file(store, "models"), 100)
    os.truncate(newest_file(store, "files", "_delta_log/*.json"), 100)
    rotten = newest_file(store, "terms")
    rotten.write_bytes(bytes(rotten.stat().st_size))

    for table, file in (("predictions", gone), ("terms", rotten)):
        message = driftcat("export", table, "--store", store, "--output", tmp_path / "out.csv", exits=2).stderr
        assert f"{table}/{file.name}" in message
        assert "reindex --full" in message
    driftcat("reindex", "--store", store, "--full")
    assert contents(store) == before
    assert len(published(store).run.warnings) == 5
    assert published(store).rows("terms")


@pytest.mark.scenario
def test_rollback_is_the_way_back_from_damage_to_articles_and_to_runs(store, tmp_path):
    night(store, "night", new_articles(3))
    os.truncate(cut := newest_file(store, "articles"), 100)
    message = driftcat("reindex", "--store", store, "--full", exits=2).stderr
    assert f"articles/{cut.name} has 100 bytes" in message
    assert "rollback" in message
    assert cut.name in driftcat("rollback", "--to", 2, "--store", store, exits=2).stderr

    os.truncate(cut := newest_file(store, "runs"), 100)
    assert f"runs/{cut.name}" in driftcat("reindex", "--store", store, exits=2).stderr
    status = driftcat("status", "--store", store)
    assert "783 articles" in status.stdout
    assert f"runs/{cut.name}" in status.output

    driftcat("rollback", "--to", 1, "--store", store)
    assert [run.run for run in published(store).store.runs()] == [1, 2, 4]
    driftcat("reindex", tmp_path / "feed", "--store", store, "--retake")
    assert_consistent(store)
    assert "new-2" in by_id(store, "articles", "date")
