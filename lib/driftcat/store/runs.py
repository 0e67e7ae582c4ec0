"""A run's row. The newest one says which version of every other table is published."""

import json
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import pyarrow as pa

from driftcat.errors import StoreError
from driftcat.methods.archive_summary import ArchiveSummary, empty_archive
from driftcat.migrations import FORMAT, current_run
from driftcat.model.period import Period

JSON_COLUMNS = ("counts", "seconds", "versions", "settings", "models", "archive", "tables", "held_back", "monitoring")


def timestamp(days_ago: float = 0) -> str:
    return (datetime.now(UTC) - timedelta(days=days_ago)).isoformat(timespec="seconds")


@dataclass(frozen=True)
class ModelRecord:
    """A period's model, and the state of the period when a fit was last tried for it."""

    first: int
    last: int
    fitted_run: int
    checked_run: int
    articles: int
    labels: int
    categories: list[str]
    choices: dict[str, Any]
    held_out_labels: int
    held_out_macro_f1: float | None

    @property
    def period(self) -> Period:
        return Period(self.first, self.last)


@dataclass
class Run:
    run: int
    command: str
    outcome: str = "complete"
    started: str = field(default_factory=timestamp)
    finished: str = ""
    warnings: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    # The state of the store, which each run hands on to the next.
    format: int = FORMAT
    versions: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    models: list[ModelRecord] = field(default_factory=list)
    archive: ArchiveSummary = field(default_factory=empty_archive)
    tables: dict[str, int] = field(default_factory=dict)
    vacuumed_until: str = ""
    # The `run`, `source` and `reason` of each batch of labels that is stored but trains nothing.
    held_back: list[dict[str, Any]] = field(default_factory=list)
    # Counts of the recent months and of each new subject, as monitoring/state.py keeps them.
    monitoring: dict[str, Any] = field(default_factory=dict)

    def successor(self, command: str) -> Self:
        """A new run that starts from this one's state."""
        fresh: dict[str, Any] = {"outcome": "complete", "started": timestamp(), "finished": "", "warnings": []}
        return replace(deepcopy(self), run=self.run + 1, command=command, counts={}, seconds={}, **fresh)

    def to_row(self) -> dict[str, Any]:
        row = asdict(self)
        return row | {name: json.dumps(row[name], ensure_ascii=False) for name in JSON_COLUMNS}

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        written = {name: value for name, value in row.items() if value is not None}
        values = current_run(written | {name: json.loads(row[name]) for name in JSON_COLUMNS if name in written})
        values["models"] = [ModelRecord(**record) for record in values["models"]]
        return cls(**values)


def runs_of(rows: pa.Table, location: str) -> list[Run]:
    """The rows of a `runs` table, oldest first."""
    if rows["format"].null_count:
        raise StoreError(f"{location} is not a driftcat store. Give --store an empty folder.")
    if (found := max(rows["format"].to_pylist(), default=FORMAT)) > FORMAT:
        raise StoreError(
            f"{location} has store format {found}, and this driftcat reads up to format {FORMAT}. Upgrade driftcat."
        )
    return [Run.from_row(row) for row in rows.sort_by("run").to_pylist()]
