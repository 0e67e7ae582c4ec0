"""The format of everything that driftcat stores, and how each earlier format becomes today's.

Run rows, remembered settings, packed models and exported models are saved under their Python field names. To rename
or remove one, raise FORMAT and list the change here. A new field needs only a default. They are converted each time
that they are read; `store/writing/upgrade.py` converts a store's other tables at its next run.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

FORMAT = 2

# For each format, the keys that the next one renamed: a dotted path to the new name, or to None if it was dropped.
Renames = dict[int, dict[str, str | None]]

SETTINGS: Renames = {}
RUN: Renames = {1: {"models.choices.trust": "expert_weights", "models.choices.trust_in_topics": "topic_weight"}}
PACKED_MODEL: Renames = {1: {"model.familiar": "self_labelled"}}

# Defaults that have changed since. A store remembers every setting, so it would otherwise keep these for ever.
FORMAT_1_DEFAULTS = {"limits": {"labelled_rows": 100_000}, "adaptive": {"max_columns": 100_000}}

# The lists that format 1 lacked, by table. Each holds the value of one column, unless another is null.
LISTS = {
    "labels": {"categories": ("category", "category")},
    "predictions": {"categories": ("category", "category"), "confidences": ("confidence", "category")},
    "held_out": {"labels": ("label", "label"), "guesses": ("guess", "guess"), "confidences": ("confidence", "guess")},
}


def current_frame(table: str, frame: "DataFrame") -> "DataFrame":
    """A table's rows in Spark, with the lists filled in where they are null."""
    filled = {
        name: f"coalesce({name}, IF({unless} IS NULL, array(), array({value}))) AS {name}"
        for name, (value, unless) in LISTS.get(table, {}).items()
    }
    return frame.selectExpr(*(filled.get(name, name) for name in frame.columns)) if filled else frame


def current_rows(table: str, rows: pa.Table) -> pa.Table:
    """The same on the driver."""
    for name, (value, unless) in LISTS.get(table, {}).items():
        if rows[name].null_count:
            is_given = rows[unless].is_valid()
            offsets = np.cumsum(np.append(0, is_given.to_numpy()), dtype=np.int32)
            lists = pa.ListArray.from_arrays(offsets, rows[value].filter(is_given).combine_chunks())
            rows = rows.set_column(rows.column_names.index(name), name, lists)
    return rows


def current_settings(settings: Mapping[str, Any], stored_format: int) -> dict[str, Any]:
    values = _migrated(settings, stored_format, SETTINGS)
    if stored_format < 2:
        # Its terms were made by the first rules, and stay so until `reindex --full`.
        values["text"] = {"rules": 1} | values["text"]
        values["categories"] = {"multi_label": False} | values.get("categories", {})
        for section, old in FORMAT_1_DEFAULTS.items():
            stored = values.get(section, {})
            values[section] = {name: value for name, value in stored.items() if (name, value) not in old.items()}
    return values


def current_run(run: Mapping[str, Any]) -> dict[str, Any]:
    return _migrated(run, run["format"], RUN) | {"settings": current_settings(run["settings"], run["format"])}


def current_packed_model(packed: Mapping[str, Any]) -> dict[str, Any]:
    # Format 1 wrote no number into a packed model.
    return _migrated(packed, packed.get("format", 1), PACKED_MODEL)


def _migrated(stored: Mapping[str, Any], stored_format: int, renames: Renames) -> dict[str, Any]:
    values = dict(stored)
    for step in range(stored_format, FORMAT):
        for path, name in renames.get(step, {}).items():
            values = _renamed(values, path.split("."), name)
    return values


def _renamed(value: Any, path: list[str], name: str | None) -> Any:
    """A path leads through a list into each of its items."""
    if isinstance(value, list):
        return [_renamed(item, path, name) for item in value]
    key, *rest = path
    if not isinstance(value, dict) or key not in value:
        return value
    if rest:
        return value | {key: _renamed(value[key], rest, name)}
    return {other: item for other, item in value.items() if other != key} | ({name: value[key]} if name else {})
