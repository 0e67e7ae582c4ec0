import pytest
from sklearn.metrics import accuracy_score, f1_score

from driftcat.commands.score import score
from driftcat.errors import InputError
from driftcat.sample import sample_articles
from driftcat.settings.loading import overrides_from_mapping
from support import ARCHIVE, by_id, published, write_jsonl

TRUTH = {article["id"]: article["category"] for article in sample_articles(per_year=260, all_labelled=True)}
LABELLED = [article for article in ARCHIVE if article["category"]]
UNLABELLED = [article for article in ARCHIVE if not article["category"]]


def test_an_untidy_file_is_scored_on_what_the_models_have_not_seen(first_build, tmp_path):
    store, articles = first_build / "store", UNLABELLED[:60]
    labels = {article["id"]: TRUTH[article["id"]] for article in articles}
    labels |= dict.fromkeys(list(labels)[:5], "sprots") | dict.fromkeys(list(labels)[5:15], "economy")
    whole = [article | {"category": labels[article["id"]].upper()} for article in articles[:30]]
    bare = [{"id": row["id"], "category": labels[row["id"]].replace("sports", "Games")} for row in articles[30:]]
    left_out = {
        "repeated_id": whole[:3],
        "repeated_text": [article | {"id": f"wire-{article['id']}"} for article in whole[:4]],
        "trained_on": [LABELLED[0] | {"text": "Corrected."}, LABELLED[1] | {"id": "reprint", "date": "2025"}],
        "unlabelled": UNLABELLED[60:65],
        "ignored": [UNLABELLED[65] | {"category": "adverts"}],
        "rejected": [UNLABELLED[66] | {"date": "soon"}],
    }
    write_jsonl(tmp_path / "whole.jsonl", whole + [row for rows in left_out.values() for row in rows])
    write_jsonl(tmp_path / "bare.jsonl", [*bare, {"id": "nowhere", "category": "sports"}])
    settings = {
        "categories": {"rename": {"games": "sports"}, "ignore": ["adverts"]},
        "publishing.min_confidence": 0.9999,
    }

    found = score([str(tmp_path)], published(store), overrides_from_mapping(settings))

    predictions = by_id(store, "predictions", "category", "confidence")
    truth, (guesses, confidences) = list(labels.values()), zip(*map(predictions.get, labels), strict=True)
    assert found["accuracy"] == pytest.approx(accuracy_score(truth, guesses), abs=1e-4)
    assert found["macro_f1"] == pytest.approx(f1_score(truth, guesses, labels=[*{*truth}], average="macro"), abs=1e-4)
    assert found["left_out"] == {why: len(rows) for why, rows in left_out.items()} | {"not_stored": 1}
    assert {row["threshold"]: row["articles"] for row in found["thresholds"]} == {
        threshold: sum(confidence >= threshold for confidence in confidences)
        for threshold in (0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.9999)
    }
    assert not found["trained_on"]
    assert "'SPROTS' (did you mean 'sports'?)" in found["warnings"][-1]


def test_training_articles_alone_are_flagged_and_no_labels_are_refused(first_build, tmp_path):
    snapshot = published(first_build / "store")
    found = score([str(write_jsonl(tmp_path / "seen.jsonl", LABELLED[:20]))], snapshot, [])
    assert (found["labels"], found["trained_on"]) == (20, True)
    assert "the figures are too high" in found["warnings"][0]
    with pytest.raises(InputError, match=r"no labelled article to score.* 3 articles with no label"):
        score([str(write_jsonl(tmp_path / "blank.jsonl", UNLABELLED[:3]))], snapshot, [])
