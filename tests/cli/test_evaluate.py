import json

import pandas as pd
import pytest
from click.testing import CliRunner

from driftcat.cli.main import main

TEXTS = {"Sport": "野球の試合で投手が勝利", "economy": "The bank raised interest rates"}
QUICK = [
    "evaluate.seeds=1",
    "evaluate.test_years=1",
    "evaluate.new_labels=3",
    'evaluate.studies=["table"]',
    "lda.iterations=2",
]


def evaluate(source, output, *assignments):
    options = [part for assignment in (*QUICK, *assignments) for part in ("--set", assignment)]
    return CliRunner().invoke(main, ["evaluate", str(source), "--output", str(output), *options])


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_a_corpus_is_read_by_the_rules_of_reindex_and_scored(spark, tmp_path):
    records = [
        {"id": f"{year}{name}{n}", "date": f"{year}-01-01", "text": text, "category": name}
        for year in (1999, 2000, 2001)
        for name, text in TEXTS.items()
        for n in range(20)
    ]
    others = [
        records[-1] | {"category": "ECONOMY"},
        records[-1] | {"id": "unlabelled", "category": None},
        records[-1] | {"id": "ignored", "category": "adverts"},
        records[-1] | {"id": "undated", "date": "never"},
    ]
    write(tmp_path / "good.jsonl", records + others)
    (tmp_path / "nulls.csv").write_text("id,date,text,category\nnull-1,2000-01-01,goal,NULL\n")
    (tmp_path / "bad.jsonl").write_text("{\n{\n")
    options = ['evaluate.methods=["pooled", "svm"]', 'categories.ignore=["adverts"]', "evaluate.years=[2000, 2001]"]
    result = evaluate(tmp_path, tmp_path / "out", *options)

    assert result.exit_code == 2, result.output
    assert "bad.jsonl was set aside" in result.stderr
    assert "Read 127 records, of which 3 were rejected" in result.stderr
    assert "nulls.csv: " in result.stderr
    assert "nulls.csv: " in (tmp_path / "out" / "2015-report.html").read_text(encoding="utf-8")
    assert "Used 80 labelled articles in 2 categories" in result.stderr
    assert result.stdout.strip() == str(tmp_path / "out" / "2015-report.html")
    table = pd.read_csv(tmp_path / "out" / "2015-table-1.csv", index_col="category")
    assert table.to_dict("list") == {name: [1, 1, 1] for name in ("SVM/wo", "SVM/w", "Pooled TF-IDF")}


@pytest.mark.parametrize(
    ("category", "assignments", "message"),
    [
        (None, [], "no labelled article"),
        ("sport", [], "two categories"),
        ("sport", ['evaluate.categories=["spot"]'], "names spot, but the input has sport"),
        ("sport", ['evaluate.methods=["tts"]'], "leave nothing"),
    ],
)
def test_mistakes_are_named(spark, tmp_path, category, assignments, message):
    source = write(tmp_path / "a.jsonl", [{"id": "1", "date": "2000-01-01", "text": "goal", "category": category}])
    result = evaluate(source, tmp_path / "out", *assignments)
    assert (result.exit_code, message in result.stderr) == (2, True), result.output


def test_an_output_that_is_a_file_is_refused_and_kept(spark, tmp_path):
    source = write(tmp_path / "a.jsonl", [{}])
    result = evaluate(source, source)
    assert (result.exit_code, source.read_text()) == (2, "{}\n")
    assert "Cannot write into the folder" in result.stderr
