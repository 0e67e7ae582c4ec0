"""Finding a table's header under whatever was typed above it."""

from collections.abc import Sequence
from typing import NamedTuple

from driftcat.readers.columns import layout_of
from driftcat.readers.rows import BadFile
from driftcat.settings.reading import ColumnSettings

SEARCHED_ROWS = 30


class NoHeader(BadFile):
    def __init__(self, first_row: str) -> None:
        super().__init__(
            f"no header with names like id, date and text (it starts {first_row[:80]!r}); "
            "add one, or set read.columns.text and read.columns.date to the names that it has"
        )


class Header(NamedTuple):
    # How many fields it names.
    known: int
    row: int
    # Up to the last named column.
    names: tuple[str, ...]
    width: int


def find_header(rows: Sequence[Sequence[object]], columns: ColumnSettings) -> Header:
    """The first of the rows that name the most fields."""
    best = Header(0, 0, (), 0)
    for number, cells in enumerate(rows):
        names = column_names(cells)
        known = len(layout_of(names, columns).fields)
        if known > best.known:
            best = Header(known, number, names, len(cells))
    return best


def column_names(cells: Sequence[object]) -> tuple[str, ...]:
    names = ["" if cell is None else str(cell)[:200].lstrip("\ufeff").strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return tuple(names)


def check_unique(names: tuple[str, ...], columns: ColumnSettings) -> None:
    """Rows are keyed by name, so a repeated name would hide one of its columns."""
    for name in layout_of(names, columns).columns:
        if names.count(name) > 1:
            raise BadFile(f"two columns are named {name!r}; rename or delete one")
