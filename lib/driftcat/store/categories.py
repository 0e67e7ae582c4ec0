"""From a label as it was written, to its one stored spelling, to the category that models use."""

import json
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.model.taxonomy import Taxonomy
from driftcat.readers.categories import category_key
from driftcat.settings.job import CategorySettings
from driftcat.store.snapshot import Snapshot

NAMES_PER_BUCKET = 8


def stored_spellings(written: Counter[str], known: Iterable[str]) -> dict[str, str]:
    """Each written label's spelling in the store: the one it has already, or else the commonest."""
    spelling: dict[str, str] = {}
    for name in [*known, *sorted(written, key=lambda name: (-written[name], name))]:
        spelling.setdefault(category_key(name), name)
    return {name: spelling[category_key(name)] for name in written}


def category_map(labels: Iterable[str], settings: CategorySettings) -> dict[str, str | None]:
    """Each stored label's category, or None if it is ignored. A section that was renamed twice is followed."""
    renamed = {category_key(old): new.strip() for old, new in settings.rename.items()}
    spelling = {category_key(new): new for new in renamed.values()}
    ignored = set(map(category_key, settings.ignore))

    def follow(label: str) -> str | None:
        keys = [category_key(label)]
        while keys[-1] in renamed and (following := category_key(renamed[keys[-1]])) not in keys:
            keys.append(following)
        return None if ignored.intersection(keys) else spelling.get(keys[-1], label)

    return {label: follow(label) for label in labels}


def stored_map(snapshot: Snapshot) -> dict[str, str | None]:
    return category_map(snapshot.run.archive["label_names"], snapshot.settings.categories)


def translation(mapping: Mapping[str, str | None]) -> Callable[[Column], Column]:
    """Replaces the mapping's keys, and leaves other names as they are."""
    if not (changes := {old: new or "" for old, new in mapping.items() if old != new}):
        return lambda name: name
    # Spark searches a map from end to end, so the names are hashed into short ones. As JSON they cross to the JVM in
    # one call, and are parsed once.
    buckets: list[dict[str, str]] = [{} for _ in range(len(changes) // NAMES_PER_BUCKET + 1)]
    for old, new in changes.items():
        buckets[zlib.crc32(old.encode()) % len(buckets)][old] = new
    table = F.from_json(F.lit(json.dumps(buckets)), "array<map<string,string>>")

    def translate(name: Column) -> Column:
        bucket = F.get(table, (F.crc32(name.cast("binary")) % len(buckets)).cast("int"))
        return F.nullif(F.coalesce(F.try_element_at(bucket, name), name), F.lit(""))

    return translate


def translated(column: str, mapping: Mapping[str, str | None]) -> Column:
    return translation(mapping)(F.col(column))


def translated_list(column: str, mapping: Mapping[str, str | None]) -> Column:
    """A list of names keeps its order, and loses the repeats and those that map to None."""
    if all(old == new for old, new in mapping.items()):
        return F.col(column)
    return F.array_distinct(F.filter(F.transform(column, translation(mapping)), F.isnotnull))


def with_categories(frame: DataFrame, mapping: Mapping[str, str | None]) -> DataFrame:
    """The frame with its `categories` translated, and `category` the first of them."""
    mapped = frame.withColumn("categories", translated_list("categories", mapping))
    return mapped.withColumn("category", F.get("categories", 0))


def with_ancestors(labels: DataFrame, taxonomy: Taxonomy, categories: Collection[str]) -> DataFrame:
    """People's labels with the `categories` that theirs imply, as predictions are stored."""
    levels = (
        translated_list("categories", {category: taxonomy.at_level(category, level) for category in categories})
        for level in taxonomy.levels(categories)
    )
    return labels.withColumn("categories", reduce(F.array_union, levels, F.col("categories")))


def people_labels(snapshot: Snapshot) -> DataFrame:
    """The labels that count, under the category map."""
    return with_categories(snapshot.table("labels"), stored_map(snapshot)).where(F.col("category").isNotNull())
