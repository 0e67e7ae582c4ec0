"""Refusing labels that cannot be meant as they stand."""

from collections import Counter
from collections.abc import Iterable, Mapping

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.ingest.revisions import for_ids
from driftcat.ingest.screening import Source, from_sources, is_kind, rejected_where
from driftcat.readers.categories import category_key
from driftcat.readers.records import Kind
from driftcat.settings.job import CategorySettings
from driftcat.store.categories import category_map
from driftcat.store.writing.transaction import Transaction

NO_SUCH_ARTICLE = "It has a category but no text, and no stored article has its id."
# A column is no category if most of its values are new and occur once, and there are enough of them to tell.
ONE_OFF_SHARE = 0.8
FEWEST_ONE_OFFS = 10


def reject_unknown_ids(working: Transaction, records: DataFrame, set_aside: Iterable[str]) -> DataFrame:
    arriving = records.where(is_kind(Kind.ARTICLE) & ~from_sources(set_aside)).select("id")
    known = arriving.union(working.table("articles").select("id")).union(working.table("removals").select("id"))
    labelled = records.where(is_kind(Kind.LABEL)).select("id").distinct()
    unknown = working.stage("unknown ids", labelled.join(for_ids(known, labelled), "id", "left_anti"))
    marked = records.join(unknown.withColumn("unknown", F.lit(True)), "id", "left")
    return rejected_where(marked, is_kind(Kind.LABEL) & F.col("unknown"), F.lit(NO_SUCH_ARTICLE)).drop("unknown")


def disallowed(labels: Iterable[str], settings: CategorySettings) -> list[str]:
    """A label that is renamed counts under its new name, and one that is ignored is no mistake."""
    allowed = set(map(category_key, settings.allowed))
    categories = category_map(labels, settings) if allowed else {}
    return [label for label, category in categories.items() if category and category_key(category) not in allowed]


def reject_categories(records: DataFrame, labels: list[str]) -> DataFrame:
    reason = F.format_string("The category '%s' is not in categories.allowed.", "category")
    return rejected_where(records, is_kind(Kind.ARTICLE, Kind.LABEL) & F.col("category").isin(labels), reason)


def object_to_one_off_labels(sources: Mapping[str, Source], known: Iterable[str]) -> None:
    """Counted over the whole run, since an archive may come as one small file for each day."""
    uses = sum((source.labels for source in sources.values()), Counter[str]())
    known_keys = set(map(category_key, known))
    one_offs = {label for label, count in uses.items() if count == 1 and category_key(label) not in known_keys}
    suspects = [
        (source, found)
        for source in sources.values()
        if len(found := one_offs.intersection(source.labels)) > ONE_OFF_SHARE * source.labels.total()
    ]
    if sum(len(found) for _, found in suspects) >= FEWEST_ONE_OFFS:
        for source, found in suspects:
            source.objection = (
                f"{len(found):,} of its {source.labels.total():,} labels are new categories that occur only once, so "
                "the column is probably no category. Name the right one with read.columns.category, or list the "
                "categories in categories.allowed."
            )
