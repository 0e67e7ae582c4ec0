"""CPU time to turn one archive into records in each format, and to write it again, on one core without Spark.

Usage: python tests/benchmarks/reading.py ARCHIVE.jsonl
"""

import argparse
import gzip
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import orjson

from driftcat.readers.files import file_records, read_local
from driftcat.readers.formats.raw_file import RawFile
from driftcat.readers.records import in_batches
from driftcat.settings.reading import ReadSettings
from driftcat.writers.local import write_table

FIELDS = ["id", "date", "title", "text", "category"]
WORKBOOK_ROWS = 5_000


def report(name, rows, work):
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    print(f"{name:<24} {min(times) / rows * 1e6:7.1f} CPU-seconds per million articles")


def read(path):
    return sum(batch.num_rows for batch in in_batches(file_records(RawFile(str(path), path, ReadSettings()))))


def parse_only(path):
    with path.open("rb") as lines:
        for line in lines:
            orjson.loads(line)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    archive = parser.parse_args().archive
    articles = read_local(archive).select(FIELDS)
    print(f"{articles.num_rows:,} articles of {archive.stat().st_size // articles.num_rows:,} bytes")
    report("orjson.loads alone", articles.num_rows, partial(parse_only, archive))
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".jsonl", ".csv", ".parquet", ".xlsx"):
            table = articles.slice(0, WORKBOOK_ROWS) if suffix == ".xlsx" else articles
            path = Path(folder, f"articles{suffix}")
            report(f"write {suffix}", table.num_rows, partial(write_table, table, path))
            report(f"read {suffix}", table.num_rows, partial(read, path))
        zipped = Path(folder, "articles.jsonl.gz")
        with archive.open("rb") as plain, gzip.open(zipped, "wb", compresslevel=1) as output:
            shutil.copyfileobj(plain, output)
        report("read .jsonl.gz", articles.num_rows, partial(read, zipped))


if __name__ == "__main__":
    main()
