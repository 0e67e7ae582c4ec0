"""Cluster mode on YARN, with input and store on HDFS. Each submission is the command in docs/cluster.md."""

import json
import re
import shlex
import shutil
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from cluster.comparing import assert_same_stores
from cluster.conftest import PROJECT, SEVERAL_COMMANDS, json_lines
from cluster.hadoop import Hadoop
from made_up_dictionary import WORD, write_dictionary
from made_up_encoder import write_encoder
from support import by_id, driftcat, published

pytestmark = [pytest.mark.yarn, pytest.mark.long]

STORE = ("--store", "hdfs:///archive/store")
TWO_PERIODS = ["--set", "periods.min_articles=300", "--set", "periods.max_count=2"]
LARGEST_MESSAGE = 128 << 20
# These come last among Spark's options, and so win.
ONE_SMALL_MACHINE = [
    *("--num-executors", "1", "--executor-cores", "2", "--executor-memory", "2g", "--driver-memory", "2g"),
    *("--conf", "spark.sql.shuffle.partitions=2", "--conf", "spark.databricks.delta.snapshotPartitions=1"),
    *("--conf", "spark.sql.sources.parallelPartitionDiscovery.parallelism=2"),
]


def documented_command():
    """Spark's part of it, and the job's."""
    page = (PROJECT / "docs" / "cluster.md").read_text(encoding="utf-8")
    words = shlex.split(re.search(r"^\./submit --master yarn.*?[^\\]\n", page, re.M | re.S)[0].replace("\\\n", ""))
    return words[: words.index("jobs/reindex.py")], words[words.index("jobs/reindex.py") :]


@pytest.fixture(scope="module")
def hadoop(tmp_path_factory):
    servers = Hadoop(tmp_path_factory.mktemp("hadoop"))
    try:
        servers.start()
        yield servers
    finally:
        servers.stop()


@pytest.fixture(scope="module")
def submit(hadoop, bundle):
    """Without `ship`, the variant that keeps the environment on HDFS, so that a node unpacks it only once."""
    hadoop.dfs("-mkdir", "-p", "/apps", "/archive/incoming")
    hadoop.dfs("-put", bundle / "environment.tar.gz", "/apps")

    def start(name, *job, options=(), ship=False):
        kept = [] if ship else ["--archives", "hdfs:///apps/environment.tar.gz#environment"]
        return hadoop.run(name, [*documented_command()[0], *ONE_SMALL_MACHINE, *kept, *options, *job], bundle)

    return start


def drivers(hadoop, job):
    """The container of each attempt's driver."""
    application = re.search(r"application_\d+_\d+", job.output)
    return [path for path in hadoop.containers(application[0]) if path.name.endswith("_000001")] if application else []


def said(driver):
    return "".join(path.read_text(errors="replace") for path in driver.glob("std*"))


def fetched(hadoop, path, folder):
    hadoop.dfs("-get", path, folder)
    return folder / path.rpartition("/")[2]


@pytest.fixture(scope="module")
def nights(hadoop, submit, files, tmp_path_factory):
    """A first build with a user dictionary, and a night whose first driver is killed once it has made a commit."""
    folder = tmp_path_factory.mktemp("nights")
    dictionary, job = write_dictionary(folder / "user.dic"), documented_command()[1]
    hadoop.dfs("-put", files / "archive.jsonl", "/archive/incoming")
    with_dictionary = [*TWO_PERIODS, "--set", "text.user_dictionary=user.dic"]
    options = ["--files", f"conf/cluster.toml,{dictionary}"]
    submit("first-build", *job, *with_dictionary, options=options, ship=True).finish()

    with_word = {"id": "word", "date": "2025-12-30", "text": WORD}
    (folder / "night.jsonl").write_bytes((files / "night.jsonl").read_bytes() + json_lines([with_word]))
    hadoop.dfs("-put", folder / "night.jsonl", "/archive/incoming")
    night = submit("night", *job, ship=True)
    night.wait_until(lambda: any("Planning" in said(driver) for driver in drivers(hadoop, night)))
    for process in hadoop.container_processes(drivers(hadoop, night)[0].name):
        with suppress(psutil.Error):
            process.kill()
    night.finish()
    store = fetched(hadoop, "/archive/store", folder)
    return SimpleNamespace(folder=folder, dictionary=dictionary, night=night, store=store)


def test_a_second_attempt_finishes_a_killed_drivers_night(nights, hadoop):
    killed, second = map(said, drivers(hadoop, nights.night))
    assert "Run 2:" not in killed
    assert "Its writer is gone" in second
    assert "after an unfinished run" in second
    assert "Run 2: 152 records read" in second


def test_a_night_has_the_first_drivers_dictionary(nights):
    assert by_id(nights.store, "articles", "tokens")["word"].split() == [WORD]


def test_the_store_equals_local_modes(nights, files, spark):
    local = ("--store", nights.folder / "local")
    dictionary = ("--set", f"text.user_dictionary={nights.dictionary}")
    driftcat("reindex", files / "archive.jsonl", *local, *TWO_PERIODS, *dictionary)
    driftcat("reindex", nights.folder / "night.jsonl", *local, "--config", PROJECT / "conf" / "cluster.toml")
    assert_same_stores(nights.store, local[1])


