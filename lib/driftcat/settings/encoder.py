from pydantic import Field

from driftcat.settings.section import Section


class EncoderSettings(Section):
    """The optional sentence encoder, which only `adaptive` uses."""

    model: str | None = Field(default=None, description="A name on the Hugging Face hub, or a folder.")
    max_tokens: int = Field(
        default=128, ge=8, description="How much of an article's start it reads. Its cost grows in step."
    )
