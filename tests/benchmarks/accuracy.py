"""Macro-F1 and calibration on the drift tasks, beside scikit-learn. Runs without Spark.

    python tests/benchmarks/accuracy.py CORPORA [--methods adaptive scikit-learn] [--labels none few all] [--between]

scikit-learn is given the best of its four settings by the test answers, which flatters it.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from drift_tasks import LABELS, PublicCorpus, print_table, task_parser
from sklearn_peer import peer_guesses

from driftcat.model.period import nearest_period
from driftcat.settings import Settings
from driftcat.settings.methods import METHODS

PEER = "scikit-learn"


def calibration_error(right, confidence, bins=10):
    """The mean gap between confidence and accuracy, over bins of equal width weighted by their articles."""
    places = np.minimum((confidence * bins).astype(int), bins - 1)
    return np.abs(np.bincount(places, right - confidence)).sum() / len(right)


def measure(task, method):
    if method == PEER:
        return {"macro_f1": max(map(task.macro_f1, peer_guesses(task))), "ece": np.nan}
    settings = Settings(method=method)
    fitted = task.fit(settings)
    guesses, confidence = task.classify(fitted, settings)
    right = guesses == task.answers
    scores = {"macro_f1": task.macro_f1(guesses), "ece": calibration_error(right, confidence), "accuracy": right.mean()}
    return scores | (estimates(task, fitted) if method == "adaptive" else {})


def estimates(task, fitted):
    """The estimated accuracy and its range. Where the test articles span periods, each counts by its articles."""
    owners = nearest_period([fit.model.period for fit in fitted.fits], task.corpus.years[task.test])
    ranges = pd.DataFrame([fit.choices["estimated_accuracy"] for fit in fitted.fits])
    return ranges.iloc[owners].mean().to_dict()


def main():
    parser = task_parser(__doc__)
    parser.add_argument("--labels", nargs="+", choices=LABELS, default=LABELS)
    parser.add_argument("--methods", nargs="+", choices=[*METHODS, PEER], default=["adaptive", PEER])
    parser.add_argument("--between", action="store_true", help="add the years in between, unlabelled")
    args, rows = parser.parse_args(), []
    for name in args.corpora:
        corpus = PublicCorpus(args.folder, name, between=args.between)
        for labels, method, seed in product(args.labels, args.methods, args.seeds):
            scores = measure(corpus.task(labels, seed), method)
            rows.append({"corpus": name, "labels": labels, "method": method} | scores)
            print(name, labels, method, f"seed {seed}:", *(f"{k} {v:.4f}" for k, v in scores.items()), file=sys.stderr)
    for title, value, summary in [
        ("Macro-F1, mean over the seeds", "macro_f1", "mean"),
        ("Macro-F1, highest seed minus lowest", "macro_f1", np.ptp),
        ("Expected calibration error, worst seed", "ece", "max"),
        ("Accuracy, mean over the seeds", "accuracy", "mean"),
        *((f"Estimated accuracy, {name}", name, "mean") for name in ("low", "estimate", "high") if name in rows[0]),
    ]:
        print(title, end="\n\n")
        print_table(rows, ["labels", "method"], value, summary)


if __name__ == "__main__":
    main()
