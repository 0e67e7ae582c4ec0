"""Every output of a store that has several categories for an article, and a tree of them."""

import json

import openpyxl
import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from driftcat import load_model
from driftcat.sample import sample_articles
from support import by_id, driftcat, night, published, with_lists, write_jsonl

ARTICLES = with_lists(sample_articles(per_year=150, all_labelled=True)[-300:])
UNSEEN = ARTICLES[-40:]
CATEGORIES = sorted({name for article in ARTICLES for name in article["category"]})
PARENTS = dict.fromkeys(CATEGORIES[:3], "first") | dict.fromkeys(CATEGORIES[3:-1], "second")


def write_tree(path, parents):
    rows = [f"{name},{parents.get(name, '')},The {name} desk" for name in {"first", "second", *parents}]
    path.write_text("\n".join(["category,parent,name", *rows]))


@pytest.mark.scenario
def test_predictions_scores_explanations_and_sheets_follow_the_tree(spark, tmp_path):
    store, tree = tmp_path / "store", tmp_path / "tree.csv"
    write_tree(tree, PARENTS)
    rows = ARTICLES[:-40] + [article | {"category": None} for article in UNSEEN]
    (warning,) = night(store, "first", rows, "--set", f"categories.taxonomy={tree}").warnings
    assert f"no parent: '{CATEGORIES[-1]}'" in warning
    predicted = by_id(store, "predictions", "categories")
    assert all(PARENTS.get(name, name) in names for names in predicted.values() for name in names)

    driftcat("export", "model", "--store", store, "--output", tmp_path / "a.model")
    exported = load_model(tmp_path / "a.model").predict(
        *([row[key] for row in UNSEEN] for key in ("text", "date", "title"))
    )
    assert [one.categories for one in exported] == [predicted[row["id"]] for row in UNSEEN]

    labelled = write_jsonl(tmp_path / "labelled.jsonl", UNSEEN)
    found = json.loads(driftcat("score", labelled, "--store", store, "--json").stdout)
    lists = [row["category"] for row in UNSEEN], [{*one.categories} & {*CATEGORIES} for one in exported]
    matrices = map(MultiLabelBinarizer(classes=CATEGORIES).fit_transform, lists)
    assert found["micro_f1"] == pytest.approx(f1_score(*matrices, average="micro"), abs=2e-4)
    assert [row["name"] for row in found["levels"][0]["categories"]] == [
        "The first desk",
        "The second desk",
        CATEGORIES[-1],
    ]

    under_first = {key for key, names in predicted.items() if "first" in names}
    assert "Implied: The first desk (first)" in driftcat("explain", min(under_first), "--store", store).stdout

    sheet = tmp_path / "sheet.xlsx"
    driftcat("label-next", "--store", store, "--output", sheet, "-n", 40, "--top", 2, "--category", "the first desk")
    book = openpyxl.load_workbook(sheet)
    for row in book.active.iter_rows(2):
        row[-1].value = row[4].value
    book.save(sheet)
    write_tree(tree, dict.fromkeys(CATEGORIES, "second"))
    driftcat("reindex", sheet, "--store", store)
    labels = by_id(store, "labels", "categories")
    assert {len(labels[key]) for key in under_first} == {2}
    assert published(store).run.archive["categories"] == CATEGORIES
    assert all("second" in names for names in by_id(store, "predictions", "categories").values())

    write_tree(tree, PARENTS | {"first": CATEGORIES[0]})
    assert "categories.taxonomy" in driftcat("reindex", "--store", store, exits=2).output
