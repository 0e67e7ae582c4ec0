"""Refusing labels that cannot be meant as they stand."""

from collections.abc import Iterable, Mapping
from uuid import uuid4

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from driftcat.ingest.screening import first_among, from_sources, is_kind, rejected_where, unwanted_where
from driftcat.ingest.sources import Source, written_labels
from driftcat.readers.categories import MAX_CATEGORIES, SEVERAL_CATEGORIES, category_key, too_many_categories
from driftcat.readers.records import Kind
from driftcat.settings.job import CategorySettings
from driftcat.store.categories import category_map
from driftcat.store.stored_ids import StoredIds, for_ids
from driftcat.store.writing.transaction import Transaction

NO_SUCH_ARTICLE = "It has a category but no text, and no stored article has its id."
# A column is no category if most of its values are new and occur once, and there are enough of them to tell.
ONE_OFF_SHARE = 0.8
FEWEST_ONE_OFFS = 10


def reject_unknown_ids(
    working: Transaction, records: DataFrame, set_aside: Iterable[str], stored: StoredIds
) -> DataFrame:
    arriving = records.where(is_kind(Kind.ARTICLE) & ~from_sources(set_aside)).select("id")
    known = arriving.union(stored.frame(working))
    known = known.union(working.table("removals").select("id"))
    labelled = records.where(is_kind(Kind.LABEL)).select("id").distinct()
    if (unknown := labelled.join(for_ids(known, labelled), "id", "left_anti")).isEmpty():
        return records
    # `records` may still read what an earlier round staged.
    unknown = working.stage(f"unknown ids {uuid4()}", unknown)
    marked = records.join(unknown.withColumn("unknown", F.lit(True)), "id", "left")
    return rejected_where(marked, is_kind(Kind.LABEL) & F.col("unknown"), F.lit(NO_SUCH_ARTICLE)).drop("unknown")


def reject_lists(records: DataFrame) -> DataFrame:
    return unwanted_where(records, F.size("categories") > 1, F.lit(SEVERAL_CATEGORIES))


def disallowed(labels: Iterable[str], settings: CategorySettings) -> list[str]:
    """A label that is renamed counts under its new name, and one that is ignored is no mistake."""
    allowed = set(map(category_key, settings.allowed))
    categories = category_map(labels, settings) if allowed else {}
    return [label for label, category in categories.items() if category and category_key(category) not in allowed]


def reject_categories(records: DataFrame, labels: list[str]) -> DataFrame:
    reason = F.format_string("The category '%s' is not in categories.allowed.", first_among(labels))
    return rejected_where(records, is_kind(Kind.ARTICLE, Kind.LABEL) & first_among(labels).isNotNull(), reason)


def object_to_one_off_labels(sources: Mapping[str, Source], known: Iterable[str]) -> None:
    """Counted over the whole run, since an archive may come as one small file for each day.

    Small files are judged together: in a large taxonomy, some are bound to hold only rare categories.
    """
    known_keys = set(map(category_key, known))
    uses = written_labels(sources.values())
    one_offs = {label for label, count in uses.items() if count == 1 and category_key(label) not in known_keys}
    small = [source for source in sources.values() if 0 < source.labels.total() < FEWEST_ONE_OFFS]
    for group in [small, *([source] for source in sources.values() if source.labels.total() >= FEWEST_ONE_OFFS)]:
        labels = written_labels(group)
        found = len(one_offs.intersection(labels))
        if found >= FEWEST_ONE_OFFS and found > ONE_OFF_SHARE * labels.total():
            for source in group:
                if own := len(one_offs.intersection(source.labels)):
                    source.objection = (
                        f"{own:,} of its {source.labels.total():,} labels are new categories that occur only once, so "
                        "the column is probably no category. Name the right one with read.columns.category, or list "
                        "the categories in categories.allowed."
                    )


def object_to_too_many_categories(sources: Mapping[str, Source], stored: Iterable[str]) -> None:
    """If the run would take the store past the limit, each file that brings a new category is set aside."""
    keys = set(map(category_key, stored))
    taken = [source for source in sources.values() if not source.problem]
    new = {label for label in written_labels(taken) if category_key(label) not in keys}
    if (count := len(keys.union(map(category_key, new)))) > MAX_CATEGORIES:
        for source in taken:
            if not new.isdisjoint(source.labels):
                source.objection = f"with this run's files there would be {too_many_categories(count)}"
