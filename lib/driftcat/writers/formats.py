"""Arrow batches to one file of each format, a batch at a time."""

import csv
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import pyarrow as pa

from driftcat.errors import InputError

Batches = Iterable[pa.RecordBatch]

SHEET_ROWS = 1 << 20
CELL_LENGTH = 32_767
WIDTHS = {"title": 60, "text": 60, "suggestion": 30, "new_subject": 40}
_INSTEAD = "Write .csv, .jsonl or .parquet instead."

# An apostrophe keeps such a cell from being run as a formula. Readers take one off again, so a cell that
# has its own apostrophes there gets one more.
_FORMULA_START = r"^('*[=+\-@\t\r\n])"
# What XML cannot hold, and text that would be taken for the escape of it.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class DropDown(NamedTuple):
    values: Sequence[str]
    # For a cell that may hold several of the values, which the workbook then cannot check.
    hint: str | None = None


def write_json_lines(schema: pa.Schema, batches: Batches, path: Path) -> None:
    with path.open("wb") as file:
        for batch in batches:
            rows = batch.to_pylist()
            file.writelines(orjson.dumps(row, default=str, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def write_csv(schema: pa.Schema, batches: Batches, path: Path) -> None:
    import pyarrow.compute as pc

    def cells(column: pa.Array) -> list[Any]:
        column = _flat(column)
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            column = pc.replace_substring_regex(column, _FORMULA_START, r"'\1", max_replacements=1)
        elif pa.types.is_boolean(column.type):
            column = column.cast(pa.string())
        return column.to_pylist()

    # Without a byte-order mark, Japanese Excel reads the file as CP932.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(cells(pa.array(schema.names, pa.string())))
        for batch in batches:
            writer.writerows(zip(*map(cells, batch.columns), strict=True))


def write_workbook(
    schema: pa.Schema, batches: Batches, path: Path, choices: Mapping[str, DropDown] | None = None
) -> None:
    """`choices` has a drop-down list for some of the columns."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("driftcat")
    sheet.freeze_panes = "A2"
    for number, field in enumerate(schema, 1):
        dimension = sheet.column_dimensions[get_column_letter(number)]
        dimension.width = WIDTHS.get(field.name, 18)
        if field.type in (pa.string(), pa.large_string(), pa.null()):
            # So that a code typed into an empty cell keeps its leading zeros.
            dimension.number_format = "@"

    def cell(value: Any) -> Any:
        if isinstance(value, datetime):
            value = value.isoformat()
        if not isinstance(value, str):
            return value
        escaped = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        # Excel counts UTF-16 units.
        if len(escaped) > CELL_LENGTH // 2 and len(escaped.encode("utf-16-le")) > 2 * CELL_LENGTH:
            raise InputError(f"A workbook's cell holds {CELL_LENGTH:,} characters, and a text is longer. {_INSTEAD}")
        if not escaped.startswith(("=", "#")):
            return escaped
        # openpyxl would make a formula of =1+1, and an error of #N/A.
        text = WriteOnlyCell(sheet, escaped)
        text.data_type = "s"
        return text

    try:
        sheet.append([cell(name) for name in schema.names])
        written = 1
        for batch in batches:
            if (written := written + batch.num_rows) > SHEET_ROWS:
                raise InputError(f"A sheet holds {SHEET_ROWS:,} rows, and there are more. {_INSTEAD}")
            for row in zip(*(_flat(column).to_pylist() for column in batch.columns), strict=True):
                sheet.append([cell(value) for value in row])
        for name, (values, hint) in (choices or {}).items():
            column = get_column_letter(schema.get_field_index(name) + 1)
            _offer(sheet, f"{column}2:{column}{max(written, 2)}", list(map(cell, values)), hint)
    finally:
        # Saving is also what removes openpyxl's own scratch file.
        book.save(path)


def _offer(sheet: Any, cells: str, values: list[Any], hint: str | None) -> None:
    """The values go on a hidden sheet. A list in the rule itself could hold no comma, and only 255 characters."""
    from openpyxl.worksheet.datavalidation import DataValidation

    listed = sheet.parent.create_sheet("choices")
    listed.sheet_state = "hidden"
    for value in values:
        listed.append([value])
    rule = DataValidation("list", f"'{listed.title}'!$A$1:$A${len(values)}", allow_blank=True, sqref=cells)
    # A warning catches a slip, and still lets a person start a new category.
    rule.errorStyle, rule.error = "warning", "This is not in the list. Keep it anyway?"
    rule.showErrorMessage, rule.showInputMessage, rule.prompt = not hint, bool(hint), hint
    sheet.data_validations.append(rule)


def write_parquet(schema: pa.Schema, batches: Batches, path: Path) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(path, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _flat(column: pa.Array) -> pa.Array:
    """Lists and structures as JSON, since a cell holds one value."""
    if pa.types.is_dictionary(column.type):
        return _flat(column.dictionary_decode())
    if not pa.types.is_nested(column.type):
        return column
    values = column.to_pylist()
    return pa.array([None if value is None else orjson.dumps(value, default=str) for value in values], pa.string())


WRITERS: dict[str, Callable[[pa.Schema, Batches, Path], None]] = {
    ".jsonl": write_json_lines,
    ".csv": write_csv,
    ".xlsx": write_workbook,
    ".parquet": write_parquet,
}
