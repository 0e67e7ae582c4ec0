"""The models that a run published. A local store needs no JVM for this."""

from collections.abc import Collection, Sequence
from pathlib import Path

from driftcat.model.model_file import ModelFile
from driftcat.model.model_set import ModelSet
from driftcat.model.period import Period, years_by_period
from driftcat.model.period_model import PeriodModel
from driftcat.settings import Settings
from driftcat.settings.loading import Override, resolve
from driftcat.store.compatibility import check_incremental
from driftcat.store.encoder import stored_encoder
from driftcat.store.setting_files import with_kept_files
from driftcat.store.snapshot import Snapshot
from driftcat.store.taxonomy import stored_taxonomy


def stored_model(snapshot: Snapshot, period: Period) -> PeriodModel:
    return PeriodModel.from_bytes(_packed(snapshot, [period])[period])


def stored_models(
    snapshot: Snapshot, years: Collection[int] | None = None, settings: Settings | None = None
) -> ModelSet:
    """Every period's model, or only those that score the given years. `settings` stands in for the store's."""
    settings, periods = settings or snapshot.settings, _periods(snapshot, years)
    publishing, taxonomy = settings.publishing, stored_taxonomy(snapshot, settings)
    return ModelSet(
        settings.method, _packed(snapshot, periods), publishing.min_confidence, publishing.max_categories, taxonomy
    )


def settings_for_predicting(snapshot: Snapshot, overrides: Sequence[Override]) -> Settings:
    """The store's settings under the overrides, if its models can work with them."""
    settings = with_kept_files(resolve(overrides, snapshot.run.settings), snapshot.store, snapshot.run)
    check_incremental(snapshot.run, settings)
    return settings


def model_file_of(snapshot: Snapshot, settings: Settings, years: Collection[int] | None = None) -> ModelFile:
    """All that it takes to categorise articles away from the store, or only those of the given years."""
    text, records = settings.method_text, snapshot.run.models
    return ModelFile(
        run=snapshot.run.run,
        categories=sorted({category for record in records for category in record.categories}),
        settings={
            "method": settings.method,
            "text": text.model_dump(mode="json", exclude={"user_dictionary"}),
            "read": settings.read.model_dump(mode="json", include={"date_order", "time_zone"}),
            "publishing": settings.publishing.model_dump(mode="json"),
        },
        tokenizer=snapshot.run.versions["tokenizer"],
        models=_packed(snapshot, _periods(snapshot, years)),
        user_dictionary=Path(text.user_dictionary).read_bytes() if text.user_dictionary else None,
        encoder=encoder.to_bytes() if (encoder := stored_encoder(snapshot)) else None,
        taxonomy=stored_taxonomy(snapshot, settings),
    )


def _periods(snapshot: Snapshot, years: Collection[int] | None) -> list[Period]:
    periods = [record.period for record in snapshot.run.models]
    return periods if years is None else [period for period, own in years_by_period(periods, years).items() if own]


def _packed(snapshot: Snapshot, periods: list[Period]) -> dict[Period, bytes]:
    stored = {row["period"]: row["model"] for row in snapshot.rows("models", "period", list(map(str, periods)))}
    return {period: stored[str(period)] for period in periods}
