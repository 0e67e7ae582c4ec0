"""Excel and OpenDocument workbooks: every visible sheet that has a header."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from driftcat.readers.formats.header import SEARCHED_ROWS, NoHeader, check_unique, column_names, find_header
from driftcat.readers.formats.raw_file import RawFile
from driftcat.readers.rows import BadFile, Cells, Row

ROWS_PER_SHEET = 1 << 20
# From here on, a float lacks some whole numbers.
INEXACT = 2.0**53


def rows(file: RawFile) -> Iterator[Row]:
    columns, tables = file.settings.columns, []
    for sheet in _visible_sheets(file):
        cells = _cells(sheet, file)
        top = list(islice(cells, SEARCHED_ROWS))
        tables.append((find_header(top, columns), top, cells))
    most_known = max((header.known for header, _, _ in tables), default=0)
    if not most_known:
        if filled := [names for _, top, _ in tables for names in map(column_names, top) if names]:
            raise NoHeader(", ".join(filled[0]))
        return
    for number, (header, top, cells) in enumerate(tables):
        # Beside a real table, a sheet that happens to say "Date" somewhere is notes.
        if header.known >= min(most_known, 2):
            check_unique(header.names, columns)
            for position, row in enumerate(chain(top[header.row + 1 :], cells), number * ROWS_PER_SHEET):
                if column_names(row) not in ((), header.names):
                    yield position, Cells(zip(header.names, row, strict=False)), None


def _visible_sheets(file: RawFile) -> list[CalamineSheet]:
    try:
        with file.binary() as stream, CalamineWorkbook.from_filelike(stream) as book:
            return [
                book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                for sheet in book.sheets_metadata
                if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            ]
    except CalamineError as error:
        raise BadFile(
            f"the workbook is damaged, has a password or is too large ({error}); save it again as .xlsx or .csv"
        ) from None


def _cells(sheet: CalamineSheet, file: RawFile) -> Iterator[list[object]]:
    if sheet.start is None:
        return
    codes = cache(partial(_codes, file, sheet.name))
    is_padded = re.search(rb'formatCode="00+"', _styles(file))
    for row, cells in enumerate(sheet.iter_rows(), 1):
        yield [
            codes().get((row, column), cell) if type(cell) is float and (is_padded or cell >= INEXACT) else cell
            for column, cell in enumerate(cells, sheet.start[1] + 1)
        ]


def _styles(file: RawFile) -> bytes:
    """Empty unless the file is an .xlsx."""
    try:
        with file.binary() as stream, zipfile.ZipFile(stream) as parts:
            return parts.read("xl/styles.xml")
    except (zipfile.BadZipFile, KeyError):
        return b""


def _codes(file: RawFile, sheet_name: str) -> dict[tuple[int, int], str]:
    """Whole numbers as they are shown. Calamine gives only floats, which lose the zeros of 007 and a 17th digit."""
    import openpyxl

    if not _styles(file):
        return {}
    # openpyxl warns of every style and extension that it leaves out.
    warnings.filterwarnings("ignore", module="openpyxl")
    with file.binary() as stream:
        try:
            sheet = openpyxl.load_workbook(stream, read_only=True, data_only=True)[sheet_name]
            # Some exporters state a wrong size, which would cut the sheet short.
            sheet.reset_dimensions()
            return {
                (cell.row, cell.column): str(int(cell.value)).zfill(len(re.sub(".*[^0].*", "", cell.number_format)))
                for cell in chain.from_iterable(sheet.iter_rows())
                if type(cell.value) in (int, float) and cell.value == int(cell.value)
            }
        # A damaged workbook raises whatever the zip or XML code happens to meet.
        except Exception as error:
            raise BadFile(f"the workbook is damaged ({error}); save it again as .xlsx") from None
