"""The accuracy tasks: fully labelled old years, a gap, and new years of which 40% is held out for scoring.

    python tests/benchmarks/drift_tasks.py CORPORA NAME OUT [--labels none|few|all] [--seed N] [--between]

writes OUT/train.jsonl for `reindex` and OUT/test.jsonl, with its true categories, for `score` or `predict`.
The benchmarks import this and make their tasks in memory. docs/accuracy.md describes the folder CORPORA.
"""

import argparse
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from driftcat.evaluation.harness import TokenisedArchive, fit_archive
from driftcat.features.documents import Documents
from driftcat.methods.contract import UNLABELLED
from driftcat.model.period import Period
from driftcat.text.tokenizer import tokenizer_for

TEST_SHARE = 0.4
# A category takes part if it has this many old articles and this many new ones.
FEWEST_OLD, FEWEST_NEW = 30, 40
LABELS = ["none", "few", "all"]


class Design(NamedTuple):
    old: Period
    new: Period
    # "A few" labels for each category.
    few: int


DESIGNS = {
    "watchers": Design(Period(2000, 2007), Period(2025, 2025), 50),
    "laws": Design(Period(1872, 1990), Period(2001, 2013), 10),
    "wiki_events": Design(Period(2010, 2013), Period(2020, 2020), 50),
    "arxiv_cs": Design(Period(2007, 2012), Period(2019, 2019), 50),
    "nvd_cwe": Design(Period(2008, 2011), Period(2018, 2018), 50),
}


class PublicCorpus:
    """A corpus's articles of the old and the new years, and perhaps those `between`. Its tasks share one tokenising."""

    def __init__(self, folder, name, design=None, between=False):
        self.name, self.design = name, design or DESIGNS[name]
        articles = pd.read_json(Path(folder, f"{name}.jsonl.gz"), lines=True, dtype=False, convert_dates=False)
        years = articles.date.str[:4].astype(int).to_numpy()
        is_old, is_new = self.design.old.holds(years), self.design.new.holds(years)
        old, new = (pd.Series(mask).groupby(articles.category).transform("sum") for mask in (is_old, is_new))
        is_between = between & (self.design.old.last < years) & (years < self.design.new.first)
        kept = (is_old | is_new | is_between) & (old >= FEWEST_OLD).to_numpy() & (new >= FEWEST_NEW).to_numpy()
        self.articles, self.years = articles[kept].reset_index(drop=True), years[kept]
        self.truth, names = pd.factorize(self.articles.category, sort=True)
        self.categories = tuple(names)
        self._documents = {}

    def documents(self, text_settings):
        if text_settings not in self._documents:
            tokens = tokenizer_for(text_settings).tokenize_batch(list(self.articles.title), list(self.articles.text))
            self._documents[text_settings] = Documents.from_tokens(tokens)
        return self._documents[text_settings]

    def task(self, labels, seed):
        new = np.random.default_rng(seed).permutation(np.flatnonzero(self.design.new.holds(self.years)))
        test, rest = np.split(new, [int(TEST_SHARE * len(new))])
        quota = {"none": 0, "few": self.design.few, "all": len(rest)}[labels]
        shown = np.where(self.design.old.holds(self.years) | self.design.new.holds(self.years), self.truth, UNLABELLED)
        shown[rest[pd.Series(rest).groupby(self.truth[rest]).cumcount() >= quota]] = UNLABELLED
        train = np.setdiff1d(np.arange(len(shown)), test)
        return Task(self, seed, train, shown[train], test)


@dataclass(frozen=True)
class Task:
    """`train` and `test` are rows of the corpus, and `labels` are those that the training rows show."""

    corpus: PublicCorpus
    seed: int
    train: np.ndarray
    labels: np.ndarray
    test: np.ndarray

    @cached_property
    def answers(self):
        return self.corpus.truth[self.test]

    def predict(self, settings, documents=None):
        """The test articles' categories and confidences. `documents` takes the place of the corpus's own."""
        return self.classify(self.fit(settings, documents), settings, documents)

    def classify(self, fitted, settings, documents=None):
        documents = documents or self.corpus.documents(settings.method_text)
        return fitted.classify(documents.take(self.test), self.corpus.years[self.test])

    def fit(self, settings, documents=None):
        corpus, settings = self.corpus, settings.model_copy(update={"seed": self.seed})
        documents, years = documents or corpus.documents(settings.method_text), corpus.years[self.test]
        archive = TokenisedArchive(documents.take(self.train), corpus.years[self.train], self.labels, corpus.categories)
        return fit_archive(archive, settings, years)

    def macro_f1(self, guesses):
        return f1_score(self.answers, guesses, labels=np.unique(self.answers), average="macro")

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        names = np.array([*self.corpus.categories, None], object)
        for name, rows, labels in (("train", self.train, self.labels), ("test", self.test, self.answers)):
            articles = self.corpus.articles.iloc[rows].assign(category=names[labels])
            articles.to_json(folder / f"{name}.jsonl", orient="records", lines=True, force_ascii=False)


def task_parser(description):
    """The options that choose corpora and seeds."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", metavar="CORPORA", type=Path)
    parser.add_argument("--corpora", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    return parser


def points(change):
    return f"{100 * change:+z.1f}"


def print_table(rows, index, value, summary="mean", form="{:.3f}".format):
    """Results as a Markdown table, with a column for each corpus. `summary` is taken over the seeds."""
    table = pd.DataFrame(rows).pivot_table(value, index, "corpus", summary, sort=False)
    table = table.assign(mean=table.mean(axis="columns")).map(form).reset_index()
    for cells in (table.columns, ["---"] * table.shape[1], *table.to_numpy()):
        print("|", " | ".join(cells), "|")
    print(flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", metavar="CORPORA", type=Path)
    parser.add_argument("name", choices=DESIGNS)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("--labels", choices=LABELS, default="few")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--between", action="store_true", help="add the years in between, unlabelled")
    args = parser.parse_args()
    PublicCorpus(args.folder, args.name, between=args.between).task(args.labels, args.seed).write(args.out)


if __name__ == "__main__":
    main()
