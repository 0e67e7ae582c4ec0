from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from driftcat.settings.section import Section


class AdaptiveSettings(Section):
    """The default method. Held-out labels decide what each step that is left on counts for."""

    cost: PositiveFloat = Field(default=2.0, description="The SVM's C.")
    other_years_weight: float = Field(
        default=0.3,
        gt=0,
        le=1,
        description="The mean weight of a label from outside the period, against 1 inside it.",
    )
    word_pairs: bool = Field(default=True, description="Use pairs of words and an article's opening as well as words.")
    chi_square: bool = Field(default=True, description="Fit the expert that uses chi-square profiles.")
    boosting_rounds: NonNegativeInt = Field(default=2, description="TrAdaBoost rounds; 0 for none.")
    estimate_shares: bool = Field(
        default=True,
        description="Estimate the categories' shares from unlabelled articles, and not from the labels alone.",
    )
    self_labelling_rounds: NonNegativeInt = Field(default=2, description="Rounds of self-labelling; 0 for none.")
    topic_labels: bool = Field(
        default=True, description="Let LDA vote in self-labelling. The `lda` settings size its fit."
    )
    enough_labels: PositiveInt = Field(
        default=200, description="A period with this many labels for each category skips self-labelling and LDA."
    )
    max_columns: int = Field(
        default=400_000,
        ge=100,
        description="The most features in a model. It has up to 100,000 unless its labels or categories call for more.",
    )
    max_weights: int = Field(
        default=8_000_000, ge=10_000, description="The most weights in a model, over all its features and categories."
    )
    blocks_above: NonNegativeInt = Field(
        default=100,
        description="With more categories than this they are trained in blocks, as they always are when an article "
        "can have several.",
    )
