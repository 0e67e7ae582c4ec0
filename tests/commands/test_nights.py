import json

import pytest

from support import (
    ARCHIVE,
    assert_consistent,
    by_id,
    contents,
    driftcat,
    new_articles,
    night,
    published,
    read_jsonl,
    write_jsonl,
)

LABELLED = [article for article in ARCHIVE if article["category"] == "economy"]
UNLABELLED = [article for article in ARCHIVE if not article["category"]]


def test_a_night_with_nothing_new_changes_only_runs(first_build, store):
    before = published(store)
    driftcat("reindex", first_build / "feed", "--store", store)
    after = published(store).run
    assert (after.run, after.counts["files_read"], after.counts["files_unchanged"]) == (2, 0, 1)
    assert {name: before.store.newest_version(name) for name in after.tables} == before.run.tables


def test_new_year_is_scored_by_the_current_model_and_reported_as_changes(store, tmp_path):
    before = by_id(store, "predictions", "category", "confidence", "run")
    articles = new_articles(10, date="2026-01-01T00:30+09:00")
    articles[0]["category"] = " ＳＰＯＲＴＳ"
    articles[9] |= {"title": "", "text": "。。。"}
    run = night(store, "new-year", articles)
    assert (run.counts["new_articles"], run.counts["models_fitted"], run.warnings) == (10, 0, [])
    assert_consistent(store)
    assert before.items() < by_id(store, "predictions", "category", "confidence", "run").items()

    exported = driftcat("export", "changes", "--since", 1, "--store", store, "--output", tmp_path / "changes.jsonl")
    assert exported.stdout == "2\n"
    changes = read_jsonl(tmp_path / "changes.jsonl")
    assert changes[0] == {
        "id": "new-0",
        "category": "sports",
        "origin": "person",
        "removed": False,
        "confidence": None,
        "run": 2,
    }
    assert [row["origin"] for row in changes[1:]] == ["model"] * 9
    assert changes[1]["confidence"] == by_id(store, "predictions", "confidence")["new-1"]
    assert (changes[9]["category"], changes[9]["removed"]) == (None, False)
    status = json.loads(driftcat("status", "--store", store, "--json").stdout)
    assert status["years"]["2026"] == {"articles": 10, "labels": 1, "model": status["years"]["2025"]["model"]}
    assert status["last_run"]["seconds"]["tokenising"] > 0


def test_corrections_reach_counts_and_predictions_and_no_label_is_lost(store):
    rewritten, moved, relabelled, cleared, refed = LABELLED[:5]
    labelled, corrected = UNLABELLED[:2]
    run = night(
        store,
        "corrections",
        [
            rewritten | {"text": "zeppelin profit", "category": None},
            moved | {"date": "2024-05-05"},
            {"id": relabelled["id"], "category": "sports"},
            {"id": cleared["id"], "category": "(none)"},
            refed | {"category": None},
            {"id": labelled["id"], "category": "science"},
            corrected | {"title": "", "text": "coach stadium league goal athlete"},
            {"id": "nobody", "category": "science"},
        ],
    )
    assert_consistent(store)
    labels = by_id(store, "labels", "category", "year", "run")
    assert labels[rewritten["id"]] == labels[refed["id"]] == ("economy", 2023, 1)
    assert labels[moved["id"]] == ("economy", 2024, 1)
    assert (labels[relabelled["id"]], labels[cleared["id"]]) == (("sports", 2023, 2), (None, 2023, 2))
    assert by_id(store, "labels", "source")[labelled["id"]].endswith("corrections.jsonl")
    assert by_id(store, "predictions", "category")[corrected["id"]] == "sports"
    assert {article for article, wrote in by_id(store, "articles", "run").items() if wrote == 2} == {
        article["id"] for article in (rewritten, moved, corrected)
    }
    assert [row["id"] for row in published(store).rows("rejects")] == ["nobody"]
    assert run.counts["changed_categories"] >= 1

    corrected_store = contents(store)
    run = night(store, "the-archive-under-another-name", [*ARCHIVE, {"id": refed["id"], "category": "economy"}])
    assert contents(store) == corrected_store
    assert run.counts["corrected_articles"] == run.counts["changed_labels"] == 0


def test_revisions_are_ordered_by_updated_at_and_then_by_arrival(store):
    def revision(article, text, day=None, **fields):
        stamp = {"updated_at": f"2026-01-{day:02}T00:00:00Z"} if day else {}
        return {"id": article, "date": "2025-06-01", "text": text, **stamp, **fields}

    run = night(
        store,
        "first",
        [
            revision("dated", "newest", day=3, category="sports"),
            revision("dated", "oldest", day=1, category="science"),
            revision("undated", "earlier row"),
            revision("undated", "later row"),
            {"id": "fixed", "category": "society"},
            revision("fixed", "court", day=9, category="politics"),
        ],
    )
    assert run.counts["conflicting_ids"] == 3
    assert "came with different rows" in run.warnings[0]
    assert by_id(store, "articles", "text")["undated"] == "later row"

    late = [revision("dated", "late", day=2, category="economy"), revision("undated", "next night")]
    run = night(store, "second", [*late, {"id": "dated", "category": "politics", "updated_at": "2026-01-02"}])
    texts, labels = by_id(store, "articles", "text"), by_id(store, "labels", "category")
    assert (texts["dated"], texts["undated"]) == ("newest", "next night")
    assert (labels["dated"], labels["fixed"]) == ("sports", "society")
    assert any("labels for dated were not taken" in warning for warning in run.warnings)


