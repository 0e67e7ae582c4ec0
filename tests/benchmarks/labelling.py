"""What four rounds of `label-next` gain over as many random labels, with a refit after each round. Runs without Spark.

    python tests/benchmarks/labelling.py CORPORA [--seeds 0 1 2] [--corpora watchers laws]

It starts from each corpus's task with no new labels, cut down to 3,000 old and 4,000 new training articles. The true
categories stand in for the person. It also counts how often the interval of held-out macro-F held the test F.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from drift_tasks import PublicCorpus, print_table, task_parser

from driftcat.evaluation.harness import TokenisedArchive, fit_archive
from driftcat.methods.contract import UNLABELLED
from driftcat.methods.picking import pick
from driftcat.quality.confusion import Confusion
from driftcat.quality.tally import Tally
from driftcat.settings import Settings

ROUNDS, LABELS_PER_CATEGORY = 4, 5
OLD_ARTICLES, NEW_ARTICLES = 3_000, 4_000


def at_random(model, pool, count):
    return np.arange(count), np.ones(count, bool)


PICKERS = {"random": at_random, "label-next": pick}


def rounds(task, picker):
    """The figures before the first round and after each."""
    corpus, settings, rng = task.corpus, Settings(seed=task.seed), np.random.default_rng(task.seed)
    old, new = (rng.permutation(task.train[mask]) for mask in (task.labels != UNLABELLED, task.labels == UNLABELLED))
    rows = np.concatenate([old[:OLD_ARTICLES], new[:NEW_ARTICLES]])
    documents, test = (corpus.documents(settings.method_text).take(part).compacted() for part in (rows, task.test))
    truth, by_model = corpus.truth[rows], np.zeros(len(rows), bool)
    labels, names = np.where(np.isin(rows, new), UNLABELLED, truth), np.array([*corpus.categories, None])
    for number in range(ROUNDS + 1):
        archive = TokenisedArchive(documents, corpus.years[rows], labels.copy(), corpus.categories, by_model.copy())
        fitted = fit_archive(archive, settings, periods=[corpus.design.new])
        model, held_out = fitted.fits[0].model, fitted.fits[0].held_out
        tally = Tally.of(
            zip(names[truth[fitted.rows[held_out.rows]], None], names[held_out.labels, None].tolist(), strict=True)
        )
        f, reported = task.macro_f1(model.classify(test)[0]), Confusion(tally, corpus.categories).macro_f
        yield {"round": str(number), "macro_f1": f, "held": reported and float(reported.low <= f <= reported.high)}

        pool = rng.permutation(np.flatnonzero(labels == UNLABELLED))
        picks, is_random = picker(model, documents.take(pool), LABELS_PER_CATEGORY * len(corpus.categories))
        labels[pool[picks]], by_model[pool[picks]] = truth[pool[picks]], ~is_random


def main():
    args, rows = task_parser(__doc__).parse_args(), []
    for name in args.corpora:
        corpus = PublicCorpus(args.folder, name)
        for seed, picker in product(args.seeds, PICKERS):
            for figures in rounds(corpus.task("none", seed), PICKERS[picker]):
                rows.append({"corpus": name, "seed": seed, "picker": picker} | figures)
                print(rows[-1], file=sys.stderr, flush=True)
    print_table(rows, ["round", "picker"], "macro_f1")

    table = pd.DataFrame(rows)
    last = table[table["round"] == str(ROUNDS)].pivot_table("macro_f1", ["corpus", "seed"], "picker")
    gains = (100 * (last["label-next"] - last["random"])).groupby("corpus")
    error = np.sqrt((gains.sem() ** 2).sum()) / gains.ngroups
    print(f"Gain after the last round: {gains.mean().mean():+.2f} points, with a standard error of {error:.2f}")
    print(f"The interval held the test F in {table.held.sum():.0f} of {table.held.count()} fits")


if __name__ == "__main__":
    main()
