"""Categories that no model has known. One of them may be a typing error, so each waits until it has several labels."""

from collections import Counter
from collections.abc import Collection
from difflib import get_close_matches

from driftcat.errors import MOST_NAMED, named
from driftcat.methods.archive_counts import ArchiveCounts

FEWEST_LABELS = 5


def waiting_categories(archive: ArchiveCounts, known: Collection[str]) -> set[str]:
    return {name for name, size in _new_sizes(archive, known).items() if size < FEWEST_LABELS}


def new_category_warnings(archive: ArchiveCounts, known: Collection[str], run: int) -> list[str]:
    """For the new categories that this run gave labels to."""
    sizes = _new_sizes(archive, known)
    labelled_now = {group.category for group in archive.label_groups if group.run == run}
    names = sorted(name for name in sizes if name in labelled_now)
    if not names:
        return []
    by_folded = {name.casefold(): name for name in known}
    notes = []
    for name in names[:MOST_NAMED]:
        nearest = by_folded[get_close_matches(name.casefold(), by_folded, n=1, cutoff=0)[0]]
        waits = f", and is not predicted until it has {FEWEST_LABELS}" * (sizes[name] < FEWEST_LABELS)
        notes.append(
            f"{name} has {sizes[name]:,} label{'s' * (sizes[name] > 1)}{waits}; the nearest known one is {nearest}."
        )
    advice = "If one is mistyped, send its labels again; if one was renamed, see categories.rename."
    return [" ".join([f"Categories never seen before: {named(names)}.", *notes, advice])]


def _new_sizes(archive: ArchiveCounts, known: Collection[str]) -> Counter[str]:
    """A first build knows no category, and takes them all."""
    return Counter({name: size for name, size in archive.category_sizes().items() if known and name not in known})
