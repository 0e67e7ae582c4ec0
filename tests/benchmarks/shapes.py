"""Archives of awkward shapes, for speed.py. Each writes into a folder, from a plain archive or from nothing."""

import gzip
import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

LETTERS = np.array(list("bcdfghjklmnpqrtvwxz"))


def read(archive):
    return [json.loads(line) for path in sorted(archive.iterdir()) for line in path.open(encoding="utf-8")]


def write(path, rows):
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def latin_articles(count, categories, label_share, rare_words=0):
    """Articles of 100 made-up words with a Zipf distribution, a fifth of them from the category's own."""
    rng = np.random.default_rng(7)

    def words(size):
        return LETTERS[rng.integers(len(LETTERS), size=(size, 8))].view("U8").ravel()

    vocabulary = words(100_000)
    for number in range(count):
        category, ranks = int(rng.integers(categories)), rng.zipf(1.2, 100)
        ranks[:20] += 400 * (category + 1)
        yield {
            "id": str(number),
            "date": str(2004 + 22 * number // count),
            "category": f"c{category}" if rng.random() < label_share else None,
            "text": " ".join([*vocabulary[ranks % len(vocabulary)], *words(rare_words)]),
        }


def write_headlines(folder, count):
    """Parquet files of six made-up words an article, two of them from its category's own. One in 100 is labelled."""
    folder.mkdir()
    rng, size = np.random.default_rng(7), count // 22
    vocabulary = pa.array(LETTERS[rng.integers(len(LETTERS), size=(20_000, 6))].view("U6").ravel())
    for year in range(2004, 2026):
        categories, ranks = rng.integers(8, size=size), rng.zipf(1.2, (6, size))
        ranks[:2] += 400 * (categories + 1)
        articles = {
            "id": [f"{year}-{number}" for number in range(size)],
            "date": pa.repeat(f"{year}-06-01", size),
            "category": pa.array(categories.astype(str), mask=rng.random(size) > 0.01),
            "text": pc.binary_join_element_wise(*map(vocabulary.take, ranks % len(vocabulary)), " "),
        }
        pq.write_table(pa.table(articles), folder / f"{year}.parquet")


def one_gzip_file(folder, archive):
    """110,000 in one gzip file"""
    write(folder / "all.jsonl.gz", read(archive))


def one_heavy_year(folder, archive):
    """110,000, one year holding 90%"""
    write(folder / "all.jsonl", (row | {"date": "2025"} if i % 11 else row for i, row in enumerate(read(archive))))


def thin_years(folder, archive):
    """140 years of 20 articles"""
    write(folder / "all.jsonl", (row | {"date": str(1880 + i // 20)} for i, row in enumerate(read(archive)[:14_000:5])))


def fully_labelled(folder, _):
    """110,000 in Latin script, all labelled"""
    write(folder / "all.jsonl", latin_articles(110_000, 8, 1))


def many_categories(folder, _):
    """110,000 in Latin script, 200 categories"""
    write(folder / "all.jsonl", latin_articles(110_000, 200, 0.2))


def many_terms(folder, _):
    """110,000 with ten million distinct terms"""
    write(folder / "all.jsonl", latin_articles(110_000, 8, 0.2, rare_words=91))


SHAPES = (one_gzip_file, one_heavy_year, thin_years, fully_labelled, many_categories, many_terms)
