"""The capped, seeded sample that methods are fitted to. It is all of the archive that the driver ever holds."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.features.counts import TermCounts
from driftcat.features.documents import Documents
from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.methods.contract import UNLABELLED, TrainingSet
from driftcat.methods.sample_shares import sample_shares
from driftcat.model.period import Period
from driftcat.scoring.embeddings import with_embeddings
from driftcat.store.categories import people_labels
from driftcat.store.snapshot import Snapshot


def sampled(snapshot: Snapshot, archive: ArchiveCounts, periods: Sequence[Period]) -> DataFrame:
    """The ids in the sample, with their years and labels."""
    settings = snapshot.settings
    shares = sample_shares(archive, periods, settings.limits)
    quotas = snapshot.spark.createDataFrame(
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


def collect_sample(snapshot: Snapshot, archive: ArchiveCounts, periods: Sequence[Period]) -> pa.Table:
    """Sampled articles with their `tokens` and labels, ordered by a seeded hash of the id."""
    articles = as_models_see(snapshot.table("articles"), snapshot)
    sample = articles.join(F.broadcast(sampled(snapshot, archive, periods)), "id").toArrow()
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
        representative=pc.not_equal(sample["picked_by"], "model").fill_null(True).to_numpy(),
        categories=categories,
        counts=counts,
    )
