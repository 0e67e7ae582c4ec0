"""A store's models to one file that works without Spark."""

from collections.abc import Sequence

from driftcat.settings.loading import Override
from driftcat.store.models import model_file_of, settings_for_predicting
from driftcat.store.one_file import one_file
from driftcat.store.snapshot import Snapshot


def export_model(snapshot: Snapshot, overrides: Sequence[Override], output: str) -> None:
    file = model_file_of(snapshot, settings_for_predicting(snapshot, overrides))
    with one_file(output, snapshot.store) as path:
        file.write(path)
