"""The capped, seeded sample that methods are fitted to. It is all of the archive that the driver ever holds."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.methods.sample_shares import sample_shares
from driftcat.model.period import Period
from driftcat.runtime.releases import from_arrow, to_arrow
from driftcat.scoring.embeddings import with_embeddings
from driftcat.store.categories import stored_map, translated, with_categories
from driftcat.store.snapshot import Snapshot
from driftcat.training.archive_counts import in_batches
from driftcat.training.held_back import held_back_reasons
from driftcat.training.sample import Sample


def sampled(snapshot: Snapshot, archive: ArchiveCounts, periods: Sequence[Period]) -> DataFrame:
    """The ids in the sample, with their years and labels. Every label that someone was asked for is in it."""
    settings = snapshot.settings
    shares = sample_shares(archive, periods, settings.limits)
    cells = {"cell": [category or "" for category, _ in shares], "year": [year for _, year in shares]}
    quotas = from_arrow(snapshot.spark, pa.table(cells | {"share": np.fromiter(shares.values(), float)}))
    renamed, usable = stored_map(snapshot), set(archive.categories)
    labels = with_categories(
        snapshot.table("labels").where(~in_batches(held_back_reasons(snapshot.run))),
        {label: category if category in usable else None for label, category in renamed.items()},
    )
    labels = labels.where(F.col("category").isNotNull()).withColumn("published", translated("published", renamed))
    draw = F.xxhash64(F.lit(settings.seed), "id") / 2.0**64 + 0.5
    drawn = (
        snapshot.table("articles")
        .select("id", "year")
        .join(labels.select("id", "categories", *Sample.COLUMNS), "id", "left")
        .select("*", F.explode(F.coalesce("categories", F.array(F.lit("")))).alias("cell"), draw.alias("draw"))
        .join(F.broadcast(quotas), ["cell", "year"])
        .where((F.col("draw") <= F.col("share")) | F.isnotnull("picked_by"))
        .drop("cell", "share")
    )
    # An article is drawn once for each of its categories.
    return drawn.distinct() if settings.categories.multi_label else drawn


def collect_sample(snapshot: Snapshot, archive: ArchiveCounts, periods: Sequence[Period]) -> pa.Table:
    """Sampled articles with their `tokens` and labels, ordered by a seeded hash of the id."""
    articles = as_models_see(snapshot.table("articles"), snapshot)
    sample = to_arrow(articles.join(F.broadcast(sampled(snapshot, archive, periods)), "id"))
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
