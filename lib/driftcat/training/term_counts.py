"""Document counts by term, stored label and year. They add up, so a night appends only its differences."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy import sparse

from driftcat.features.counts import TermCounts
from driftcat.features.documents import Documents
from driftcat.features.members import members_of
from driftcat.methods.archive_counts import ArchiveCounts
from driftcat.runtime.executors import map_in_arrow
from driftcat.runtime.releases import from_arrow, to_arrow
from driftcat.store.categories import stored_map, translated
from driftcat.store.schemas import SCHEMAS
from driftcat.store.snapshot import Snapshot

# Articles with dozens of categories give that many times more counts than they have terms.
COUNTS_PER_BATCH = 500_000


def count_terms(articles: DataFrame, labels: DataFrame) -> DataFrame:
    """Counts for the articles that have `categories` in `labels`, summed only within each batch."""
    labelled = articles.join(labels.select("id", "categories").where(F.size("categories") > 0), "id")
    return map_in_arrow(labelled.select("tokens", "categories", "year"), _count_batches, SCHEMAS["counts"])


def summed(counts: DataFrame) -> DataFrame:
    totals = counts.groupBy("term", "category", "year").agg(F.sum("documents").alias("documents"))
    return totals.where(F.col("documents") != 0)


def negated(counts: DataFrame) -> DataFrame:
    return counts.withColumn("documents", -F.col("documents"))


def collect_counts(snapshot: Snapshot, archive: ArchiveCounts, without: DataFrame | None = None) -> TermCounts:
    """The commonest terms' counts under the category map. Rare terms never leave the executors.

    `without` holds rows of `labels` that are not to count.
    """
    limits = snapshot.settings.limits
    counts = snapshot.table("counts")
    if without is not None:
        counts = counts.unionByName(negated(count_terms(snapshot.table("articles"), without)))
    category = translated("category", stored_map(snapshot))
    counts = counts.withColumn("category", category).where(F.col("category").isNotNull())
    totals = counts.groupBy("term").agg(F.sum("documents").alias("documents")).where(F.col("documents") > 0)
    commonest = to_arrow(totals.orderBy(F.desc("documents"), "term").limit(limits.vocabulary))
    cells = sorted(archive.cells().items())
    entries = np.minimum(commonest["documents"].to_numpy(), len(cells)).cumsum()
    terms = commonest["term"][: np.searchsorted(entries, limits.count_entries, "right")].combine_chunks().sort()

    spark = snapshot.spark
    columns = from_arrow(spark, pa.table({"term": terms, "column": np.arange(len(terms), dtype=np.int32)}))
    rows = from_arrow(
        spark,
        pa.Table.from_pylist([{"category": name, "year": year, "row": i} for i, ((name, year), _) in enumerate(cells)]),
    )
    placed = counts.join(F.broadcast(columns), "term").join(F.broadcast(rows), ["category", "year"])
    found = to_arrow(placed.groupBy("row", "column").agg(F.sum("documents")))
    row, column, documents = (array.to_numpy() for array in found.columns)
    matrix = sparse.csr_array((documents, (row, column)), shape=(len(cells), len(terms)))
    matrix.eliminate_zeros()
    position = {name: i for i, name in enumerate(archive.categories)}
    categories, years, sizes = np.array([(position[name], year, size) for (name, year), size in cells]).T
    # An article with two labels that were merged into one category was counted under each.
    matrix.data = np.minimum(matrix.data, np.repeat(sizes, np.diff(matrix.indptr)))
    return TermCounts(terms.cast(pa.large_string()), categories, years, sizes, matrix)


def _count_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        names = pc.list_flatten(batch["categories"]).unique()
        documents = Documents.from_tokens(batch["tokens"])
        counts = TermCounts.of(documents, members_of(batch["categories"], names), batch["year"].to_numpy())
        entries = counts.matrix.tocoo()
        terms = counts.terms.cast(pa.string())
        for first in range(0, entries.nnz, COUNTS_PER_BATCH):
            part = slice(first, first + COUNTS_PER_BATCH)
            yield pa.record_batch(
                {
                    "term": terms.take(entries.col[part]),
                    "category": names.take(counts.categories[entries.row[part]]),
                    "year": counts.years[entries.row[part]].astype(np.int32),
                    "documents": entries.data[part].astype(np.int64),
                }
            )
