"""Driving driftcat's commands in this process, and looking at what they stored."""

import json
from collections import Counter

import pyarrow.parquet as pq
from click.testing import CliRunner

from driftcat.cli.main import main
from driftcat.runtime.session import start_spark
from driftcat.sample import sample_articles
from driftcat.store.snapshot import Snapshot
from driftcat.store.store import Store

ARCHIVE = sample_articles(per_year=260)[-780:]
NEWEST_YEAR = "2025"


def driftcat(*arguments, exits=0):
    result = CliRunner().invoke(main, [*map(str, arguments)] + ["--verbose"] * (exits != 1), catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def new_articles(count, prefix="new", **fields):
    """Unlabelled articles like the newest year's, which the archive does not have."""
    made = sample_articles(seed=1, per_year=count)[-count:]
    return [article | {"id": f"{prefix}-{i}", "category": None} | fields for i, article in enumerate(made)]


def with_lists(articles):
    """Every other article also takes the text and the category of the one before it, if both are labelled."""
    made = []
    for place, article in enumerate(articles):
        parts = articles[place - place % 2 : place + 1]
        parts = parts if all(part["category"] for part in parts) else [article]
        text, names = " ".join(part["text"] for part in parts), [part["category"] for part in parts]
        made.append(article | {"text": text, "category": list(filter(None, names))})
    return made


def published(folder):
    store = Store(str(folder), start_spark)
    return Snapshot(store, store.last_run())


def by_id(folder, table, *columns):
    rows = published(folder).rows(table)
    assert len({row["id"] for row in rows}) == len(rows)
    return {row["id"]: tuple(row[c] for c in columns) if len(columns) > 1 else row[columns[0]] for row in rows}


def counts(folder):
    totals = Counter()
    for row in published(folder).rows("counts"):
        totals[row["term"], row["category"], row["year"]] += row["documents"]
    return {key: total for key, total in totals.items() if total}


def night(store, name, rows, *options, exits=0):
    """Send the rows as a file of their own, and return the run."""
    feed = write_jsonl(store.parent / "feed" / f"{name}.jsonl", rows)
    driftcat("reindex", feed, "--store", store, *options, exits=exits)
    return published(store).run


def files_holding(store, word):
    """The store's files that have the word in their bytes, or in a compressed Parquet column."""
    files = [path for path in store.rglob("*") if path.is_file()]
    tables = {path: pq.ParquetFile(path).read().to_pylist() for path in files if path.suffix == ".parquet"}
    return [path for path in files if word.encode() in path.read_bytes() or word in repr(tables.get(path))]


def contents(folder):
    """What two stores must share to be the same to a user."""
    return {
        "articles": by_id(folder, "articles", "date", "title", "text", "tokens"),
        "labels": {article: label for article, label in by_id(folder, "labels", "categories").items() if label},
        "predictions": by_id(folder, "predictions", "date", "category", "confidence", "model"),
        "counts": counts(folder),
    }


def assert_counted(folder):
    stored = contents(folder)
    recount = Counter()
    for article, label in stored["labels"].items():
        date, *_, tokens = stored["articles"][article]
        recount.update((term, name, int(date[:4])) for term in set(tokens.split()) for name in label)
    assert stored["counts"] == recount


def assert_consistent(folder):
    """The counts equal a recount, and every article has a label or a prediction, never both."""
    assert_counted(folder)
    stored = contents(folder)
    assert stored["predictions"].keys() == stored["articles"].keys() - stored["labels"].keys()
