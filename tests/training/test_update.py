"""What only the real store shows of the checks on labels. test_refit.py covers the rules themselves."""

import random

import pytest

from driftcat.sample import sample_articles
from support import ARCHIVE, by_id, driftcat, published, read_jsonl, write_jsonl

TRUTH = {article["id"]: article["category"] for article in sample_articles(per_year=260, all_labelled=True)}
UNLABELLED = [article["id"] for article in ARCHIVE if not article["category"]]


def labels(ids, **fields):
    return [{"id": article, "category": TRUTH[article]} | fields for article in ids]


def test_a_shuffled_file_is_held_back_beside_a_good_one_and_a_typo_until_it_is_accepted(store, tmp_path):
    bad, good, typo = UNLABELLED[0::4], UNLABELLED[1::4], UNLABELLED[2]
    noise = zip(bad, random.Random(0).sample([TRUTH[article] for article in bad], len(bad)), strict=True)
    write_jsonl(tmp_path / "feed" / "bad.jsonl", [{"id": article, "category": name} for article, name in noise])
    write_jsonl(tmp_path / "feed" / "good.jsonl", labels(good) + labels([typo], category="politcs"))
    old_held_out = {key for key, period in by_id(store, "held_out", "period").items() if period == "2023"}
    said = driftcat("reindex", tmp_path / "feed", "--store", store).stderr

    assert "bad.jsonl (run 2) are held back, because they cannot be learnt" in said and "good.jsonl" not in said
    assert "the nearest known one is politics" in said
    assert set(bad) <= by_id(store, "labels", "category").keys()
    held_out = by_id(store, "held_out", "label").keys()
    assert len(held_out & old_held_out) > 200 and len(held_out & set(good)) > 100 and not held_out & set(bad)
    predictions = by_id(store, "predictions", "category")
    assert sum(TRUTH[article] == name for article, name in predictions.items()) > 0.93 * len(predictions)
    assert "politcs" not in published(store).run.models[-1].categories

    said = driftcat("reindex", "--accept", "--store", store).stderr
    assert "held back" not in said and not published(store).run.held_back
    assert by_id(store, "held_out", "label").keys() & set(bad)


@pytest.mark.long
def test_corrections_sent_with_their_articles_measure_nothing_and_cost_no_period_its_held_out_rows(spark, tmp_path):
    """A period in the middle has no held-out rows. Spark stops reading an Arrow table at such an empty chunk."""
    articles, store = sample_articles(all_labelled=True), tmp_path / "store"
    archive = [row if row["date"][:4] in ("2018", "2019", "2022") else row | {"category": None} for row in articles]
    driftcat("reindex", write_jsonl(tmp_path / "archive.jsonl", archive), "--store", store)
    assert set(by_id(store, "held_out", "period").values()) == {"2018-2019", "2022"}

    later = [row for row in sample_articles(seed=1, all_labelled=True) if row["date"] >= "2023"]
    driftcat(
        "predict", write_jsonl(tmp_path / "later.jsonl", later), "--store", store, "--output", tmp_path / "out.jsonl"
    )
    said = {row["id"]: row["category"] for row in read_jsonl(tmp_path / "out.jsonl")}
    mistakes = [row for row in later if row["category"] != said[row["id"]]]
    driftcat("reindex", write_jsonl(tmp_path / "fixed.jsonl", mistakes), "--store", store)

    assert published(store).run.models[-1].choices["teaching_only_labels"] == len(mistakes) >= 20
    recorded = {article: name for article, name in by_id(store, "labels", "published").items() if name}
    assert recorded == {row["id"]: said[row["id"]] for row in mistakes}
    assert set(by_id(store, "held_out", "period").values()) == {"2018-2019", "2022"}
