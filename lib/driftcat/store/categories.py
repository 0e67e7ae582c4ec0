"""From a label as it was written, to its one stored spelling, to the category that models use."""

from collections import Counter
from collections.abc import Iterable, Mapping

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from driftcat.readers.categories import category_key
from driftcat.settings import Settings
from driftcat.settings.job import CategorySettings
from driftcat.store.snapshot import Snapshot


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


def translated(column: str, mapping: Mapping[str, str | None]) -> Column:
    """The column with the mapping's keys replaced, and other values as they are."""
    changes = {old: new for old, new in mapping.items() if old != new}
    if not changes:
        return F.col(column)
    lookup = F.create_map(*(F.lit(name).cast("string") for pair in changes.items() for name in pair))
    return F.when(F.col(column).isin(*changes), lookup[F.col(column)]).otherwise(F.col(column))


def with_categories(frame: DataFrame, snapshot: Snapshot) -> DataFrame:
    """The frame with its stored labels turned into categories, less the rows that then have none."""
    settings: Settings = snapshot.settings
    mapping = category_map(snapshot.run.archive["label_names"], settings.categories)
    return frame.withColumn("category", translated("category", mapping)).where(F.col("category").isNotNull())


def people_labels(snapshot: Snapshot) -> DataFrame:
    """The labels that count, under the category map."""
    return with_categories(snapshot.table("labels"), snapshot)
