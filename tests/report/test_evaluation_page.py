import csv
import re
from pathlib import Path

import numpy as np
import pytest

from driftcat.evaluation.corpus import Corpus
from driftcat.evaluation.run import evaluate_corpus
from driftcat.features.documents import Documents
from driftcat.methods.inline import InlineCluster
from driftcat.report.evaluation_page import write_report
from driftcat.settings.loading import overrides_from_file, overrides_from_mapping, resolve
from made_up_terms import drifting_tokens

CONF = Path(__file__).parents[2] / "conf"
CATEGORIES = ("<script>alert(1)</script>", r"=1+$\x$", "国際")
EXPECTED = {
    "2015": "claims table-1 table-1-t-tests figure-2 figure-3 figure-4 figure-5 lda-labels lda-quality",
    "2014": "claims table-4-test-2002 table-5-test-2000-2001 learners-test-2003 figure-5 figure-6 figure-7",
    "rolling": "summary mean-by-year worst-by-year categories distance",
}


@pytest.fixture(scope="module", params=EXPECTED)
def page(request, tmp_path_factory):
    protocol, output = request.param, tmp_path_factory.mktemp("evaluation")
    years = np.repeat([2000, 2001, 2002, 2003], 120)
    labels = np.arange(len(years)) % 3
    documents = Documents.from_tokens(drifting_tokens(labels, years))
    small = {
        "evaluate": {"protocol": protocol, "seeds": 1, "test_years": 2, "figure_years": 1, "rounds": [2], "sizes": [5]},
        "lda": {"topics": 3, "iterations": 2, "min_articles": 10},
        "papers.rounds": 2,
        "evaluate.new_labels": 5,
    }
    preset = overrides_from_file(CONF / f"paper-{protocol}.toml") if protocol != "rolling" else []
    corpus = Corpus({"nouns": documents, "all": documents}, years, labels, CATEGORIES)
    return write_report(
        evaluate_corpus(corpus, resolve(preset + overrides_from_mapping(small)), InlineCluster(), output, "software"),
        output,
    )


def test_every_table_and_figure_is_written(page):
    protocol = page.name.partition("-")[0]
    names = [*EXPECTED[protocol].split(), "top-terms", "weighting", "seeds", "scores"]
    assert {f"{protocol}-{name}.csv" for name in names} <= {path.name for path in page.parent.iterdir()}


def test_the_page_fetches_nothing(page):
    links = re.findall(r'(?:src|href)="([^"]*)|url\(([^)]*)', page.read_text(encoding="utf-8"))
    assert {(first or second)[0] for first, second in links} == {"#"}


def test_categories_stay_text_in_tables_plots_and_spreadsheets(page):
    html = page.read_text(encoding="utf-8")
    assert "<script" not in html
    assert {"国際", r"=1+$\x$", "&lt;script&gt;alert(1)&lt;/script&gt;"} <= set(re.findall(r">([^<]*)</text>", html))
    with next(page.parent.glob("*-scores.csv")).open(encoding="utf-8-sig") as file:
        names = {row["category"] for row in csv.DictReader(file)}
    assert len(names) == 4
    assert not any(name.startswith("=") for name in names)
