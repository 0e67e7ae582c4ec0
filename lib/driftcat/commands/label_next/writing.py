"""A labelling sheet to a file in which a person can read its lists, and write more."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import orjson
import pyarrow as pa

from driftcat.errors import SettingsError
from driftcat.readers.categories import SHEET_SEPARATOR
from driftcat.settings.reading import ReadSettings
from driftcat.writers.formats import WRITERS, DropDown, write_workbook


def write_sheet(sheet: pa.Table, path: Path, suffix: str, offered: Sequence[str], settings: ReadSettings) -> None:
    """A workbook has a drop-down of the `offered` categories. Lists are written as `settings` would read them."""
    separator = settings.category_separator or SHEET_SEPARATOR
    reads_lists = settings.category_separator or settings.split_categories
    takes_lists = pa.types.is_list(sheet["category"].type)
    if suffix != ".jsonl":
        if takes_lists and not reads_lists:
            raise SettingsError(
                "With read.split_categories=false, a cell could not hold several categories. "
                "Write the sheet as .jsonl, or give the store a read.category_separator with `reindex`."
            )
        sheet = pa.table({name: _cells(sheet[name], separator) for name in sheet.column_names})
    if suffix == ".xlsx":
        hint = f"Choose one, or type several with {separator} between them." if takes_lists else None
        drop_down = (
            DropDown([_joined([name], separator) for name in offered], hint) if reads_lists else DropDown(offered)
        )
        write_workbook(sheet.schema, sheet.to_batches(), path, {"category": drop_down})
    else:
        WRITERS[suffix](sheet.schema, sheet.to_batches(), path)


def _cells(column: pa.ChunkedArray, separator: str) -> pa.ChunkedArray | pa.Array:
    if not pa.types.is_list(column.type):
        return column
    return pa.array([_joined(items, separator) if items else None for items in column.to_pylist()], pa.string())


def _joined(items: list[object], separator: str) -> str:
    """As JSON if it could not be parted again, so that a person can always copy it into `category`."""
    texts = list(map(str, items))
    if any(separator in unicodedata.normalize("NFKC", text) or text.startswith(('"', "[", "{")) for text in texts):
        return orjson.dumps(texts).decode()
    return (separator if separator.isspace() else f"{separator} ").join(texts)
