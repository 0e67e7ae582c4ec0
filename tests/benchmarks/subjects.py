"""New subjects: what is found when a category is withheld, and how often an ordinary year raises an alarm.

    python tests/benchmarks/subjects.py CORPORA [--cases development|test] [--weeks]

The old years are labelled, less the withheld category, and 60% of the new years' articles are there with no labels.
The constants were chosen on the development cases. --weeks lets the new articles arrive in order, and searches after
each week. docs/accuracy.md describes the folder CORPORA.
"""

import argparse
import time
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from driftcat.evaluation.harness import TokenisedArchive, fit_archive
from driftcat.features.documents import Documents
from driftcat.model.taxonomy import Taxonomy
from driftcat.monitoring.counting import TERMS_READ, Counting
from driftcat.monitoring.months import recent_months
from driftcat.monitoring.new_subjects import lowered_estimate, new_subjects
from driftcat.monitoring.search import SAMPLE, Search
from driftcat.monitoring.tally import Tally
from driftcat.settings import Settings
from driftcat.text.tokenizer import tokenizer_for

PURE = 0.7
STORED_SHARE = 0.6


class Case(NamedTuple):
    corpus: str
    old: tuple[int, int]
    new: tuple[int, int]
    withheld: str | None = None


def cases(corpus, old, new, *withheld):
    return [Case(corpus, old, new, category) for category in withheld or [None]]


CASES = {
    "development": [
        *cases("wiki_events", (2014, 2015), (2016, 2016), "sports", "disasters", "science", "conflict", None),
        *cases("wiki_events", (2015, 2017), (2018, 2018)),
        *cases("wiki_events", (2016, 2018), (2019, 2019)),
        *cases("arxiv_cs", (2012, 2014), (2015, 2015), "cs.CR", "cs.NI", "cs.GT", "cs.SE", None),
        *cases("arxiv_cs", (2009, 2011), (2012, 2012)),
        *cases("arxiv_cs", (2015, 2017), (2018, 2018)),
        *cases("nvd_cwe", (2011, 2012), (2013, 2013), "CWE-79", "CWE-352", "CWE-89", None),
        *cases("nvd_cwe", (2008, 2009), (2010, 2010)),
        *cases(
            "watchers", (2010, 2012), (2013, 2013), "乗用車販売店", "職業安定所", "タクシー運転手", "住宅販売会社", None
        ),
        *cases("watchers", (2003, 2005), (2006, 2006)),
        *cases("watchers", (2015, 2017), (2018, 2018)),
        *cases("laws", (1872, 1975), (1976, 2000), "環境保全", "金融・保険"),
        *cases("laws", (1872, 1990), (1991, 2000)),
        # After a long gap, much else is new too.
        *cases("wiki_events", (2010, 2012), (2018, 2018), "disasters", "conflict"),
        *cases("arxiv_cs", (2007, 2010), (2017, 2017), "cs.CR", "cs.NI", "cs.SE"),
        *cases("nvd_cwe", (2008, 2010), (2017, 2017), "CWE-79", "CWE-119"),
        *cases("watchers", (2001, 2003), (2021, 2021), "乗用車販売店", "人材派遣会社"),
    ],
    "test": [
        *cases("wiki_events", (2010, 2013), (2020, 2020), "health"),
        *cases("wiki_events", (2010, 2012), (2013, 2013)),
        *cases("wiki_events", (2011, 2013), (2014, 2014)),
        *cases("wiki_events", (2014, 2016), (2017, 2017), "crime", None),
        *cases("arxiv_cs", (2007, 2012), (2019, 2019), "cs.RO"),
        *cases("arxiv_cs", (2013, 2015), (2016, 2016), "cs.LO", None),
        *cases("arxiv_cs", (2016, 2018), (2019, 2019)),
        *cases("nvd_cwe", (2013, 2015), (2016, 2016), "CWE-119", None),
        *cases("watchers", (2014, 2016), (2017, 2017), "百貨店", "人材派遣会社", None),
        *cases("watchers", (2002, 2004), (2005, 2005)),
        *cases("watchers", (2007, 2009), (2010, 2010)),
        *cases("watchers", (2021, 2023), (2024, 2024)),
    ],
}


@cache
def tokenised(folder, corpus):
    articles = pd.read_json(Path(folder, f"{corpus}.jsonl.gz"), lines=True, dtype=False, convert_dates=False)
    tokens = tokenizer_for(Settings().method_text).tokenize_batch(list(articles.title), list(articles.text))
    return articles[["date", "category"]].assign(tokens=tokens.to_pylist())


def first_terms(articles):
    heads = (" ".join(tokens.split(" ", TERMS_READ)[:TERMS_READ]) for tokens in articles.tokens)
    return pa.array([head if "\t" in head else head + "\t" for head in heads])


