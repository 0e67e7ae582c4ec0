"""The capped, seeded sample that methods are fitted to. It is all of the archive that the driver ever holds."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.features.counts import TermCounts
from driftcat.features.documents import Documents
from driftcat.methods.contract import UNLABELLED, TrainingSet
from driftcat.model.period import Period
from driftcat.scoring.embeddings import with_embeddings
from driftcat.settings.job import LimitSettings
from driftcat.store.categories import people_labels
from driftcat.store.snapshot import Snapshot
from driftcat.training.archive_counts import Census

# A year this far from the newest period being fitted gets half as many labelled rows.
HALVING_YEARS = 10
# The share of the labelled rows that is set aside, evenly, to keep rare categories.
RARE_RESERVE = 0.1

# A cell is a category, or None for unlabelled articles, and a year.
Shares = dict[tuple[str | None, int], float]


def sample_shares(census: Census, periods: Sequence[Period], limits: LimitSettings) -> Shares:
    """The share of each cell to take. Years with few labels are taken whole."""
    unlabelled = census.articles - census.labels
    pools = [
        {year: size for year, size in unlabelled.items() if period.first <= year <= period.last} for period in periods
    ]
    labelled_rows = min(limits.labelled_rows, census.labels.total())
    pool_rows = [min(limits.unlabelled_rows_per_period, sum(pool.values())) for pool in pools]
    scale = min(1, limits.sample_terms / max(1, (labelled_rows + sum(pool_rows)) * census.mean_terms()))

    shares: Shares = {}
    for pool, rows in zip(pools, pool_rows, strict=True):
        shares |= {(None, year): scale * rows / sum(pool.values()) for year in pool}

    cells, budget = census.cells(), scale * labelled_rows
    category_sizes: Counter[str] = Counter()
    for (category, _), size in cells.items():
        category_sizes[category] += size
    reserve = RARE_RESERVE * budget if budget < cells.total() else 0
    by_year = _year_shares(census.labels, max(period.last for period in periods), budget - reserve)
    for category, year in cells:
        shares[category, year] = max(by_year[year], reserve / len(category_sizes) / category_sizes[category])
    return shares


def _year_shares(labels: Mapping[int, int], target: int, budget: float) -> dict[int, float]:
    weights = {year: 1 / (1 + abs(target - year) / HALVING_YEARS) for year in sorted(labels)}
    shares, weight_left = {}, sum(weights.values())
    # What a thin year cannot use goes to the fuller ones.
    for year in sorted(weights, key=lambda year: labels[year] / weights[year]):
        rows = min(labels[year], budget * weights[year] / weight_left)
        shares[year] = round(rows / labels[year], 6)
        budget, weight_left = budget - rows, weight_left - weights[year]
    return shares


def sampled(snapshot: Snapshot, census: Census, periods: Sequence[Period]) -> DataFrame:
    """The ids in the sample, with their years and labels."""
    settings = snapshot.settings
    shares = sample_shares(census, periods, settings.limits)
    quotas = snapshot.store.spark.createDataFrame(
        pa.Table.from_pylist(
            [
                {"cell": category or "", "year": year, "share": float(share)}
                for (category, year), share in shares.items()
            ]
        )
    )
    labels = people_labels(snapshot).select("id", "category", "picked_by", F.col("run").alias("label_run"))
    draw = F.xxhash64(F.lit(settings.seed), "id") / 2.0**64 + 0.5
    return (
        snapshot.table("articles")
        .select("id", "year")
        .join(labels, "id", "left")
        .withColumns({"cell": F.coalesce("category", F.lit("")), "draw": draw})
        .join(F.broadcast(quotas), ["cell", "year"])
        .where(F.col("draw") <= F.col("share"))
        .drop("cell", "share")
    )


def collect_sample(snapshot: Snapshot, census: Census, periods: Sequence[Period]) -> pa.Table:
    """Sampled articles with their `tokens` and labels, ordered by a seeded hash of the id."""
    articles = as_models_see(snapshot.table("articles"), snapshot)
    sample = articles.join(F.broadcast(sampled(snapshot, census, periods)), "id").toArrow()
    # Rising draws would put the cells with the largest shares last.
    order = np.lexsort((sample["draw"].to_numpy(), sample["draw"].to_numpy() * 2.0**20 % 1))
    return sample.take(order)


def as_models_see(articles: DataFrame, snapshot: Snapshot) -> DataFrame:
    """`id`, the start of `tokens`, and `embedding` if the store has an encoder."""
    most_terms = snapshot.settings.limits.terms_per_article
    head = F.substring_index("tokens", " ", most_terms)
    with_tab = F.when(head.contains("\t"), head).otherwise(F.concat(head, F.lit("\t")))
    tokens = F.when(F.col("length") > most_terms, with_tab).otherwise(F.col("tokens")).alias("tokens")
    return with_embeddings(articles.select("id", "content", tokens), snapshot).drop("content")


def training_set(sample: pa.Table, categories: tuple[str, ...], counts: TermCounts) -> TrainingSet:
    return TrainingSet(
        documents=Documents.from_table(sample),
        years=sample["year"].to_numpy().astype(np.int64),
        labels=pc.index_in(sample["category"], pa.array(categories)).fill_null(UNLABELLED).to_numpy().astype(np.int64),
        fair=pc.not_equal(sample["picked_by"], "model").fill_null(True).to_numpy(),
        categories=categories,
        counts=counts,
    )
