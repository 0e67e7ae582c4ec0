"""Tables for a terminal."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first column is set to the left, and the figures to the right."""
    from tabulate import tabulate

    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell or "-") for cell in row] for row in rows]
    sides = ["left"] + ["right"] * (len(header) - 1)
    return tabulate(cells, header, "plain", disable_numparse=True, colalign=sides if cells else None)
