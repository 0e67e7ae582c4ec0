"""Labels as desks send them, through the real job: what each kind does to what is published, and what is said of it.

    PYTHONPATH=tests python tests/benchmarks/desks.py CORPORA [CASE ...]

The store holds `watchers` of 2006-2007 with labels, and of 2024-2025 without. Two cases use the made-up sample.
"""

import argparse
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import driftcat
from driftcat.sample import sample_articles

ARTICLES_A_YEAR = 3_000


class Desk:
    """A store, and the true category of each of its articles."""

    def __init__(self, folder, articles):
        self.folder, self.articles = Path(folder), articles
        self.archive = driftcat.Archive(str(self.folder / "store"))

    def copy(self):
        return Desk(shutil.copytree(self.folder, Path(tempfile.mkdtemp(dir=self.folder.parent), "copy")), self.articles)

    def send(self, what, rows):
        path = self.folder / f"{re.sub(r'[^a-z]+', '-', what)}.jsonl"
        rows.to_json(path, orient="records", lines=True, force_ascii=False)
        warnings = self.archive.reindex(str(path)).warnings
        published = self.published()
        right = published.category == published.truth
        print(f"{what}: accuracy {right.mean():.3f}, macro-F1 {macro_f1(published):.3f}", flush=True)
        for model in self.archive.status()["models"]:
            own = published[published.model == model["model"]]
            if len(own) and (reported := model["held_out_macro_f1"]):
                interval = np.round(model["held_out_macro_f1_interval"], 3)
                print(f"    {model['model']}: reported F {reported:.3f} {interval}, true {macro_f1(own):.3f}")
        for warning in warnings:
            print("    warning:", warning[:300])
        return self

    def published(self):
        rows = self.archive.table("predictions").toPandas()
        return rows.merge(self.articles[["id", "truth"]]).sort_values("id")

    def corrections(self, count):
        published = self.published()
        desks = published.truth.value_counts().index[1:4]
        missed = published[(published.category != published.truth) & published.truth.isin(desks)]
        return labels_of(missed.sample(count, random_state=0))

    def sheet(self, rows):
        sheet = self.archive.label_next(rows).toPandas()
        return sheet.assign(category=sheet.id.map(self.articles.set_index("id").truth))


def macro_f1(rows):
    return f1_score(rows.truth, rows.category.fillna(""), labels=rows.truth.unique(), average="macro")


def labels_of(articles):
    return articles[["id", "truth"]].rename(columns={"truth": "category"})


def built(folder, articles, what):
    folder.mkdir()
    return Desk(folder, articles).send(what, articles.drop(columns="truth"))


def watchers(corpora):
    articles = pd.read_json(corpora / "watchers.jsonl.gz", lines=True, dtype=False, convert_dates=False)
    articles = articles[articles.date.str[:4].isin(["2006", "2007", "2024", "2025"])]
    articles = articles.groupby(articles.date.str[:4]).sample(ARTICLES_A_YEAR, random_state=0)
    return articles.assign(truth=articles.category, category=articles.category.where(articles.date < "2008"))


def sample():
    truth = [article["category"] for article in sample_articles(all_labelled=True)]
    return pd.DataFrame(sample_articles()).assign(truth=truth)


def corrections(desk):
    desk.copy().send("30 corrections", desk.corrections(30))
    desk.copy().send("100 corrections", desk.corrections(100))
    corrected = desk.copy().send("200 corrections", desk.corrections(200))
    corrected.send("and then a sheet of 520", corrected.sheet(520))


def typo(desk):
    labels = labels_of(desk.published().sample(200, random_state=0))
    labels.iloc[0, 1] = mistyped = labels.category.iloc[0][:-1]
    published = desk.copy().send("200 random labels, one mistyped", labels).published()
    print(f"    published under the typo: {(published.category == mistyped).sum()}")


def copies(desk):
    stories = desk.articles[desk.articles.category.isna()].sample(400, random_state=0)
    thrice = pd.concat(stories.assign(id=stories.id + suffix, category=stories.truth) for suffix in ("", "b", "c"))
    desk.copy().send("400 labelled stories, three times each", thrice.drop(columns="truth"))


def sheet(desk):
    filled = desk.copy().send("a sheet of 400", desk.sheet(400))
    filled.archive.write_report(report := filled.folder / "report.html")
    figures = [f"{f:.2f}" for model in filled.archive.status()["models"] if (f := model["held_out_macro_f1"])]
    print("    in the report:", {figure: figure in report.read_text() for figure in figures})


def shuffled(folder):
    desk = built(folder / "shuffled", articles := sample(), "the sample")
    resent = articles[articles.category.notna()].tail(80).drop(columns="truth")
    desk.send("80 articles resent with shuffled labels", resent.assign(category=resent.category.sample(80).to_numpy()))


def rotated(folder):
    articles = sample()
    names, is_old = sorted(articles.truth.unique()), articles.date < "2024"
    following = dict(zip(names, names[1:] + names[:1], strict=True))
    built(folder / "new", articles[~is_old], "the sample's new years alone")
    articles.loc[is_old, "category"] = articles.category[is_old].map(following)
    built(folder / "rotated", articles, "with its old years' labels rotated")


def main():
    on_watchers, on_sample = (corrections, typo, copies, sheet), (shuffled, rotated)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", metavar="CORPORA", type=Path)
    parser.add_argument("cases", metavar="CASE", nargs="*", default=[case.__name__ for case in on_watchers + on_sample])
    args = parser.parse_args()
    np.random.seed(0)  # noqa: NPY002
    with tempfile.TemporaryDirectory() as scratch:
        if cases := [case for case in on_watchers if case.__name__ in args.cases]:
            desk = built(Path(scratch, "watchers"), watchers(args.corpora), "no new labels")
            for case in cases:
                case(desk)
        for case in on_sample:
            if case.__name__ in args.cases:
                case(Path(scratch))


if __name__ == "__main__":
    main()
