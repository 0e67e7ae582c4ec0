"""The tree of a store's categories."""

from collections.abc import Iterable
from pathlib import Path

from driftcat.model.taxonomy import Taxonomy
from driftcat.readers.taxonomy import read_concepts, taxonomy_error
from driftcat.settings import Settings
from driftcat.store.snapshot import Snapshot


def stored_taxonomy(snapshot: Snapshot, settings: Settings | None = None, labels: Iterable[str] = ()) -> Taxonomy:
    """Spelt as the store's categories and any further `labels` are. `settings` stands in for the store's."""
    run = snapshot.run
    modelled = (category for model in run.models for category in model.categories)
    return read_taxonomy(settings or snapshot.settings, {*run.archive["categories"], *modelled, *labels})


def read_taxonomy(settings: Settings, categories: Iterable[str] = ()) -> Taxonomy:
    """Empty if the settings name no file."""
    if not (path := settings.categories.taxonomy):
        return Taxonomy()
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise taxonomy_error(f"cannot be read: {error.strerror}. Check the path {path}.") from None
    return Taxonomy.of(read_concepts(content, settings.read), set(categories))
