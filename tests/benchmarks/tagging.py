"""Several categories for each article, and very many categories. docs/per-category.md has the results.

python tests/benchmarks/tagging.py accuracy CORPORA [--labels none|few|all] [--seeds N...] [--peer]
python tests/benchmarks/tagging.py cores CORPORA NAME CORES      one period's fit on Spark, in seconds
python tests/benchmarks/tagging.py many CATEGORIES [--each N]    generated categories, each marked by a few rare words
"""

import argparse
import resource
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from driftcat.evaluation.harness import TokenisedArchive, fit_archive
from driftcat.features.documents import Documents
from driftcat.features.members import category_sizes, members_of
from driftcat.learners.decisions import highest, leaders
from driftcat.methods import adaptive
from driftcat.methods.contract import UNLABELLED
from driftcat.model.period import Period
from driftcat.settings import Settings
from driftcat.settings.job import SparkSettings
from driftcat.text.tokenizer import tokenizer_for

TEST_SHARE = 0.4
# A category takes part if it has this many articles in the old years, and as many in the new.
FEWEST = 10


class Design(NamedTuple):
    old: Period
    new: Period
    # "A few" labelled articles of the new years, drawn at random.
    few: int


DESIGNS = {
    "jser": Design(Period(2013, 2016), Period(2022, 2024), 200),
    "arxiv_multi": Design(Period(2008, 2011), Period(2019, 2019), 1_000),
    "bills": Design(Period(1995, 1998), Period(2007, 2008), 500),
}


class TaggedCorpus:
    def __init__(self, folder, name):
        self.design = design = DESIGNS[name]
        articles = pd.read_json(Path(folder, f"{name}.jsonl.gz"), lines=True, dtype=False, convert_dates=False)
        years, names = articles.date.str[:4].astype(int).to_numpy(), np.unique(articles.categories.explode().dropna())
        members = members_of(pa.array(articles.categories), names)
        is_old, is_new = design.old.holds(years), design.new.holds(years)
        common = np.minimum(category_sizes(members[is_old]), category_sizes(members[is_new])) >= FEWEST
        rows = (is_old | is_new) & (members[:, common].sum(axis=1) > 0)
        self.years, self.members, self.categories = years[rows], members[rows][:, common], tuple(names[common])
        tokenizer = tokenizer_for(Settings().method_text)
        self.tokens = tokenizer.tokenize_batch(list(articles.title[rows]), list(articles.text[rows]))

    def task(self, labels, seed):
        """The archive, its rows in the corpus, and the test rows."""
        new = np.random.default_rng(seed).permutation(np.flatnonzero(self.design.new.holds(self.years)))
        test, rest = np.split(new, [int(TEST_SHARE * len(new))])
        shown = leaders(self.members.astype(float))[0]
        shown[rest[{"none": 0, "few": self.design.few, "all": len(rest)}[labels] :]] = UNLABELLED
        train = np.setdiff1d(np.arange(len(shown)), test)
        parts = self.documents(train), self.years[train], shown[train], self.categories
        return TokenisedArchive(*parts, members=self.members[train]), train, test

    def documents(self, rows):
        return Documents.from_tokens(self.tokens.take(rows))


def f1(truth, given):
    hits, true, said = (mask.sum(axis=0) for mask in (truth & given, truth, given))
    return {
        "micro": 2 * hits.sum() / (true + said).sum(),
        "macro": np.mean(2 * hits[true > 0] / (true + said)[true > 0]),
    }


