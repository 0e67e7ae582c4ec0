"""Whole commands, timed beside their peers in the same run.

    python tests/benchmarks/speed.py YARDSTICK SCRATCH [CASE...]

YARDSTICK is the folder with tasks.py and peers.py. Archives are kept in SCRATCH for the next run.
`prose` needs SCRATCH/prose, as the yardstick's prose.py makes it, and is skipped without.
The cases are the functions in CASES; with none named, all run, which takes over an hour on two cores.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import pandas as pd
from deltalake import DeltaTable, write_deltalake
from shapes import SHAPES, write_headlines
from timing import DRIFTCAT, cleared, output_of, reindex, timed

import driftcat

YARDSTICK, SCRATCH = (Path(argument).absolute() for argument in sys.argv[1:3])
SEED = int(os.environ.get("SEED", "0"))
SPARK_PEERS = [sys.executable, Path(__file__).with_name("spark_peers.py")]


def fresh(name):
    return cleared(SCRATCH / name)


def read(path):
    return pd.read_json(path, lines=True, dtype=False, convert_dates=False)


def archive(articles):
    folder = SCRATCH / f"archive-{articles}-seed-{SEED}"
    if not (folder / "night.jsonl").exists():
        output_of(sys.executable, YARDSTICK / "tasks.py", "archive", articles, folder, "--seed", SEED)
    return folder


def print_score(folder, *predictions):
    answers = folder / "answers.jsonl"
    print("   ", output_of(sys.executable, YARDSTICK / "tasks.py", "score", answers, *predictions).strip())


def build(articles):
    return reindex(f"first build, {articles:,}", archive(articles) / "archive", fresh(f"store-{articles}"))


def built(articles):
    if not (SCRATCH / f"store-{articles}").exists():
        build(articles)
    return SCRATCH / f"store-{articles}"


def beside_peers(folder, store, peers=("mllib",)):
    """A first build and a night. A peer has no nights: it runs whole each time."""
    ours, predictions = reindex(f"first build, {folder.name}", folder / "archive", store), SCRATCH / "predictions.jsonl"
    timed("export predictions", *DRIFTCAT, "export", "predictions", "--store", store, "--output", predictions)
    print_score(folder, predictions)
    night = reindex("a night", folder / "night.jsonl", shutil.copytree(store, fresh("night")))
    for peer in peers:
        theirs = timed(f"peers.py {peer}", sys.executable, YARDSTICK / "peers.py", peer, folder, fresh("peer"))
        print_score(folder, *(SCRATCH / "peer").glob("part-*.json"))
        print(f"    the first build is {theirs / ours:.2f} times as fast, and the night {theirs / night:.1f} times")


def prose():
    if (SCRATCH / "prose").exists():
        beside_peers(SCRATCH / "prose", fresh("store-prose"), ("mllib", "script"))


def break_even():
    for articles in (44_000, 110_000):
        beside_peers(archive(articles), fresh(f"store-{articles}"), ("script",))


def large():
    beside_peers(archive(1_100_000), fresh("store-1100000"))


def nights():
    store, feed = shutil.copytree(built(1_100_000), fresh("night")), archive(1_100_000) / "night.jsonl"
    reindex("a night on 1,100,000", feed, store)
    reindex("a night with nothing new", feed, store)
    (SCRATCH / "next-night.jsonl").write_text(feed.read_text().replace('"night-', '"next-night-'))
    reindex("a night that refits", SCRATCH / "next-night.jsonl", store, "--set", "refit.label_share=0.01")


def lakehouse_night(name, store, folder):
    """A second commit to a Delta input, with 1,000 new articles, and 20 corrections spread over the years."""
    store, table, night = shutil.copytree(store, fresh("night")), fresh("table"), read(folder / "night.jsonl")
    write_deltalake(table, night[:10])
    output_of(*DRIFTCAT, "reindex", table, "--store", store)
    write_deltalake(table, night.assign(id="next-" + night.id, category=night.category[:10]), mode="append")
    corrections = read(folder / "answers.jsonl").sample(20, random_state=SEED)
    corrections.to_json(SCRATCH / "corrections.jsonl", orient="records", lines=True)
    return reindex(name, table, store, SCRATCH / "corrections.jsonl")


def lakehouse():
    small, large = (
        lakehouse_night(f"a night on {size:,}", built(size), archive(size)) for size in (110_000, 2_880_000)
    )
    print(f"    the larger store's night takes {large / small:.2f} times as long")


def aged_store(folder, nights=365, articles=10):
    """The nights are small, so that the store differs from a new one in its history and not in its size."""
    if not (SCRATCH / "store-aged").exists():
        store = driftcat.Archive(shutil.copytree(built(110_000), fresh("ageing")))
        feed, night, answers = fresh("feed"), read(folder / "night.jsonl")[50:], read(folder / "answers.jsonl")
        feed.mkdir()
        for number in range(nights):
            rows = night.sample(articles, random_state=number)
            rows = rows.assign(id=f"{number}-" + rows.id)
            rows.to_json(feed / f"{number}.jsonl", orient="records", lines=True)
            if number % 30 == 0:
                corrections = answers.sample(2, random_state=number)
                corrections.to_json(feed / f"{number}-corrections.jsonl", orient="records", lines=True)
            store.reindex(feed)
        (SCRATCH / "ageing").rename(SCRATCH / "store-aged")
    return SCRATCH / "store-aged"


def a_year():
    folder = archive(110_000)
    aged = lakehouse_night("a night after 365 others", aged_store(folder), folder)
    print(f"    it takes {aged / lakehouse_night('the first night', built(110_000), folder):.2f} times the first night")


def many_ids():
    """More articles than a first build broadcasts ids for."""
    folder = SCRATCH / "headlines"
    if not folder.exists():
        write_headlines(folder, 5_200_000)
    reindex("first build, 5,200,000 headlines", folder, fresh("shape"))
    status = json.loads(output_of(*DRIFTCAT, "status", "--store", SCRATCH / "shape", "--json"))
    predictions = DeltaTable(SCRATCH / "shape" / "predictions").count()
    print(f"    {status['articles']:,} articles stored, {status['labels']:,} labelled and {predictions:,} predicted")


def predict():
    store, feed = built(110_000), archive(110_000) / "night.jsonl"
    floor = timed("start Spark and read one small Delta table", *SPARK_PEERS, "start", store)
    ours = timed("predict", *DRIFTCAT, "predict", feed, "--store", store, "--output", SCRATCH / "out.jsonl")
    print(f"    it is {floor / ours:.1f} times as fast")


def counting():
    print(output_of(*SPARK_PEERS, "count", built(1_100_000)).strip())


def sentences():
    """Beside the stock pipeline, which also analyses whole sentences."""
    folder = archive(110_000)
    ours = reindex("whole sentences, 110,000", folder / "archive", fresh("shape"), "--set", "text.analysis=sentences")
    theirs = timed("peers.py mllib", sys.executable, YARDSTICK / "peers.py", "mllib", folder, fresh("peer"))
    print(f"    the first build is {theirs / ours:.2f} times as fast")


def shapes():
    for shape in SHAPES:
        folder = SCRATCH / shape.__name__
        if not folder.exists():
            folder.mkdir()
            shape(folder, archive(110_000) / "archive")
        reindex(shape.__doc__, folder, fresh("shape"))


BESIDE_PEERS = (prose, break_even, large, predict, counting, sentences)
CASES = {case.__name__: case for case in (*BESIDE_PEERS, nights, lakehouse, a_year, many_ids, shapes)}

if __name__ == "__main__":
    SCRATCH.mkdir(parents=True, exist_ok=True)
    sys.stdout.reconfigure(line_buffering=True)
    for case in sys.argv[3:] or CASES:
        CASES[case]()
