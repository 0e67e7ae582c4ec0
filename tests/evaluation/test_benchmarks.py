"""The scripts behind docs/accuracy.md, on a made-up corpus in the form that the page describes."""

from collections import Counter
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from made_up_terms import drifting_tokens
from support import read_jsonl


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    years = np.repeat([1980, 1995, 2005], 210)
    # The last category has too few articles to take part.
    labels = np.where(np.arange(630) % 21 == 0, 2, np.arange(630) % 2)
    texts = [tokens.replace("-", "x").strip() for tokens in drifting_tokens(labels, years)]
    columns = {"date": [f"{year}-01-01" for year in years], "category": np.array(["a", "b", "c"])[labels]}
    articles = pd.DataFrame({"id": [f"{n:04}" for n in range(630)], "title": "", "text": texts, **columns})
    articles.to_json(tmp_path / "laws.jsonl.gz", orient="records", lines=True)
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")

    def run(script, *arguments):
        monkeypatch.setattr("sys.argv", [script, str(tmp_path), *map(str, arguments)])
        import_module(script).main()
        return capsys.readouterr().out

    return run


def test_a_task_has_the_old_years_a_few_new_labels_and_a_separate_test(run, tmp_path):
    run("drift_tasks", "laws", tmp_path / "task")
    train, test = (read_jsonl(tmp_path / "task" / f"{name}.jsonl") for name in ("train", "test"))
    cells = Counter((row["date"][:4], row["category"]) for row in train)
    assert cells == {("1980", "a"): 100, ("1980", "b"): 100, ("2005", "a"): 10, ("2005", "b"): 10, ("2005", None): 100}
    assert len(test) == 80 and {(row["date"][:4], row["category"]) for row in test} == {("2005", "a"), ("2005", "b")}
    assert not {row["id"] for row in train} & {row["id"] for row in test}


def test_the_table_has_a_row_for_driftcat_and_one_for_the_peer(run):
    table = run("accuracy", "--corpora", "laws", "--labels", "few", "--seeds", 0).split("\n\n")[1]
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    assert [row[1] for row in rows] == ["adaptive", "scikit-learn"]
    assert min(float(row[2]) for row in rows) > 0.9


def test_the_ablation_names_only_settings_that_exist(run):
    ablation = import_module("ablation")
    assert len({settings.model_dump_json() for _, settings in ablation.compared_settings()}) == len(ablation.STEPS) + 1
