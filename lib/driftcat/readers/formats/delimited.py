"""CSV and TSV, as RFC 4180 has them and as spreadsheets, R and Spark save them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from driftcat.readers.columns import layout_of
from driftcat.readers.formats.header import SEARCHED_ROWS, Header, NoHeader, check_unique, column_names, find_header
from driftcat.readers.formats.quoting import Quoting, Shape, split_records
from driftcat.readers.formats.raw_file import RawFile
from driftcat.readers.rows import BadRecord, Cells, Row

DELIMITERS = ",\t;|"

_QUOTE_IT = "quote text that has separators or line breaks"
# The apostrophe that keeps a spreadsheet from running the cell as a formula.
_FORMULA_GUARD = re.compile(r"'+[=+\-@\t\r\n]")


def rows(file: RawFile) -> Iterator[Row]:
    if not file.opening:
        return
    # An article's size is judged later, where one that is too long costs only itself.
    csv.field_size_limit(2**31 - 1)
    delimiter, header = _find_header(file)
    check_unique(header.names, file.settings.columns)
    shape = _shape(file, delimiter, header)
    names = ("",) * shape.row_names + header.names
    for position, (cells, raw) in enumerate(_records(file, header, shape, _quotings(file, header, shape))):
        if cells is None:
            yield position, BadRecord("a quote is not closed, or not doubled inside a quoted field"), raw
        elif _is_filler(cells, header.names):
            continue
        elif not shape.fits(cells):
            yield position, BadRecord(f"{len(cells)} fields where the header has {header.width}; {_QUOTE_IT}"), raw
        elif len(cells) < len(names) and not raw.endswith("\n"):
            yield position, BadRecord("the file ends in the middle of this record"), raw
        else:
            cells += [""] * (len(names) - len(cells))
            yield position, Cells(zip(names, map(_unguarded, cells) if "'" in raw else cells, strict=False)), raw


def _find_header(file: RawFile) -> tuple[str, Header]:
    with file.text() as text:
        lines = [line[:10_000].lstrip("\ufeff") for line in islice(text, SEARCHED_ROWS)]
    headers = {
        delimiter: find_header(
            [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines],
            file.settings.columns,
        )
        # R's write.table parts quoted names by spaces.
        for delimiter in DELIMITERS + " " * ('" "' in lines[0])
    }
    delimiter = max(headers, key=lambda delimiter: headers[delimiter].known)
    header = headers[delimiter]
    # One word alone further down is a line of some text, not a header.
    if not header.known or (len(header.names) == 1 and "".join(lines[: header.row]).strip()):
        raise NoHeader(file.opening.partition("\n")[0])
    return delimiter, header


def _shape(file: RawFile, delimiter: str, header: Header) -> Shape:
    """Where every row is wider than the header, each ends in a separator, or starts with R's row name."""
    layout, index = layout_of(header.names, file.settings.columns), header.names.index
    # Excel leaves out the separators of empty cells at the end of some rows.
    needed = max((index(name) + 1 for name in (layout.id, layout.date, layout.title, layout.text) if name), default=0)
    shape = Shape(delimiter, needed, header.width, header.width, index(layout.date) if layout.date else None)
    records = islice(_records(file, header, shape, list(Quoting)[:2]), SEARCHED_ROWS)
    opening = [cells for cells, _ in records if cells and not _is_filler(cells, header.names)]
    padded = replace(shape, most=max(header.width, min(map(len, opening), default=0)))
    if padded.most != header.width + 1:
        return padded
    return max(
        (padded, shape.after_row_names()),
        key=lambda shape: (sum(map(shape.has_date, opening)), sum(map(shape.fits, opening))),
    )


def _quotings(file: RawFile, header: Header, shape: Shape) -> list[Quoting]:
    """Those that the file may have, with the one that its opening bears out best in front."""
    possible = [quoting for quoting in Quoting if quoting != Quoting.NONE or shape.delimiter in "\t|"]
    if ('"' if Quoting.NONE in possible else '\\"') not in file.opening:
        return possible

    def faults(quoting: Quoting) -> int:
        count, left = 0, len(file.opening)
        for cells, raw in _records(file, header, shape, [quoting]):
            count += cells is None or not (shape.fits(cells) or _is_filler(cells, header.names))
            if (left := left - len(raw)) < 0:
                break
        return count

    return sorted(possible, key=faults) if faults(Quoting.DOUBLED) else possible


def _records(
    file: RawFile, header: Header, shape: Shape, quotings: list[Quoting]
) -> Iterator[tuple[list[str] | None, str]]:
    with file.text() as text:
        yield from split_records(islice(text, header.row + 1, None), shape, quotings)


def _is_filler(cells: list[str], names: tuple[str, ...]) -> bool:
    """An empty row, a code fence, or the header again where files were joined."""
    if not any(map(str.strip, cells)) or cells in (["```"], ["\x1a"]):
        return True
    return names[0] in cells[0] and column_names(cells) == names


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA_GUARD.match(cell) else cell
