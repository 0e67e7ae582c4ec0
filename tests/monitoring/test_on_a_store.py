from collections import Counter

import pytest

import driftcat as api
from made_up_news import NEW_SUBJECT, news, subject_terms
from support import by_id, driftcat, files_holding, read_jsonl, write_jsonl


def unlabelled(articles):
    return [article | {"category": None} for article in articles]


def assert_months_equal_a_recount(archive, store):
    dates = by_id(store, "articles", "date")
    filed = by_id(store, "predictions", "category") | by_id(store, "labels", "category")
    sizes = Counter((dates[key][:7], category) for key, category in filed.items() if category)
    shown = {
        (month["month"], category): round(share * month["articles"])
        for month in archive.status()["months"]
        for category, share in month["shares"].items()
    }
    assert shown == sizes


@pytest.mark.scenario
def test_a_subject_surfaces_on_a_night_and_goes_when_it_is_labelled_or_removed(spark, tmp_path):
    store = tmp_path / "store"
    archive = api.Archive(store, spark, {"refit.article_share": 100, "refit.label_share": 100})

    def night(name, articles):
        return archive.reindex(write_jsonl(tmp_path / f"{name}.jsonl", articles))

    assert night("first", news("2024-01", 300) + unlabelled(news("2024-02", 150))).warnings == []
    assert archive.subjects().isEmpty()

    outbreak = unlabelled(news("2024-03", 200, new=60))
    run = night("outbreak", outbreak)
    (subject,) = archive.status()["new_subjects"]
    assert run.counts["models_fitted"] == 0
    assert [subject["description"] in warning for warning in run.warnings] == [True]
    assert subject["first_month"] == "2024-03"
    driftcat("export", "subjects", "--store", store, "--output", tmp_path / "subjects.jsonl")
    listed = read_jsonl(tmp_path / "subjects.jsonl")
    assert len(listed) == subject["articles"]
    assert {(row["subject"], row["terms"]) for row in listed} == {(1, ", ".join(subject["terms"]))}
    assert len({row["id"] for row in listed} ^ {article["id"] for article in outbreak[:60]}) <= 5

    labels = [{"id": row["id"], "category": "vote"} for row in listed[:10]]
    assert night("labels", labels + unlabelled(news("2024-04", 20, new=5))).counts["models_fitted"] == 0
    assert archive.status()["new_subjects"] == []
    assert_months_equal_a_recount(archive, store)

    archive.remove([article["id"] for article in outbreak[:60] + news("2024-04", 5, new=5)])
    archive.rollback(run.run)
    api.Archive(store, spark, {"store.retention_days": 0}).maintain()
    assert [files_holding(store, term) for term in subject_terms(NEW_SUBJECT)[:6]] == [[]] * 6
    assert_months_equal_a_recount(archive, store)
