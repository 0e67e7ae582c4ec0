"""A store's models to one file that works without Spark."""

from collections.abc import Sequence
from pathlib import Path

from driftcat.commands.predict import settings_for_predicting
from driftcat.model.model_file import ModelFile
from driftcat.settings.loading import Override
from driftcat.store.encoder import stored_encoder
from driftcat.store.one_file import one_file
from driftcat.store.snapshot import Snapshot


def export_model(snapshot: Snapshot, overrides: Sequence[Override], output: str) -> None:
    settings = settings_for_predicting(snapshot, overrides)
    stored = {row["period"]: row["model"] for row in snapshot.rows("models")}
    text, records = settings.method_text, snapshot.run.models
    file = ModelFile(
        run=snapshot.run.run,
        categories=sorted({category for record in records for category in record.categories}),
        settings={
            "method": settings.method,
            "text": text.model_dump(mode="json", exclude={"user_dictionary"}),
            "read": settings.read.model_dump(mode="json", include={"date_order", "time_zone"}),
        },
        tokenizer=snapshot.run.versions["tokenizer"],
        models={record.period: stored[str(record.period)] for record in records},
        user_dictionary=Path(text.user_dictionary).read_bytes() if text.user_dictionary else None,
        encoder=encoder.to_bytes() if (encoder := stored_encoder(snapshot)) else None,
    )
    with one_file(output, snapshot.store) as path:
        file.write(path)