def test_the_other_commands(nights, hadoop, submit, files, tmp_path):
    removed = json.loads((files / "archive.jsonl").read_text().splitlines()[0])["id"]
    (tmp_path / "ids.txt").write_text(removed)
    hadoop.dfs("-put", tmp_path / "ids.txt", "/archive")
    study = ["evaluate.protocol=rolling", "evaluate.seeds=1", "evaluate.test_years=2", 'evaluate.methods=["pooled"]']
    evaluate = ["evaluate", "hdfs:///archive/incoming", *(f"--set={setting}" for setting in study), "--output"]
    commands = [
        ["remove", "hdfs:///archive/ids.txt", *STORE],
        ["rollback", "--to", "1", *STORE],
        ["maintain", *STORE],
        [*evaluate, "hdfs:///archive/results"],
        # Again, to resume, and with a bare path, which must not mean the driver's own disk.
        [*evaluate, "/archive/results"],
    ]
    # YARN's launch script does not keep the backslashes of an argument.
    (tmp_path / "several.py").write_text(SEVERAL_COMMANDS.replace("json.loads(sys.argv[1])", repr(commands)))
    [driver] = drivers(hadoop, submit("commands", tmp_path / "several.py").finish())

    store = fetched(hadoop, "/archive/store", tmp_path)
    assert [run.command.split()[0] for run in published(store).store.runs()[-3:]] == ["remove", "rollback", "maintain"]
    articles = by_id(store, "articles", "date")
    assert len(articles) == len((files / "archive.jsonl").read_text().splitlines()) - 1
    assert removed not in articles
    pages = re.findall(r"^hdfs:\S*/archive/results/(\S+\.html)$", said(driver), re.M)
    assert len(pages) == 2
    assert "<table" in (fetched(hadoop, "/archive/results", tmp_path) / pages[0]).read_text()


def test_a_file_that_is_set_aside_exits_2_and_is_not_tried_again(nights, hadoop, submit, tmp_path):
    (tmp_path / "broken.parquet").write_text("not Parquet")
    hadoop.dfs("-put", tmp_path / "broken.parquet", "/archive")
    job = submit("bad-input", "jobs/reindex.py", "hdfs:///archive/broken.parquet", *STORE).finish(status=2)
    assert re.search(r"driftcat exit status 2: .*broken\.parquet", job.output)
    assert len(drivers(hadoop, job)) == 1


def test_a_mistake_that_is_found_before_spark_starts_exits_2(hadoop, submit):
    job = submit("bad-setting", "jobs/maintain.py", *STORE, "--set", "metod=tts").finish(status=2)
    assert "The nearest is method" in job.output
    assert len(drivers(hadoop, job)) == 1


def test_a_failure_exits_1_after_a_second_attempt(hadoop, submit):
    hadoop.dfs("-touchz", "/archive/a-file")
    job = submit("failure", "jobs/reindex.py", "hdfs:///archive/incoming", "--store", "hdfs:///archive/a-file/store")
    assert len(drivers(hadoop, job.finish(status=1))) == 2


def test_models_and_an_encoder_too_large_for_one_of_sparks_messages(hadoop, submit, tmp_path):
    """Six periods of 75 categories. Well-labelled years would be joined, and a model is full only with word pairs."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(letters) for letters in rng.choice(list("bcdfghjklmnpqrtvwxz"), (120_000, 7))])
    articles = [
        {
            "id": str(number),
            "date": f"{2020 + number // 1200}-01-01",
            "category": None if number % 1200 >= 840 else f"c{number % 75}",
            "text": " ".join(
                [*words[number % 75 * 5 : number % 75 * 5 + 5], *rng.choice(words.reshape(-1, 2), 75).ravel()]
            ),
        }
        for number in range(7200)
    ]
    (tmp_path / "large.jsonl").write_bytes(json_lines(articles))
    hadoop.dfs("-put", tmp_path / "large.jsonl", "/archive")
    write_encoder(tmp_path / "encoder", [[word] for word in words[:300]])
    with (tmp_path / "encoder" / "tokenizer.json").open("a") as tokenizer:
        tokenizer.write(" " * LARGEST_MESSAGE)
    packed = shutil.make_archive(tmp_path / "encoder", "zip", tmp_path / "encoder")

    options = ["--archives", f"hdfs:///apps/environment.tar.gz#environment,{packed}#encoder"]
    settings = ["--set", "periods.min_articles=1000", "--set", "encoder.model=encoder"]
    settings += ["--set", "adaptive.self_labelling_rounds=0", "--set", "adaptive.boosting_rounds=0"]
    job = ["jobs/reindex.py", "hdfs:///archive/large.jsonl", "--store", "hdfs:///archive/large", *settings]
    submit("large", *job, options=options).finish()

    store = fetched(hadoop, "/archive/large", tmp_path)
    assert sum(len(row["model"]) for row in published(store).rows("models")) > LARGEST_MESSAGE
    assert sum(len(row["bytes"]) for row in published(store).rows("encoder")) > LARGEST_MESSAGE
    # Scoring read both back from HDFS, through the executor.
    predictions = by_id(store, "predictions", "category")
    assert len(predictions) == 2160
    assert np.mean([category == f"c{int(key) % 75}" for key, category in predictions.items()]) > 0.9
