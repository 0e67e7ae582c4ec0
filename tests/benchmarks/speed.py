"""Whole commands, timed beside their peers in the same run.

    python tests/benchmarks/speed.py YARDSTICK SCRATCH [CASE...]

YARDSTICK is the folder with tasks.py and peers.py. Archives are kept in SCRATCH for the next run.
`prose` needs SCRATCH/prose, as the yardstick's prose.py makes it, and is skipped without.
The cases are the functions in CASES; with none named, all run, which takes about an hour on two cores.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from deltalake import write_deltalake
from shapes import SHAPES

YARDSTICK, SCRATCH = (Path(argument).absolute() for argument in sys.argv[1:3])
DRIFTCAT = [sys.executable, "-m", "driftcat"]
SEED = int(os.environ.get("SEED", "0"))
SPARK_PEERS = [sys.executable, Path(__file__).with_name("spark_peers.py")]


def timed(name, *command):
    """Run a process, and print its time and the peak memory of it and its children."""
    peaks = {"all": 0, "driver": 0}
    with (SCRATCH / "log.txt").open("a") as log:
        started = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = [part.memory_info().rss for part in [process, *process.children(recursive=True)]]
                peaks = {"all": max(peaks["all"], sum(sizes)), "driver": max(peaks["driver"], sizes[0])}
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        seconds = time.perf_counter() - started
    if process.returncode:
        sys.exit(f"{name} failed; see {SCRATCH / 'log.txt'}")
    print(f"{name:<52}{seconds:8.1f} s {peaks['all'] / 2**30:5.1f} GB, Python driver {peaks['driver'] / 2**30:.1f} GB")
    return seconds


def output_of(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def fresh(name):
    shutil.rmtree(SCRATCH / name, ignore_errors=True)
    return SCRATCH / name


def archive(articles):
    folder = SCRATCH / f"archive-{articles}-seed-{SEED}"
    if not (folder / "night.jsonl").exists():
        output_of(sys.executable, YARDSTICK / "tasks.py", "archive", articles, folder, "--seed", SEED)
    return folder


def reindex(name, feed, store, *options):
    seconds = timed(name, *DRIFTCAT, "reindex", feed, "--store", store, *options)
    run = json.loads(output_of(*DRIFTCAT, "status", "--store", store, "--json"))["last_run"]
    print(f"    {run['counts']['models_fitted']} models fitted; seconds by step: {run['seconds']}")
    return seconds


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
    """A first build, a night and a small `predict`. A peer has no nights: it runs whole each time."""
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
    for articles in (11_000, 44_000):
        beside_peers(archive(articles), fresh(f"store-{articles}"), ("script",))


def small():
    beside_peers(archive(220_000), fresh("store-220000"))


def large():
    beside_peers(archive(1_100_000), fresh("store-1100000"))


def scaling():
    tenth, whole = build(288_000), build(2_880_000)
    print(f"    ten times the articles take {whole / tenth:.1f} times as long")


def nights():
    for articles in (110_000, 1_100_000):
        store, feed = shutil.copytree(built(articles), fresh("night")), archive(articles) / "night.jsonl"
        reindex(f"a night on {articles:,}", feed, store)
    reindex("a night with nothing new", feed, store)
    (SCRATCH / "next-night.jsonl").write_text(feed.read_text().replace('"night-', '"next-night-'))
    reindex("a night that refits", SCRATCH / "next-night.jsonl", store, "--set", "refit.label_share=0.01")


def lakehouse():
    """A second commit to a Delta input, with 1,000 new articles, and 20 corrections spread over the years."""
    seconds = []
    for articles in (110_000, 2_880_000):
        store, table, folder = shutil.copytree(built(articles), fresh("night")), fresh("table"), archive(articles)
        night = pd.read_json(folder / "night.jsonl", lines=True, dtype=False, convert_dates=False)
        write_deltalake(table, night)
        reindex(f"the first commit, on {articles:,}", table, store)
        write_deltalake(table, night.assign(id="next-" + night.id, category=night.category[:10]), mode="append")
        answers = pd.read_json(folder / "answers.jsonl", lines=True, dtype=False)
        answers.sample(20, random_state=SEED).to_json(SCRATCH / "corrections.jsonl", orient="records", lines=True)
        seconds.append(reindex(f"a night on {articles:,}", table, store, SCRATCH / "corrections.jsonl"))
    print(f"    the larger store's night takes {seconds[1] / seconds[0]:.2f} times as long")


def commands():
    for articles in (110_000, 1_100_000):
        store, feed = built(articles), archive(articles) / "night.jsonl"
        print(f"On {articles:,} articles")
        floor = timed("start Spark and read one small Delta table", *SPARK_PEERS, "start", store)
        for arguments in (
            ["predict", feed, "--output", SCRATCH / "out.jsonl"],
            ["status"],
            ["explain", "2025-1"],
            ["export", "model", "--output", SCRATCH / "out.model"],
            ["label-next", "--output", SCRATCH / "out.csv"],
            ["report", "--output", SCRATCH / "out.html"],
        ):
            print(f"    {timed(arguments[0], *DRIFTCAT, *arguments, '--store', store) / floor:.2f} of that start")


def counting():
    print(output_of(*SPARK_PEERS, "count", built(1_100_000)).strip())


def sentences():
    feed = archive(220_000) / "archive"
    reindex("first build, 220,000, whole sentences", feed, fresh("shape"), "--set", "text.analysis=sentences")


def shapes():
    for shape in SHAPES:
        folder = SCRATCH / shape.__name__
        if not folder.exists():
            folder.mkdir()
            shape(folder, archive(110_000) / "archive")
        reindex(shape.__doc__, folder, fresh("shape"))


CASES = {
    case.__name__: case
    for case in (prose, break_even, small, large, nights, lakehouse, commands, counting, scaling, sentences, shapes)
}

if __name__ == "__main__":
    SCRATCH.mkdir(parents=True, exist_ok=True)
    sys.stdout.reconfigure(line_buffering=True)
    for case in sys.argv[3:] or CASES:
        CASES[case]()
