"""Cutting a table's lines into records, under the first way of quoting that makes each one fit."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from driftcat.readers.date_forms import parse_date


class Quoting(Enum):
    # A quote inside a quoted field is written twice, as RFC 4180 says.
    DOUBLED = auto()
    # It has a backslash before it, as Spark, MySQL and R's write.table write.
    BACKSLASH = auto()
    # A quote is text like any other, as in plain TSV.
    NONE = auto()


@dataclass(frozen=True)
class Shape:
    """What a record of the table looks like."""

    delimiter: str
    fewest: int
    # The cells that may hold something, and those with the empty ones that an exporter adds to every row.
    width: int
    most: int
    date_column: int | None
    row_names: bool = False

    def after_row_names(self) -> "Shape":
        date_column = None if self.date_column is None else self.date_column + 1
        return Shape(self.delimiter, self.fewest + 1, self.width + 1, self.width + 1, date_column, True)

    def fits(self, cells: list[str]) -> bool:
        if len(cells) == self.width:
            return True
        return self.fewest <= len(cells) <= self.most and not any(map(str.strip, cells[self.width :]))

    def has_date(self, cells: list[str]) -> bool:
        return self.date_column is not None and parse_date(cells[self.date_column].strip('"')) is not None

    def are_records(self, lines: list[str]) -> bool:
        """Whether the lines that a quote ran over are each a record of their own."""
        if len(lines) < 2 or lines[-1].count(self.delimiter) + 1 != self.most:
            return False
        rows = [line.split(self.delimiter) for line in lines if line.strip()]
        if any(len(row) != self.most for row in rows):
            return False
        return self.delimiter == "\t" if self.date_column is None else sum(map(self.has_date, rows)) > 1


def split_records(
    lines: Iterator[str], shape: Shape, quotings: list[Quoting]
) -> Iterator[tuple[list[str] | None, str]]:
    """Each record's cells and raw text. A stray quote costs its own line, not the records that it ran into."""
    taken: list[str] = []
    returned: deque[str] = deque()

    def next_lines() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            yield line

    def reader(quoting: Quoting) -> Iterator[list[str]]:
        feed = next_lines()
        return csv.reader(
            map(_with_doubled_quotes, feed) if quoting == Quoting.BACKSLASH else feed,
            delimiter=shape.delimiter,
            quoting=csv.QUOTE_NONE if quoting == Quoting.NONE else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            strict=True,
        )

    def read_again(quoting: Quoting) -> list[str] | None:
        returned.extendleft(reversed(taken))
        taken.clear()
        with suppress(csv.Error):
            cells = next(reader(quoting))
            if not shape.are_records(taken):
                return cells
        returned.extendleft(reversed(taken[1:]))
        del taken[1:]
        return None

    while True:
        with suppress(csv.Error):
            for cells in reader(quotings[0]):
                if not shape.fits(cells) or (len(taken) > 1 and shape.are_records(taken)):
                    break
                yield cells, "".join(taken)
                taken.clear()
        if not taken:
            return
        fitting = (cells for cells in map(read_again, quotings[1:]) if cells and shape.fits(cells))
        # If none fits, the reject is what the usual quoting made of it.
        yield next(fitting, None) or read_again(quotings[0]), "".join(taken)
        taken.clear()


def _with_doubled_quotes(line: str) -> str:
    """csv's own escapechar would also drop the backslash of C:\\news, which these writers leave as it is."""
    return re.sub(r'\\([\\"])', lambda escape: '""' if escape[1] == '"' else "\\", line)
