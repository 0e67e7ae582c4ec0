import numpy as np

from support import driftcat, read_jsonl, write_jsonl


def articles(count, year, random):
    """Two categories. Their first words last, and their second words have changed sides by 2020."""

    def word(kind, side):
        return f"{kind}{'ab'[side]}{'cdfghklmnp'[random.integers(10)]}x"

    made = []
    for n in range(count):
        side = n % 2
        words = [word("lasting", side ^ (random.random() < 0.2)) for _ in range(3)]
        words += [word("moving", side ^ (year == 2020)) for _ in range(3)]
        made.append({"id": f"{year}-{n}", "date": f"{year}-06-01", "text": " ".join(words), "category": "ab"[side]})
    return made


def test_a_few_new_labels_and_no_unlabelled_articles_let_boosting_beat_pooling(spark, tmp_path):
    random = np.random.default_rng(0)
    old, new = articles(600, 2019, random), articles(230, 2020, random)
    stray = old[0] | {"id": "stray", "date": "1953-06-01"}
    archive = write_jsonl(tmp_path / "archive.jsonl", [stray, *old, *new[:30]])
    unseen = write_jsonl(tmp_path / "unseen.jsonl", [article | {"category": None} for article in new[30:]])

    def accuracy(method):
        store, output = tmp_path / method, tmp_path / f"{method}.jsonl"
        driftcat("reindex", archive, "--store", store, "--method", method)
        driftcat("predict", unseen, "--store", store, "--output", output)
        predictions = read_jsonl(output)
        assert {prediction["model"] for prediction in predictions} == {f"{method}:2020"}
        return np.mean([p["category"] == a["category"] for p, a in zip(predictions, new[30:], strict=True)])

    assert accuracy("tradaboost") > accuracy("svm") + 0.3
