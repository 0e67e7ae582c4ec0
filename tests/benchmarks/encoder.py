"""What the sentence encoder adds to macro-F1, and its speed beside sentence-transformers. Runs without Spark.

    python tests/benchmarks/encoder.py CORPORA [--cache FOLDER] [--model NAME]
    python tests/benchmarks/encoder.py CORPORA --peer PYTHON

PYTHON is an interpreter that has sentence-transformers.
"""

import json
import multiprocessing
import os
import subprocess
import tempfile
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from drift_tasks import PublicCorpus, points, print_table, task_parser
from sklearn.svm import LinearSVC

from driftcat.encoder.source import load_encoder
from driftcat.evaluation.corpus import digest
from driftcat.model.scorers.embedding import directions
from driftcat.settings import Settings

PEER = """
import json, sys, time, numpy
from sentence_transformers import SentenceTransformer
model, texts = SentenceTransformer(sys.argv[1]), json.load(sys.stdin)
started = time.perf_counter()
numpy.save(sys.argv[2], model.encode(texts))
print(time.perf_counter() - started)
"""


def encode(articles, encoder):
    """One process for each core, as under Spark. They inherit the encoder by forking."""
    global _encoder
    _encoder, cores = encoder, len(os.sched_getaffinity(0))
    with multiprocessing.get_context("fork").Pool(cores) as pool:
        return np.concatenate(pool.map(_encode, [articles[at : at + 100] for at in range(0, len(articles), 100)], 1))


def _encode(articles):
    return _encoder.encode(list(articles.title), list(articles.text))


def cached(corpus, encoder, folder):
    path = folder / f"{digest(encoder.identity, list(corpus.articles.title), list(corpus.articles.text))}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        np.save(path, encode(corpus.articles, encoder))
    return np.load(path)


def with_terms(task, settings, vectors):
    documents = replace(task.corpus.documents(settings.method_text), embeddings=vectors)
    return task.macro_f1(task.predict(settings, documents)[0])


def alone(task, settings, vectors):
    """A linear SVM on the vectors, with the old years' labels weighted as `adaptive` weights them."""
    rows, labels = task.train[task.labels >= 0], task.labels[task.labels >= 0]
    weights = np.where(task.corpus.design.new.holds(task.corpus.years[rows]), 1, settings.adaptive.other_years_weight)
    svm = LinearSVC(class_weight="balanced").fit(directions(vectors[rows]), labels, weights)
    return task.macro_f1(svm.predict(directions(vectors[task.test])))


def accuracy(corpus, encoder, settings, args):
    vectors = cached(corpus, encoder, args.cache)
    for labels, seed in product(["none", "few"], args.seeds):
        task = corpus.task(labels, seed)
        terms = task.macro_f1(task.predict(Settings())[0])
        for features, score in (("Encoder alone", alone), ("Encoder and terms", with_terms)):
            gain = score(task, settings, vectors) - terms
            yield {"corpus": corpus.name, "labels": labels, "features": features, "gain": gain}


def beside_peer(corpus, encoder, settings, args):
    articles, started = corpus.articles, time.perf_counter()
    ours, our_seconds = encode(articles, encoder), time.perf_counter() - started
    texts = json.dumps([" ".join(filter(None, parts)) for parts in zip(articles.title, articles.text, strict=True)])
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        command = [args.peer, "-c", PEER, args.model, file.name]
        their_seconds, theirs = float(subprocess.check_output(command, input=texts.encode())), np.load(file.name)
    # Scaled as ours are, but not rounded.
    theirs *= 127 / np.abs(theirs).max(axis=1, keepdims=True)
    cosine, task = np.einsum("ad,ad->a", directions(ours), directions(theirs)).mean(), corpus.task("few", args.seeds[0])
    print(
        f"{corpus.name}: {len(articles):,} articles at {len(articles) / our_seconds:.0f} a second against "
        f"{len(articles) / their_seconds:.0f}, {their_seconds / our_seconds:.2f} times as fast; cosine {cosine:.4f}; "
        f"macro-F1 {with_terms(task, settings, ours):.4f} against {with_terms(task, settings, theirs):.4f}",
        flush=True,
    )


def main():
    parser = task_parser(__doc__)
    parser.add_argument("--model", default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    parser.add_argument("--cache", type=Path, default=Path("build/vectors"))
    parser.add_argument("--peer", metavar="PYTHON")
    args = parser.parse_args()
    settings = Settings(encoder={"model": args.model})
    encoder, corpora = load_encoder(settings.encoder), (PublicCorpus(args.folder, name) for name in args.corpora)
    if args.peer:
        for corpus in corpora:
            beside_peer(corpus, encoder, settings, args)
    else:
        rows = [row for corpus in corpora for row in accuracy(corpus, encoder, settings, args)]
        print("Change in macro-F1 from the terms alone, in points, mean over the seeds\n")
        print_table(rows, ["labels", "features"], "gain", form=points)


if __name__ == "__main__":
    main()
