"""CPU time of 30 TrAdaBoost rounds, beside the same rounds with LinearSVC refitted each time.

python tests/benchmarks/boosting.py CORPUS.jsonl.gz CATEGORY

The corpus's last year is the target and the others are the source.
"""

import gzip
import json
import sys
import time
from unittest import mock

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from driftcat.learners import tradaboost
from driftcat.learners.svm import Svm


def refit(vectors, positive, costs, start):
    svc = LinearSVC(random_state=0).fit(vectors, positive, sample_weight=costs)
    return Svm(svc.coef_[0], svc.intercept_[0])


def timed(vectors, positive, is_target, rounds=30):
    start = time.process_time()
    model = tradaboost.boost(vectors, positive, is_target, tradaboost.Boosting(rounds))
    return time.process_time() - start, vectors @ model.weights + model.intercept > 0


def main(path, category):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    vectors = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(f"{r['title']} {r['text']}" for r in rows)
    years = np.array([int(row["date"][:4]) for row in rows])
    problem = np.array([row["category"] == category for row in rows]), years == years.max()
    # Each solver gets the precision that it works in, and the kernel is loaded before the clock starts.
    single = vectors.astype(np.float32)
    timed(single, *problem, rounds=1)
    ours, decisions = timed(single, *problem)
    with mock.patch.object(tradaboost, "fit_svm", refit):
        theirs, expected = timed(vectors, *problem)
    same = np.mean(decisions == expected)
    print(f"{len(rows):,} rows: {ours:.1f} s against {theirs:.1f} s, {theirs / ours:.1f} times; {same:.3%} the same")


if __name__ == "__main__":
    main(*sys.argv[1:])
