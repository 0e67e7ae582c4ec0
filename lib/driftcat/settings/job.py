from pydantic import Field, NonNegativeInt, PositiveInt

from driftcat.settings.section import Section


class PeriodSettings(Section):
    """How years are grouped into periods, each with one model."""

    min_articles: PositiveInt = 2_000
    max_count: PositiveInt = 6


class LimitSettings(Section):
    """Caps on what the driver collects and broadcasts."""

    labelled_rows: PositiveInt = 100_000
    unlabelled_rows_per_period: PositiveInt = 10_000
    sample_terms: PositiveInt = 40_000_000
    terms_per_article: PositiveInt = 5_000
    vocabulary: PositiveInt = 200_000
    count_entries: PositiveInt = 20_000_000


class RefitSettings(Section):
    """The share of a period that must change before its model is fitted again."""

    label_share: float = Field(default=0.1, ge=0)
    article_share: float = Field(default=0.25, ge=0)


class CategorySettings(Section):
    """Sections that were renamed, merged or dropped. The stored labels stay as they were given."""

    rename: dict[str, str] = Field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()


class StoreSettings(Section):
    """How long runs can be undone."""

    retention_days: NonNegativeInt = 30


class SparkSettings(Section):
    """The session that driftcat starts. These describe a machine, so a store does not remember them."""

    master: str = "local[*]"
    driver_memory: str = "4g"
    jars_folder: str | None = None
