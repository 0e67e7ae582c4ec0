"""A labelling sheet to a file in which a person can read its lists, and write more."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import orjson
import pyarrow as pa

from driftcat.writers.formats import WRITERS, DropDown, write_workbook


def write_sheet(sheet: pa.Table, path: Path, suffix: str, offered: Sequence[str], separator: str) -> None:
    """A workbook has a drop-down of the `offered` categories. In a cell, `separator` parts a list's items."""
    takes_lists = pa.types.is_list(sheet["category"].type)
    if suffix != ".jsonl":
        sheet = pa.table({name: _cells(sheet[name], separator) for name in sheet.column_names})
    if suffix == ".xlsx":
        hint = f"Choose one, or type several with {separator} between them." if takes_lists else None
        drop_down = DropDown([_joined([name], separator) for name in offered], hint)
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
