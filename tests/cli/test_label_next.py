from collections import Counter

import openpyxl
import pandas as pd

from driftcat.commands.label_next import shown
from driftcat.commands.label_next.picks import with_subjects_first
from driftcat.sample import sample_articles
from driftcat.writers.local import write_table
from support import ARCHIVE, by_id, driftcat, published, read_jsonl

TRUTH = {article["id"]: article["category"] for article in sample_articles(per_year=260, all_labelled=True)}
UNLABELLED = {article["id"] for article in ARCHIVE if not article["category"]}


def test_a_sheet_filled_in_changes_labels_only_and_is_never_written_over(store, tmp_path):
    driftcat("label-next", "--store", store, "--output", sheet := tmp_path / "sheet.xlsx", "-n", 50)
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.iter_rows()
    assert [cell.value for cell in header] == ["id", "date", "title", "text", "suggestion", "picked_by", "category"]
    assert [cell.value for cell in book["choices"]["A"]] == sorted(set(TRUTH.values()))
    picks = {row[0].value: row[5].value for row in rows}
    assert picks.keys() <= UNLABELLED
    assert Counter(picks.values()) == {"model": 40, "random": 10}
    assert {row[0].value: row[4].value for row in rows}.items() <= by_id(store, "predictions", "category").items()
    assert not any(row[6].value for row in rows)

    filled = list(picks)[:30]
    for row in rows[:30]:
        row[3].value, row[6].value = "edited by mistake", TRUTH[row[0].value]
    book.save(sheet)
    refused = driftcat("label-next", "--store", store, "--output", sheet, exits=2)
    assert "holds 30 labels that the store does not have" in refused.output

    texts, labels = by_id(store, "articles", "text"), by_id(store, "labels", "category", "picked_by")
    driftcat("reindex", sheet, "--store", store)
    assert by_id(store, "articles", "text") == texts
    assert by_id(store, "labels", "category", "picked_by") == labels | {key: (TRUTH[key], picks[key]) for key in filled}
    assert published(store).run.counts["models_fitted"]
    assert {picks[row["id"]] for row in published(store).rows("held_out") if row["id"] in picks} == {"random"}

    driftcat("label-next", "--store", store, "--output", sheet, "-n", 9999)
    assert {row[0] for row in openpyxl.load_workbook(sheet).active.iter_rows(2, values_only=True)} == UNLABELLED - set(
        filled
    )


def test_an_audit_is_blind_and_a_draw_among_predicted_categories_is_not_called_random(first_build, tmp_path):
    store, sheet = first_build / "store", tmp_path / "sheet.jsonl"
    predictions = by_id(store, "predictions", "year", "category")
    driftcat("label-next", "--store", store, "--output", sheet, "--random", "--years", "2025-2030")
    assert {(row["date"][:4], row["suggestion"], row["picked_by"]) for row in read_jsonl(sheet)} == {
        ("2025", None, "random")
    }
    driftcat("label-next", "--store", store, "--output", sheet, "--random", "--category", "Sports")
    assert {(predictions[row["id"]][1], row["picked_by"]) for row in read_jsonl(sheet)} == {("sports", "model")}
    assert "2020-2024" in driftcat("label-next", "--store", store, "--output", sheet, "--years", "25", exits=2).output


def test_the_longest_text_on_a_sheet_fits_a_cell_and_stays_text(spark, tmp_path):
    long_text = spark.createDataFrame([("=1+1" + "\x01" * 40_000,)], "text string")
    write_table(long_text.select(shown("text")).toArrow(), sheet := tmp_path / "sheet.xlsx")
    cell = openpyxl.load_workbook(sheet).active["A2"]
    assert (cell.data_type, cell.value[:4], cell.value[-1]) == ("s", "=1+1", "…")


def test_new_subjects_come_first_and_an_article_drawn_at_random_stays_so():
    picks = pd.DataFrame({"id": [*"abc"], "picked_by": ["model", "random", "random"]})
    found = with_subjects_first(picks, pd.DataFrame({"id": [*"zc"], "terms": "virus, mask"})).fillna("")
    assert found[["id", "picked_by", "new_subject"]].to_numpy().tolist() == [
        ["z", "model", "virus, mask"],
        ["c", "random", "virus, mask"],
        ["a", "model", ""],
        ["b", "random", ""],
    ]
