"""The capped, seeded sample that methods are fitted to. It is all of the archive that the driver ever holds."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.methods.sample_shares import sample_shares
from driftcat.model.period import Period
from driftcat.scoring.embeddings import with_embeddings
from driftcat.store.categories import category_map, people_labels, translated
from driftcat.store.snapshot import Snapshot
from driftcat.training.archive_counts import in_batches
from driftcat.training.held_back import held_back_reasons
from driftcat.training.sample import Sample


def sampled(snapshot: Snapshot, archive: ArchiveCounts, periods: Sequence[Period]) -> DataFrame:
    """The ids in the sample, with their years and labels. Every label that someone was asked for is in it."""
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
    is_usable = F.col("category").isin(list(archive.categories)) & ~in_batches(held_back_reasons(snapshot.run))
    renamed = category_map(snapshot.run.archive["label_names"], settings.categories)
    labels = people_labels(snapshot).where(is_usable).withColumn("published", translated("published", renamed))
    draw = F.xxhash64(F.lit(settings.seed), "id") / 2.0**64 + 0.5
    return (
        snapshot.table("articles")
        .select("id", "year")
        .join(labels.select("id", "category", *Sample.COLUMNS), "id", "left")
        .withColumns({"cell": F.coalesce("category", F.lit("")), "draw": draw})
        .join(F.broadcast(quotas), ["cell", "year"])
        .where((F.col("draw") <= F.col("share")) | F.isnotnull("picked_by"))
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
