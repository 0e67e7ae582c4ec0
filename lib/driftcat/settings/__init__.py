"""Every setting, with its default. docs/settings.md is written from these classes."""

from pydantic import Field, NonNegativeInt

from driftcat.settings.adaptive import AdaptiveSettings
from driftcat.settings.encoder import EncoderSettings
from driftcat.settings.evaluation import EvaluateSettings
from driftcat.settings.job import (
    CategorySettings,
    LimitSettings,
    PeriodSettings,
    RefitSettings,
    SparkSettings,
    StoreSettings,
)
from driftcat.settings.methods import METHODS, MethodName
from driftcat.settings.papers import LdaSettings, PaperSettings, TermSettings
from driftcat.settings.publishing import PublishingSettings
from driftcat.settings.reading import ReadSettings
from driftcat.settings.section import Section
from driftcat.settings.text import TextSettings


class Settings(Section):
    method: MethodName = Field(default="adaptive", description="How models are fitted; see [Methods](#methods).")
    seed: NonNegativeInt = Field(default=0, description="The same articles and seed give the same predictions.")
    read: ReadSettings = Field(default_factory=ReadSettings)
    text: TextSettings = Field(default_factory=TextSettings)
    categories: CategorySettings = Field(default_factory=CategorySettings)
    periods: PeriodSettings = Field(default_factory=PeriodSettings)
    limits: LimitSettings = Field(default_factory=LimitSettings)
    terms: TermSettings = Field(default_factory=TermSettings)
    lda: LdaSettings = Field(default_factory=LdaSettings)
    papers: PaperSettings = Field(default_factory=PaperSettings)
    adaptive: AdaptiveSettings = Field(default_factory=AdaptiveSettings)
    encoder: EncoderSettings = Field(default_factory=EncoderSettings)
    publishing: PublishingSettings = Field(default_factory=PublishingSettings)
    refit: RefitSettings = Field(default_factory=RefitSettings)
    store: StoreSettings = Field(default_factory=StoreSettings)
    spark: SparkSettings = Field(default_factory=SparkSettings)
    evaluate: EvaluateSettings = Field(default_factory=EvaluateSettings)

    @property
    def method_text(self) -> TextSettings:
        """The text settings with `words` settled for this method."""
        words = self.text.words or METHODS[self.method].words
        return self.text.model_copy(update={"words": words})

    @property
    def method_encoder(self) -> EncoderSettings | None:
        """The encoder's settings, if this method is to use one."""
        return self.encoder if self.encoder.model and METHODS[self.method].uses_encoder else None