def predictions(old, new):
    labels, names = pd.factorize(old.category, sort=True)
    both = pd.concat([old, new])
    documents, years = Documents.from_tokens(list(both.tokens)), both.year.to_numpy()
    archive = TokenisedArchive(documents, years, np.concatenate([labels, np.full(len(new), -1)]), tuple(names))
    rows = np.arange(len(old), len(both))
    guesses, confidences = fit_archive(archive, Settings(), years[rows]).classify(documents.take(rows), years[rows])
    return np.array([*names, None], object)[guesses], confidences


def old_and_new(articles, case):
    articles = articles.sample(frac=1, random_state=0).assign(year=lambda rows: rows.date.str[:4].astype(int))
    old = articles[articles.year.between(*case.old) & (articles.category != case.withheld)]
    return old, articles[articles.year.between(*case.new)].sample(frac=STORED_SHARE, random_state=0)


def search(old, new):
    labelled = old.iloc[np.argsort(old.groupby("year").cumcount().to_numpy(), kind="stable")[:SAMPLE]]
    recent = pa.table({"date": pa.array(new.date), "tokens": first_terms(new)})
    return Search(seed=0, run=1, numbers=count(1)).find(recent[: 2 * SAMPLE], first_terms(labelled))


def tally_of(old, new, subjects, guesses, confidences):
    articles = {
        "date": pa.array(new.date),
        "tokens": first_terms(new),
        "category": pa.array(guesses, pa.string()),
        "categories": pa.array([[guess] if guess else [] for guess in guesses], pa.list_(pa.string())),
        "confidence": confidences,
        "label_run": pa.nulls(len(new), pa.int32()),
        "sign": np.ones(len(new), int),
    }
    counting, tally = Counting(Documents.from_tokens(list(old.tokens)).terms, subjects, Taxonomy()), Tally()
    tally.add(counting.rows(pa.table(articles)).to_pylist())
    return tally


def whole_years(old, new, withheld):
    start = time.process_time()
    subjects = search(old, new)
    seconds = time.process_time() - start
    guesses, confidences = predictions(old, new)
    tally = tally_of(old, new, subjects, guesses, confidences)
    found = new_subjects(subjects.found, tally) if subjects else []

    is_withheld = (new.category == withheld).to_numpy()
    numbers = subjects and subjects.assign(Documents.from_tokens(first_terms(new)))
    members = [is_withheld[(numbers == one.subject) & (new.date >= one.first_month).to_numpy()] for one in found]
    own = dict.fromkeys(("low", "estimate", "high"), confidences.mean())
    return {
        "in pure subjects": withheld and f"{sum(m.sum() for m in members if m.mean() >= PURE) / is_withheld.sum():.0%}",
        "subjects": "; ".join(
            f"{' '.join(subject.terms[:2])} {subject.share:.0%}" + f" ({rows.mean():.0%} pure)" * bool(withheld)
            for subject, rows in zip(found, members, strict=True)
        ),
        "accuracy": f"{np.mean(guesses == new.category):.2f}",
        "mean confidence": f"{own['estimate']:.2f}",
        "estimate": f"{lowered_estimate(own, found, set(new.year), len(new))['estimate']:.2f}",
        "months flagged": sum(bool(month.jumps) for month in recent_months(tally)),
        "CPU seconds": f"{seconds:.1f}",
    }


def week_by_week(old, new, withheld):
    new, alarms, first_found = new.assign(week=pd.to_datetime(new.date).dt.to_period("W")), [], None
    for week in sorted(set(new.week)):
        so_far = new[new.week <= week]
        alarms.append(bool(subjects := search(old, so_far)))
        if subjects and withheld:
            is_withheld = (so_far.category == withheld).to_numpy()
            numbers = subjects.assign(Documents.from_tokens(first_terms(so_far)))
            if any(is_withheld[numbers == subject.number].mean() >= PURE for subject in subjects.found):
                first_found = f"{so_far.date.max()}, after {is_withheld.sum()} of its articles"
                break
    return {"first found": first_found, "searches with a subject": f"{sum(alarms)} of {len(alarms)}"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", metavar="CORPORA", type=Path)
    parser.add_argument("--cases", choices=CASES, default="test")
    parser.add_argument("--weeks", action="store_true")
    args = parser.parse_args()
    for row, case in enumerate(CASES[args.cases]):
        old, new = old_and_new(tokenised(args.folder, case.corpus), case)
        result = {
            "case": "{} {}-{} to {}-{}".format(case.corpus, *case.old, *case.new),
            "withheld": case.withheld and f"{case.withheld} ({np.mean(new.category == case.withheld):.0%})",
        } | (week_by_week if args.weeks else whole_years)(old, new, case.withheld)
        for cells in [result, ["---"] * len(result)] * (not row) + [result.values()]:
            print("|", " | ".join("" if cell is None else str(cell) for cell in cells), "|", flush=True)


if __name__ == "__main__":
    main()
