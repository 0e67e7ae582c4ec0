"""`predict` for a few local files, by the code that an exported model runs."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from driftcat.commands.predict.layout import LIST_COLUMNS, NO_TEXT, TAXONOMY_COLUMNS, usable_sources
from driftcat.ingest.sources import Source, screen_table
from driftcat.model.prediction import PREDICTION_FIELDS
from driftcat.model.predictor import Model, predicted_rows
from driftcat.readers.files import file_records
from driftcat.readers.formats.raw_file import RawFile
from driftcat.readers.listing import InputFile
from driftcat.readers.records import RECORDS, Kind, in_batches
from driftcat.settings import Settings
from driftcat.settings.reading import ReadSettings
from driftcat.store.models import model_file_of
from driftcat.store.snapshot import Snapshot
from driftcat.writers.local import write_table


def write_predictions(
    files: Sequence[InputFile],
    snapshot: Snapshot,
    settings: Settings,
    top: int | None,
    output: Path,
    columns: list[str],
) -> dict[str, Source]:
    records = _read(files, settings.read)
    sources = screen_table(records)
    records = records.filter(pc.is_in(records["source"], pa.array(list(usable_sources(sources)), pa.string())))
    articles = records.filter(pc.equal(records["kind"], Kind.ARTICLE.value))
    texts, years, titles = (articles[name].to_pylist() for name in ("text", "year", "title"))
    found = PREDICTION_FIELDS.empty_table()
    if texts:
        found = predicted_rows(Model(model_file_of(snapshot, settings, set(years))), texts, years, titles, top)
    answered = found.append_column("id", articles["id"]).append_column("date", articles["date"])

    bad = records.filter(pc.and_(pc.equal(records["kind"], Kind.REJECT.value), records["id"].is_valid()))
    rows = [
        row | {name: [] for name in LIST_COLUMNS + TAXONOMY_COLUMNS} for row in bad.select(["id", "reason"]).to_pylist()
    ]
    write_table(pa.concat_tables([answered, pa.Table.from_pylist(rows, answered.schema)]).select(columns), output)
    return sources


def _read(files: Sequence[InputFile], settings: ReadSettings) -> pa.Table:
    """A label that comes by itself is a reject here."""
    each = (file_records(RawFile(file.path, file.local, settings)) for file in files if file.local)
    records = pa.Table.from_batches(in_batches(chain.from_iterable(each)), RECORDS)
    is_label = pc.equal(records["kind"], Kind.LABEL.value)
    for name, value in (("kind", Kind.REJECT.value), ("reason", NO_TEXT)):
        records = records.set_column(RECORDS.get_field_index(name), name, pc.if_else(is_label, value, records[name]))
    return records
