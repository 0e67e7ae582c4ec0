from pydantic import Field, PositiveInt

from driftcat.settings.section import Section


class PublishingSettings(Section):
    """Which of the models' answers are published. A change scores the articles again, and fits nothing."""

    min_confidence: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="An article whose likeliest category has a lower confidence gets no category, and a reason. "
        "Where an article can have several, it gets every category with at least this confidence, in place of "
        "those that the learnt thresholds give. Left unset, every article with an answer gets a category.",
    )
    max_categories: PositiveInt | None = Field(
        default=None,
        description="The most categories that an article is given, not counting their ancestors in a taxonomy. "
        "The likeliest are kept, and never more than 1,000.",
    )
