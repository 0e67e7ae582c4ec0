"""An evaluation as CSV files and one page."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from driftcat.evaluation.exhibits import Exhibit
from driftcat.evaluation.run import Evaluation
from driftcat.evaluation.scores import AVERAGES
from driftcat.report.page import write_page
from driftcat.report.plots import dot_plot, fit_plot, line_plot
from driftcat.writers.local import write_table

TITLES = {
    "2015": "The experiments of Fukumoto and Suzuki (2015)",
    "2014": "The experiments of Fukumoto et al. (2014)",
    "rolling": "Training up to each year, testing on the years after",
}
PLOTS = {"lines": (line_plot, "macro-F"), "dots": (dot_plot, "F"), "fit": (fit_plot, "weight")}
SHOWN_SETTINGS = {"seed", "text", "limits", "terms", "lda", "papers", "adaptive", "evaluate"}


def write_report(evaluation: Evaluation, output: str | Path) -> Path:
    """Write the files, each named after the protocol so that a folder can hold all three, and return the page."""
    protocol = evaluation.settings.evaluate.protocol
    files = {exhibit.name: f"{protocol}-{exhibit.name}.csv" for exhibit in evaluation.exhibits}
    for name, table in evaluation.tables.items():
        write_table(pa.Table.from_pandas(table.round(6), preserve_index=False), Path(output, files[name]))
    page = Path(output, f"{protocol}-report.html")
    write_page(
        "evaluation.html",
        page,
        title=TITLES[protocol],
        facts=evaluation.facts,
        problems=[*evaluation.problems, *evaluation.warnings],
        sections=[_section(exhibit) for exhibit in evaluation.exhibits if exhibit.form != "file only"],
        files=files,
        totals=AVERAGES,
        settings=json.dumps(evaluation.settings.model_dump(include=SHOWN_SETTINGS), indent=2, ensure_ascii=False),
    )
    return page


def _section(exhibit: Exhibit) -> dict[str, Any]:
    table = exhibit.table if exhibit.shown is None else exhibit.shown
    plot, label = PLOTS.get(exhibit.form, (None, ""))
    return {
        "exhibit": exhibit,
        "plot": plot and plot(table, label),
        "columns": [(name, pd.api.types.is_numeric_dtype(table[name]) and i > 0) for i, name in enumerate(table)],
        "rows": [list(map(_cell, table.columns, row)) for row in table.itertuples(index=False)],
    }


def _cell(column: str, value: object) -> str:
    if pd.isna(value):
        return "–"
    if not isinstance(value, float):
        return str(value)
    if column == "p" and value < 0.001:
        return "<0.001"
    return f"{value:+.2f}" if column == "points" else f"{value:.3f}"
