from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from driftcat.settings.methods import ComparedMethod
from driftcat.settings.section import Section

Study = Literal["table", "lda", "distance", "rounds", "contrasts", "learners", "size"]


class EvaluateSettings(Section):
    """The experiments that `driftcat evaluate` runs."""

    # Read as text, since `protocol = 2015` is a number in TOML.
    protocol: Annotated[Literal["2015", "2014", "rolling"], BeforeValidator(str)] = Field(
        default="2015", description="One paper's experiments, or training up to each year and testing on later ones."
    )
    studies: tuple[Study, ...] = Field(
        default=get_args(Study), description="The studies to run. Those that the protocol lacks are passed over."
    )
    methods: tuple[ComparedMethod, ...] = Field(
        default=get_args(ComparedMethod), description="The methods to run. `pooled` is TF-IDF with LinearSVC."
    )
    seeds: PositiveInt = Field(
        default=3, description="The tables are repeated on this many random splits. The figures use the first."
    )

    years: tuple[int, ...] = Field(default=(), description="The years of the corpus to use. Left empty, all of them.")
    categories: tuple[str, ...] = Field(default=(), description="The categories to use. Left empty, all of them.")
    max_terms: PositiveInt = Field(
        default=100_000_000,
        description="A corpus with more terms than this is sampled by id, since it is broadcast at 4 bytes a term.",
    )

    test_share: float = Field(default=0.4, gt=0, lt=1, description="The share of each year that is kept for testing.")
    new_labels: NonNegativeInt | None = Field(
        default=None,
        description="Labels for each category in a test year that is not a training year. "
        "Left unset it is 50, or 0 in the 2014 protocol.",
    )
    test_years: PositiveInt = Field(
        default=12,
        description="The most years to test on, evenly spaced. In `rolling` they are also the years to train up to.",
    )
    figure_years: PositiveInt = Field(default=3, description="2015: the most test years in the figures.")

    labelled_share: float = Field(
        default=0.1, gt=0, lt=1, description="2015: the share of each category and year that is labelled."
    )
    rounds: tuple[PositiveInt, ...] = Field(
        default=(1, 2, 5, 10, 20, 30), description="2015: the numbers of boosting rounds that Figure 4 plots."
    )

    training_years: PositiveInt = Field(
        default=10, description="2014: how many years to train on. At most half of the corpus's years are used."
    )
    far_years: PositiveInt = Field(
        default=10, description="2014: the far test is the latest year within this many of the last training year."
    )
    training_size: PositiveInt = Field(
        default=120, description="2014: labelled articles for each category and year, in the tables."
    )
    sizes: tuple[PositiveInt, ...] = Field(
        default=(20, 40, 80, 120), description="2014: the values of `training_size` that Figures 5 to 7 plot."
    )
