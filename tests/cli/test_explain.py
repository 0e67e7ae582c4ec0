import json

from driftcat.commands.explain import explain
from support import ARCHIVE, by_id, driftcat, published


def test_it_gives_the_published_prediction_with_the_terms_behind_it(first_build):
    store = first_build / "store"
    article, prediction = min(by_id(store, "predictions", "category", "confidence", "model").items())
    found = json.loads(driftcat("explain", article, "--store", store, "--json").stdout)
    assert (found["category"], found["confidence"], found["model"], found["label"]) == (*prediction, None)
    assert len({found["category"], *(other["category"] for other in found["runners_up"])}) == 4
    weights = [term["weight"] for term in found["terms"]]
    assert weights == sorted(weights, reverse=True)
    words = by_id(store, "articles", "tokens")[article].split()
    assert {term["term"] for term in found["terms"]} <= set(words)

    text = driftcat("explain", article, "--store", store).stdout
    assert f"{found['category']}, with confidence {found['confidence']:.2f}" in text
    assert text.count("Runner-up") == 3


def test_a_term_of_every_year_lasts_and_a_term_of_one_does_not(first_build):
    snapshot = published(first_build / "store")
    # The sample has "stadium" in every year, and "volleyball" in its last.
    for word, kind in {"stadium": "lasting", "volleyball": "period"}.items():
        holders = [row for row in ARCHIVE if f" {word}" in row["text"] and row["date"] > "2025"][:5]
        found = [explain(snapshot, row["id"]) for row in holders]
        assert {term.kind for one in found for term in one.terms if term.term == word} == {kind}


def test_a_persons_label_and_an_unknown_id_are_said(first_build):
    store, article = first_build / "store", ARCHIVE[0]
    assert f"A person labelled it {article['category']}" in driftcat("explain", article["id"], "--store", store).stdout
    assert "no article with the id" in driftcat("explain", "x' OR '1", "--store", store, exits=2).output
