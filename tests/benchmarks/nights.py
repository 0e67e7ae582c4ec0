"""A year of nights under each kind of label, through the job's own planner, checks and fits. Runs without Spark.

    PYTHONPATH=tests python tests/benchmarks/nights.py CORPORA [--labels KIND...] [--corpora NAME...] [--seeds N...]

The old years come labelled. The new ones arrive in date order, in twelve feeds, and each article is scored as it was
first published. Labels for 3% of a feed come with the next one. docs/labels.md describes the kinds.
"""

import numpy as np
from drift_tasks import PublicCorpus, print_table, task_parser
from sklearn.metrics import f1_score

from driftcat.quality.confusion import Confusion
from driftcat.quality.tally import Tally
from driftcat.settings import Settings
from memory_store import MemoryStore

FEEDS, DESKS, LABELLED_SHARE = 12, 3, 0.03
KINDS = ["none", "random", "corrections", "all corrections", "three desks", "random and corrections", "quota"]


def files_for(kind, feed, truth, published, desks, rng):
    """The articles of a feed that people label, by the name of the file that they send."""
    feed, count = rng.permutation(feed), round(LABELLED_SHARE * len(feed))
    is_wrong, of_desks = published[feed] != truth[feed], np.isin(truth[feed], desks)
    names = np.unique(truth[feed])
    drawn = {
        "random": feed[:count],
        "corrections": feed[is_wrong & of_desks][-count:],
        "all corrections": feed[is_wrong][:count],
        "three desks": feed[of_desks][:count],
        "quota": np.concatenate([feed[truth[feed] == name][: -(-count // len(names))] for name in names]),
    }
    drawn["corrections"] = np.setdiff1d(drawn["corrections"], drawn["random"] if " and " in kind else [])
    return {name: drawn[name] for name in kind.split(" and ") if name != "none"}


def macro_f1(truth, guesses):
    return f1_score(truth.astype(str), guesses.astype(str), labels=np.unique(truth), average="macro")


def interval_holds(store, truth):
    """Whether the newest model's macro-F on its unlabelled articles is within the reported interval, if any."""
    model = store.run.models[-1]
    pairs = [(row["labels"], row["guesses"]) for row in store.held_out(model.period)]
    ids = np.flatnonzero((store.arrived_in > 0) & store.labels.category.isna() & model.period.holds(store.years))
    if not pairs or not len(ids):
        return None
    reported = Confusion(Tally.of(pairs), model.categories).macro_f
    return reported.low <= macro_f1(truth[ids], store.predict(ids)[0]) <= reported.high


def live_through(corpus, kind, seed):
    settings, rng = Settings(seed=seed), np.random.default_rng(seed)
    truth = np.array(corpus.categories, object)[corpus.truth]
    is_new, desks = corpus.design.new.holds(corpus.years), rng.choice(corpus.categories, DESKS, replace=False)
    new, old = rng.permutation(np.flatnonzero(is_new)), np.flatnonzero(~is_new)
    new = new[np.argsort(corpus.articles.date.to_numpy()[new], kind="stable")]

    store = MemoryStore(corpus.documents(settings.method_text), corpus.years, settings)
    store.night(old, {"archive": dict(zip(old, truth[old], strict=True))})
    published, files, intervals = np.full(len(truth), None, object), {}, []
    for number, feed in enumerate(np.array_split(new, FEEDS)):
        store.night(feed, {f"{name}-{number}": dict(zip(ids, truth[ids], strict=True)) for name, ids in files.items()})
        published[feed], _ = store.predict(feed)
        files = files_for(kind, feed, truth, published, desks, rng)
        if store.run.models[-1].fitted_run == store.run.run:
            intervals.append(interval_holds(store, truth))
    return {
        "macro-F1": macro_f1(truth[new], published[new]),
        "accuracy": np.mean(truth[new] == published[new]),
        "intervals that held": intervals.count(True),
        "intervals": len(intervals) - intervals.count(None),
        "files held back": len(store.run.held_back),
    }


def main():
    parser = task_parser(__doc__)
    parser.add_argument("--labels", nargs="+", choices=KINDS, default=KINDS[:3])
    args = parser.parse_args()
    results = []
    for name in args.corpora:
        corpus = PublicCorpus(args.folder, name)
        for kind in args.labels:
            for seed in args.seeds:
                results.append({"corpus": name, "labels": kind, "seed": seed} | live_through(corpus, kind, seed))
                print(results[-1], flush=True)
    for figure in ("macro-F1", "accuracy"):
        print(figure)
        print_table(results, "labels", figure)
    for count in ("intervals that held", "intervals", "files held back"):
        print(count)
        print_table(results, "labels", count, "sum")


if __name__ == "__main__":
    main()
