from pydantic import Field, NonNegativeInt, PositiveInt

from driftcat.settings.section import Section


class PeriodSettings(Section):
    """How years are grouped into periods. Each period has one model."""

    min_articles: PositiveInt = Field(
        default=2_000,
        description="A year with fewer articles shares a model with its neighbours, "
        "unless it is the newest and has ten labels.",
    )
    max_count: PositiveInt = Field(
        default=6,
        description="The most periods that a build makes. Each new year can add one, until the next `--full`.",
    )


class LimitSettings(Section):
    """Caps on the sample that models are fitted to. The driver and each executor core hold that sample."""

    labelled_rows: PositiveInt = Field(default=1_000_000, description="The most labelled articles in the sample.")
    unlabelled_rows_per_period: PositiveInt = Field(
        default=10_000, description="The most unlabelled articles of each period in the sample."
    )
    sample_terms: PositiveInt = Field(default=40_000_000, description="The sample shrinks to this many terms in all.")
    terms_per_article: PositiveInt = Field(
        default=5_000, description="Of a longer article, only this many terms from its start are sampled."
    )
    vocabulary: PositiveInt = Field(
        default=200_000, description="Term counts reach the driver only for this many of the commonest terms."
    )
    count_entries: PositiveInt = Field(
        default=20_000_000, description="The most counts, by term, category and year, that reach the driver."
    )


class RefitSettings(Section):
    """How much of a period must change before its model is fitted again."""

    label_share: float = Field(default=0.1, ge=0, description="The share of its labels that were added or changed.")
    article_share: float = Field(default=0.25, ge=0, description="The same for its articles.")


class CategorySettings(Section):
    """How many categories an article has, and those that were renamed, merged or dropped."""

    multi_label: bool | None = Field(
        default=None,
        description="Whether an article can have several categories. Unset, the first build decides: it can if one "
        "has. Changing it takes `--full`.",
    )
    taxonomy: str | None = Field(default=None, description="A file that gives each category's parent and display name.")
    rename: dict[str, str] = Field(
        default_factory=dict, description='Old names to new ones, as in `{ "World" = "International" }`.'
    )
    ignore: tuple[str, ...] = Field(
        default=(), description="Labels to leave out. An article with no other counts as unlabelled."
    )
    allowed: tuple[str, ...] = Field(
        default=(),
        description="If any are listed, an incoming record with another category is rejected. "
        "A label counts under its new name, and an ignored one passes.",
    )


class StoreSettings(Section):
    """How long runs can be undone."""

    retention_days: NonNegativeInt = Field(
        default=30,
        description="How long a run can be gone back to after the next one replaced it. "
        "With 0, `maintain` keeps nothing but the newest run.",
    )


class SparkSettings(Section):
    """The session that driftcat starts. Whatever is given to `spark-submit` wins over these."""

    master: str = Field(default="local[*]", description="Spark's master URL.")
    driver_memory: str = Field(default="4g", description="The heap of the driver's JVM.")
    jars_folder: str | None = Field(
        default=None,
        description="For a machine with no network: a folder made by `python -m driftcat.runtime.jars FOLDER`.",
    )
