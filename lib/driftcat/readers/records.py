"""What every reader produces: one row for each record of the input."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Any

import pyarrow as pa

from driftcat.readers.values import without_surrogates

BATCH_ROWS = 4096
BATCH_CHARACTERS = 2_000_000


class Kind(StrEnum):
    ARTICLE = "article"
    # An id and a category, for an article that is stored already.
    LABEL = "label"
    # One bad record, with `reason` and `raw`.
    REJECT = "reject"
    # The whole file must be set aside, for `reason`, whatever else was read from it.
    REFUSAL = "refusal"
    # Not a record: something about the file that the user should know, in `reason`.
    WARNING = "warning"


# The category that takes a person's label away. A blank one leaves the label as it is.
CLEAR_LABEL = "(none)"

RECORDS = pa.schema(
    [
        ("source", pa.string()),
        # Unique within a source, and rising in the order of its records. -1 for a refusal or a warning.
        ("position", pa.int64()),
        ("kind", pa.string()),
        ("id", pa.string()),
        # As exact as the publisher gave it: 2012, 2012-03 or 2012-03-05.
        ("date", pa.string()),
        ("year", pa.int32()),
        ("title", pa.string()),
        ("text", pa.string()),
        # The first of `categories`, which are in the order of their keys. Both are null if there are none.
        ("category", pa.string()),
        ("categories", pa.list_(pa.string())),
        # "model" or "random" for a label from a `label-next` sheet.
        ("picked_by", pa.string()),
        # UTC with a fixed width, as in 2012-03-05T09:30:00.000000Z, so text order is time order.
        ("updated_at", pa.string()),
        ("id_is_derived", pa.bool_()),
        ("reason", pa.string()),
        ("raw", pa.string()),
        # What a second id column says, if it differs. `reason` then says why to refuse the file if that is the true id.
        ("other_id", pa.string()),
        # True for a reject that was read rightly, and so casts no doubt on the rest of its file.
        ("is_well_formed", pa.bool_()),
        # For a warning that a word such as NA was read as an empty cell: how many times.
        ("null_words", pa.int64()),
    ]
)

# The fields of RECORDS, in order.
Record = tuple[Any, ...]
_TEXT = RECORDS.get_field_index("text")


def record_of(source: str, kind: Kind, position: int = -1, **fields: object) -> Record:
    fields |= {"source": source, "position": position, "kind": kind.value, "id_is_derived": False}
    return tuple(map(fields.get, RECORDS.names))


def refusal(source: str, reason: str) -> Record:
    return record_of(source, Kind.REFUSAL, reason=reason, raw="")


def warning(source: str, reason: str, null_words: int = 0) -> Record:
    return record_of(source, Kind.WARNING, reason=reason, null_words=null_words)


def in_batches(records: Iterable[Record]) -> Iterator[pa.RecordBatch]:
    pending: list[Record] = []
    characters = 0
    for record in records:
        pending.append(record)
        characters += len(record[_TEXT] or "")
        if len(pending) == BATCH_ROWS or characters > BATCH_CHARACTERS:
            yield _batch(pending)
            pending, characters = [], 0
    if pending:
        yield _batch(pending)


def _batch(records: list[Record]) -> pa.RecordBatch:
    return pa.record_batch(list(map(_array, zip(*records, strict=True), RECORDS.types)), schema=RECORDS)


def _array(values: tuple[Any, ...], kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:
        return pa.array([value and without_surrogates(value) for value in values], kind)
