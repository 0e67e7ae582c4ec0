"""The tree of a store's categories."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from driftcat.model.taxonomy import Taxonomy, respelt
from driftcat.readers.categories import category_key
from driftcat.readers.taxonomy import Concept, read_concepts, taxonomy_error
from driftcat.settings import Settings
from driftcat.store.snapshot import Snapshot


def stored_taxonomy(snapshot: Snapshot, settings: Settings | None = None) -> Taxonomy:
    """`settings` stands in for the store's."""
    return read_taxonomy(settings or snapshot.settings, _categories(snapshot))


def read_taxonomy(settings: Settings, categories: Iterable[str] = ()) -> Taxonomy:
    """Empty if the settings name no file."""
    return Taxonomy.of(_concepts(settings), set(categories)) if settings.categories.taxonomy else Taxonomy()


def in_stored_form(spellings: Mapping[str, str], snapshot: Snapshot, settings: Settings) -> dict[str, str]:
    """A map to labels, in which a new one that is a display name, or another code, has become the category it means."""
    if not settings.categories.taxonomy:
        return dict(spellings)
    spoken_for = [*snapshot.run.archive["label_names"], *settings.categories.rename, *settings.categories.ignore]
    keys = set(map(category_key, spoken_for))
    new = {label for label in spellings.values() if category_key(label) not in keys}
    meant = respelt(new, _concepts(settings), _categories(snapshot))
    return {written: meant.get(label, label) for written, label in spellings.items()}


def _categories(snapshot: Snapshot) -> set[str]:
    return set(snapshot.run.archive["categories"]).union(*(model.categories for model in snapshot.run.models))


def _concepts(settings: Settings) -> list[Concept]:
    try:
        return read_concepts(Path(str(settings.categories.taxonomy)).read_bytes(), settings.read)
    except OSError as error:
        raise taxonomy_error(f"cannot be read: {error.strerror}. Check the path {error.filename}.") from None
