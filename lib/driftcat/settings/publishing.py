from pydantic import Field

from driftcat.settings.section import Section


class PublishingSettings(Section):
    """Which of the models' answers are published. A change scores the articles again, and fits nothing."""

    min_confidence: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="An article whose likeliest category has a lower confidence gets no category, and a reason. "
        "Left unset, every answer is published.",
    )
