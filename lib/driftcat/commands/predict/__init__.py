"""Categorising files with a store's models, and leaving the store as it is. A small local job needs no JVM."""

from collections.abc import Sequence

from driftcat.commands.predict.layout import columns_of
from driftcat.ingest.sources import Source
from driftcat.readers.listing import InputFile, Lister
from driftcat.runtime.locations import local_path
from driftcat.settings import Settings
from driftcat.settings.loading import Override
from driftcat.store.models import settings_for_predicting
from driftcat.store.snapshot import Snapshot
from driftcat.writers.output import FILE_SUFFIXES, check_output

# One process is done with this much in about the time that Spark takes to start and to spread it.
SMALL_BYTES = 32 << 20
SMALL_BYTES_TO_ENCODE = 2 << 20
# How many times its size a compressed file is taken to hold.
UNPACKED = 4
PLAIN_TEXT = (".jsonl", ".json", ".csv", ".tsv", ".txt")


def predict_files(
    inputs: Sequence[str], snapshot: Snapshot, overrides: Sequence[Override], output: str, top: int | None = None
) -> dict[str, Source]:
    settings, suffix = settings_for_predicting(snapshot, overrides), check_output(output)
    files = Lister(lambda: snapshot.spark, skip=snapshot.store.root).list_inputs(inputs)
    columns = columns_of(settings, top, suffix)
    if _is_small_and_local(files, settings) and suffix in FILE_SUFFIXES and (path := local_path(output)):
        from driftcat.commands.predict import in_process

        return in_process.write_predictions(files, snapshot, settings, top, path, columns)
    from driftcat.commands.predict import on_spark

    return on_spark.write_predictions(files, snapshot, settings, top, output, columns)


def _is_small_and_local(files: Sequence[InputFile], settings: Settings) -> bool:
    size = sum(file.size * (1 if file.path.lower().endswith(PLAIN_TEXT) else UNPACKED) for file in files)
    most = SMALL_BYTES_TO_ENCODE if settings.method_encoder else SMALL_BYTES
    return size <= most and all(file.local for file in files)
