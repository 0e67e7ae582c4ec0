from collections import Counter

import pytest

import driftcat as api
from made_up_news import NEW_SUBJECT, news
from support import by_id, driftcat, files_holding, published, read_jsonl, write_jsonl


def unlabelled(articles):
    return [article | {"category": None} for article in articles]


def assert_months_equal_a_recount(archive, store):
    dates = by_id(store, "articles", "date")
    # A cleared label keeps its row.
    labels = {key: category for key, category in by_id(store, "labels", "category").items() if category}
    filed = by_id(store, "predictions", "category") | labels
    sizes = Counter((dates[key][:7], category) for key, category in filed.items() if category)
    shown = {
        (month["month"], category): round(share * month["articles"])
        for month in archive.status()["months"]
        for category, share in month["shares"].items()
    }
    assert shown == sizes


OUTBREAK = unlabelled(news("2024-03", 200, new=60))


@pytest.fixture
def archive(spark, tmp_path):
    return api.Archive(tmp_path / "store", spark, {"refit.article_share": 100, "refit.label_share": 100})


@pytest.fixture
def night(archive, tmp_path):
    return lambda name, articles: archive.reindex(write_jsonl(tmp_path / f"{name}.jsonl", articles))


@pytest.mark.scenario
def test_a_subject_surfaces_on_a_night_that_fits_nothing_and_goes_when_it_is_labelled(archive, night, tmp_path):
    assert night("first", news("2024-01", 300) + unlabelled(news("2024-02", 150))).warnings == []
    assert archive.table("subjects").isEmpty()

    run = night("outbreak", OUTBREAK)
    (subject,) = archive.status()["new_subjects"]
    assert (run.counts["models_fitted"], subject["first_month"]) == (0, "2024-03")
    assert [subject["description"] in warning for warning in run.warnings] == [True]
    driftcat("export", "subjects", "--store", tmp_path / "store", "--output", tmp_path / "subjects.jsonl")
    listed = read_jsonl(tmp_path / "subjects.jsonl")
    assert len(listed) == subject["articles"]
    assert {(row["subject"], row["terms"]) for row in listed} == {(1, ", ".join(subject["terms"]))}
    assert len({row["id"] for row in listed} ^ {article["id"] for article in OUTBREAK[:60]}) <= 5

    labels = [{"id": row["id"], "category": "vote"} for row in listed[:10]]
    assert night("labels", labels + unlabelled(news("2024-04", 20, new=5))).counts["models_fitted"] == 0
    assert archive.status()["new_subjects"] == []
    assert_months_equal_a_recount(archive, tmp_path / "store")


@pytest.mark.long
@pytest.mark.scenario
def test_no_term_of_a_removed_subject_is_left_in_any_table_or_old_warning(archive, night, spark, tmp_path):
    store = tmp_path / "store"
    assert NEW_SUBJECT in night("first", news("2024-01", 300) + OUTBREAK).warnings[0]
    archive.remove([article["id"] for article in OUTBREAK[:60]])
    archive.rollback(1)
    api.Archive(store, spark, {"store.retention_days": 0}).maintain()
    assert files_holding(store, NEW_SUBJECT) == []
    assert_months_equal_a_recount(archive, store)


@pytest.mark.scenario
def test_a_subject_keeps_its_number_through_two_searches_in_a_row(archive, night, tmp_path):
    night("first", news("2024-01", 300) + unlabelled(news("2024-02", 150)))
    night("outbreak", OUTBREAK)
    (first,) = archive.status()["new_subjects"]
    night("again", unlabelled(news("2024-04", 300, new=90)))
    (second,) = archive.status()["new_subjects"]
    searches = published(tmp_path / "store").rows("monitoring", "part", ["subjects"])
    assert sorted(row["run"] for row in searches) == [1, 2, 3]
    assert second["subject"] == first["subject"]
    assert second["articles"] == pytest.approx(150, abs=10)
    assert_months_equal_a_recount(archive, tmp_path / "store")


@pytest.mark.scenario
def test_months_follow_new_texts_moved_dates_and_cleared_labels(archive, night, tmp_path):
    old, new = news("2024-01", 300), unlabelled(news("2024-02", 150))
    night("first", old + new)
    edits = [
        new[0] | {"text": new[1]["text"]},
        new[1] | {"date": "2023-12-01"},
        old[0] | {"date": "2024-02-01"},
        {"id": old[1]["id"], "category": "(none)"},
        {"id": old[2]["id"], "category": old[3]["category"]},
    ]
    counts = night("edits", edits).counts
    assert (counts["corrected_articles"], counts["changed_labels"], counts["models_fitted"]) == (3, 2, 0)
    assert_months_equal_a_recount(archive, tmp_path / "store")
