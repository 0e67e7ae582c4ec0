"""Which records get a row of `predict`'s output, and which columns it has.

There is a row for each article in the input's order, and then one with the reason for each bad record that has an id.
"""

from collections.abc import Mapping

from driftcat.errors import InputError
from driftcat.ingest.sources import Source, set_aside_messages
from driftcat.settings import Settings

PREDICTION_COLUMNS = ["id", "date", "category", "confidence", "model", "reason"]
LIST_COLUMNS = ["categories", "confidences"]
TAXONOMY_COLUMNS = ["names"]
SPREADSHEET_SUFFIXES = (".csv", ".xlsx")
NO_TEXT = "It has no text."


def columns_of(settings: Settings, top: int | None = None, suffix: str | None = None) -> list[str]:
    if settings.categories.taxonomy:
        return PREDICTION_COLUMNS + LIST_COLUMNS + TAXONOMY_COLUMNS
    # There the lists would only repeat two other columns, as JSON.
    if suffix in SPREADSHEET_SUFFIXES and top is None and not settings.categories.multi_label:
        return PREDICTION_COLUMNS
    return PREDICTION_COLUMNS + LIST_COLUMNS


def usable_sources(sources: Mapping[str, Source]) -> dict[str, Source]:
    """Those that are not set aside. Raises if they all are."""
    usable = {path: source for path, source in sources.items() if not source.problem}
    if sources and not usable:
        raise InputError("\n".join(set_aside_messages(sources)))
    return usable