def peer(corpus, labelled, test):
    """One-vs-rest LinearSVC on the same terms and their pairs. Each figure has its best threshold on the answers."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import LinearSVC

    tfidf = TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    vectors = tfidf.fit_transform(corpus.tokens.take(labelled).to_pylist())
    svms = OneVsRestClassifier(LinearSVC(random_state=0)).fit(vectors, sparse.csr_matrix(corpus.members[labelled]))
    margins = svms.decision_function(tfidf.transform(corpus.tokens.take(test).to_pylist()))
    truth, best = corpus.members[test].toarray(), highest(margins, 1)
    return pd.DataFrame(f1(truth, best | (margins > least)) for least in np.arange(-0.8, 0.1, 0.025)).max().to_dict()


def accuracy(args):
    rows = []
    for name in args.corpora:
        corpus = TaggedCorpus(args.folder, name)
        for seed in args.seeds:
            archive, train, test = corpus.task(args.labels, seed)
            years, truth, start = corpus.years[test], corpus.members[test].toarray(), time.process_time()
            given = fit_archive(archive, Settings(seed=seed), years).given(corpus.documents(test), years).toarray()
            figures = f1(truth, given > 0) | {
                "confidence": given[given > 0].mean(),
                "precision": truth[given > 0].mean(),
            }
            rows.append({"method": "driftcat", "corpus": name, "cpu": time.process_time() - start, **figures})
            if args.peer:
                start, figures = time.process_time(), peer(corpus, train[archive.labels >= 0], test)
                rows.append({"method": "LinearSVC", "corpus": name, "cpu": time.process_time() - start, **figures})
    table = pd.DataFrame(rows).groupby(["method", "corpus"], sort=False).mean()
    print(table.round(3), table.groupby("method").mean().round(3), sep="\n\n")


def cores(args):
    from driftcat.runtime.session import start_spark
    from driftcat.training.spark_cluster import SparkCluster

    corpus, settings = TaggedCorpus(args.folder, args.name), Settings()
    training, _ = corpus.task("few", 0)[0].sample([corpus.design.new], settings)
    cluster = SparkCluster(start_spark(SparkSettings(master=f"local[{args.cores}]")))
    # In a job, tokenising has started the workers by now.
    cluster.map(max, 0, range(args.cores))
    start = time.monotonic()
    adaptive.fit(training, [corpus.design.new], settings, cluster)
    print(f"{len(corpus.categories):,} categories on local[{args.cores}]: {time.monotonic() - start:.1f} s")


def many(args):
    rng = np.random.default_rng(0)

    def articles(each):
        labels = np.repeat(np.arange(args.categories), each)
        own, common = rng.integers(5, size=(len(labels), 3)), rng.zipf(1.1, (len(labels), 30)) % 20_000
        words = ([f"c{c}x{w}" for w in a] + [f"w{w}" for w in b] for c, a, b in zip(labels, own, common, strict=True))
        return Documents.from_tokens(["\t" + " ".join(rng.permutation(row)) for row in words]), labels

    (documents, labels), (test, truth), start = articles(args.each), articles(2), time.process_time()
    archive = TokenisedArchive(documents, np.full(len(labels), 2020), labels, tuple(map(str, range(args.categories))))
    guesses, confidence = fit_archive(archive, Settings()).classify(test, np.full(len(truth), 2020))
    print(
        f"accuracy {np.mean(guesses == truth):.3f}, confidence {confidence.mean():.3f}, "
        f"{time.process_time() - start:.0f} s of CPU, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10:,} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    parsers = {run: commands.add_parser(run.__name__) for run in (accuracy, cores, many)}
    for run, command in parsers.items():
        command.set_defaults(run=run)
        if run is not many:
            command.add_argument("folder", metavar="CORPORA", type=Path)
    parsers[accuracy].add_argument("--corpora", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parsers[accuracy].add_argument("--labels", choices=["none", "few", "all"], default="few")
    parsers[accuracy].add_argument("--seeds", nargs="+", type=int, default=[0])
    parsers[accuracy].add_argument("--peer", action="store_true")
    parsers[cores].add_argument("name", choices=DESIGNS)
    parsers[cores].add_argument("cores", type=int)
    parsers[many].add_argument("categories", type=int)
    parsers[many].add_argument("--each", type=int, default=20)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