def test_a_new_category_refits_only_its_period_and_is_predicted(store):
    words = ["opera violin sonata", "violin concerto opera", "sonata concerto orchestra"]
    arts = [{"id": f"arts-{i}", "date": "2025-07-01", "text": words[i % 3], "category": "arts"} for i in range(10)]
    run = night(store, "arts", [*arts, {"id": "ask", "date": "2025-07-02", "text": "an orchestra and a violin"}])
    assert [model.fitted_run for model in run.models] == [1, 2]
    assert "never seen before: arts" in run.warnings[0]
    assert by_id(store, "predictions", "category")["ask"] == "arts"
    assert {row["period"] for row in published(store).rows("models")} == {str(model.period) for model in run.models}
    assert {row["year"] for row in published(store).rows("terms")} == {None, 2023, 2024, 2025}
    assert_consistent(store)


def test_a_category_map_changes_predictions_but_not_labels_or_tokens(store):
    before = published(store).run.tables
    merge = 'categories.rename={Science="knowledge", society="knowledge"}'
    driftcat("reindex", "--store", store, "--set", merge, "--set", 'categories.ignore=["sports"]')
    after = published(store).run
    assert all(after.tables[name] == before[name] for name in ("articles", "labels", "counts"))
    predicted = by_id(store, "predictions", "category")
    assert set(predicted.values()) == {"economy", "politics", "knowledge"}
    assert all(article["id"] in predicted for article in ARCHIVE if article["category"] == "sports")
    assert "knowledge" in driftcat("status", "--store", store).stdout

    night(store, "ignored", new_articles(1, category="sports"))
    assert "new-0" in by_id(store, "predictions", "category")


@pytest.mark.scenario
def test_a_change_of_method_needs_full_which_equals_a_fresh_build(store, tmp_path):
    for option in (["--method", "svm"], ["--set", "text.analysis=sentences"]):
        assert "--full" in driftcat("reindex", "--store", store, *option, exits=2).stderr
    night(store, "night", [*new_articles(5), {"id": LABELLED[0]["id"], "category": "(none)"}])
    (tmp_path / "feed" / "night.jsonl").unlink()

    driftcat("reindex", "--store", store, "--method", "svm", "--full")
    driftcat("export", "articles", "--store", store, "--output", tmp_path / "articles.jsonl")
    driftcat("reindex", tmp_path / "articles.jsonl", "--store", tmp_path / "fresh", "--method", "svm")
    assert contents(store) == contents(tmp_path / "fresh")
    driftcat("reindex", "--store", store)
    assert published(store).run.settings["method"] == "svm"


def test_predictions_fed_back_are_refused(store, tmp_path):
    before = contents(store)
    driftcat("export", "predictions", "--store", store, "--output", tmp_path / "guesses.csv")
    assert "set aside" in driftcat("reindex", tmp_path / "guesses.csv", "--store", store, exits=2).stderr
    assert contents(store) == before


def test_a_file_with_rejects_is_read_again_when_reader_settings_change(first_build, store):
    night(store, "odd", [{"id": "odd", "date": "2025", "story": "bank profit"}], exits=2)
    driftcat(
        "reindex", first_build / "feed", store.parent / "feed", "--store", store, "--set", "read.columns.text=story"
    )
    snapshot = published(store)
    assert (snapshot.run.counts["files_read"], snapshot.run.counts["new_articles"]) == (1, 1)
    assert snapshot.rows("rejects") == []


def test_a_label_is_rejected_if_its_article_goes_with_a_file_that_is_set_aside_for_unknown_ids(store):
    lost, kept = new_articles(2)
    feed = store.parent / "feed"
    write_jsonl(feed / "a.jsonl", [lost, *({"id": f"nobody-{n}", "category": "sports"} for n in range(2))])
    write_jsonl(feed / "b.jsonl", [kept, {"id": lost["id"], "category": "sports"}])
    driftcat("reindex", feed, "--store", store, exits=2)
    rejected = {(row["source"][-7:], row["id"]) for row in published(store).rows("rejects")}
    assert ("b.jsonl", lost["id"]) in rejected
    assert {kept["id"]} == {row["id"] for row in published(store).rows("revisions", "run", [2])}


@pytest.mark.scenario
def test_corrections_that_come_with_new_tokens_leave_the_counts_right(store):
    first, second = [article for article in ARCHIVE if article["category"] == "sports"][:2]
    other = next(article["category"] for article in ARCHIVE if article["category"] not in (None, "sports"))
    dropped = json.dumps(by_id(store, "articles", "tokens")[first["id"]].split()[:3])
    rows = [{"id": first["id"], "category": other}, second | {"text": first["text"]}]
    night(store, "corrections", rows, "--full", "--set", f"text.stop_words={dropped}")
    assert_consistent(store)
