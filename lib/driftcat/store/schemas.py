"""The store's tables. docs/store.md describes their columns."""

import pyarrow as pa

SCHEMAS = {
    "articles": (
        "id string, date string, year int, run int, length int, content bigint, source string, "
        "title string, text string, tokens string"
    ),
    "labels": (
        "id string, year int, category string, picked_by string, run int, source string, "
        "published string, published_confidence double, categories array<string>, biased boolean"
    ),
    "revisions": (
        "id string, revision bigint, updated_at string, has_text boolean, has_label boolean, run int, "
        "categories array<string>"
    ),
    "undone": "id string, revision bigint",
    "removals": "id string, run int",
    "files": "path string, stamp string, state string, rejects bigint, reader string, run int",
    "rejects": "source string, position bigint, id string, reason string, raw string, run int",
    "encoder": "part int, bytes binary",
    "embeddings": "id string, content bigint, model string, revision string, embedding binary",
    "counts": "term string, category string, year int, documents bigint",
    "terms": "term string, kind string, category string, year int, score double",
    "pseudo_labels": "id string, year int, pseudo_label string, confidence double, period string",
    "held_out": (
        "id string, year int, label string, guess string, confidence double, period string, "
        "labels array<string>, guesses array<string>, confidences array<double>"
    ),
    "monitoring": "part string, bytes binary, run int",
    "models": "period string, model binary",
    "predictions": (
        "id string, date string, year int, category string, confidence double, model string, reason string, run int, "
        "categories array<string>, confidences array<double>"
    ),
    "runs": (
        "run int, format int, command string, outcome string, started string, finished string, "
        "warnings array<string>, counts string, seconds string, versions string, settings string, "
        "models string, archive string, tables string, vacuumed_until string, held_back string, monitoring string"
    ),
}

# The tables whose versions a run records.
VERSIONED = tuple(name for name in SCHEMAS if name != "runs")
# What users sent and decided. Nothing can rebuild these.
IRREPLACEABLE = ("articles", "labels", "revisions", "undone", "removals")
DERIVED = tuple(name for name in VERSIONED if name not in IRREPLACEABLE)

# Delta keeps statistics on these alone. Any more would copy users' text into its log.
FILTERED_COLUMNS = {"run", "year", "period"}

_ARROW_TYPES = {
    "string": pa.string(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "binary": pa.binary(),
    "array<string>": pa.list_(pa.string()),
    "array<double>": pa.list_(pa.float64()),
}


def column_types(table: str) -> dict[str, str]:
    return dict(field.split() for field in SCHEMAS[table].split(", "))


def columns(table: str) -> list[str]:
    return list(column_types(table))


def arrow_schema(table: str) -> pa.Schema:
    return pa.schema({name: _ARROW_TYPES[kind] for name, kind in column_types(table).items()})
