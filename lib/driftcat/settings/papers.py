from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from driftcat.settings.section import Section

Candidates = Annotated[tuple[PositiveFloat, ...], Field(min_length=1)]


class TermSettings(Section):
    """Selection of independent terms, which mark a category in all years, and dependent ones, which do in some."""

    statistic: Literal["chi-square", "mutual-information", "information-gain"] = Field(
        default="chi-square", description="How a term is scored. Mutual information is pointwise."
    )
    contrast: Literal["cat", "year", "union"] = Field(
        default="cat",
        description="What a dependent term sets apart: a year within a category (`cat`), "
        "a category within a year (`year`), or either (`union`).",
    )
    independent: PositiveInt = Field(default=35_000, description="The most independent terms for each category.")
    dependent: NonNegativeInt = Field(
        default=1_000, description="The most dependent terms for each category and year. 0 gives plain selection."
    )
    independent_share: PositiveFloat = Field(
        default=0.5,
        description="On a small corpus, `independent` shrinks to this share of the terms seen twice or more, "
        "divided by the number of categories.",
    )
    dependent_share: PositiveFloat = Field(
        default=0.15, description="What `independent_share` is to `independent`, this is to `dependent`."
    )
    threshold: float = Field(default=0, ge=0, description="The score that a term must exceed.")
    min_articles: PositiveInt = Field(
        default=2, description="The fewest articles of its category and year that hold a dependent or a stable term."
    )
    lasting_share: float = Field(
        default=0.5,
        ge=0,
        lt=1,
        description="A term in both sets is independent if it occurs in more than this share of its category's years. "
        "0 is the papers' rule.",
    )
    tune_independent: Candidates = Field(
        default=(1,), description="Factors on `independent`, of which the papers' methods choose one on held-out folds."
    )
    tune_dependent: Candidates = Field(
        default=(1,), description="Factors on `dependent`, of which the papers' methods choose one on held-out folds."
    )


class LdaSettings(Section):
    """Topics, and the labels drawn from them."""

    topics: int = Field(default=20, ge=2, description="The number of topics, which is the 2015 paper's k.")
    members: PositiveInt = Field(
        default=700,
        description="The articles in a topic's cluster, which is the paper's d. "
        "A cluster never holds more than an even share of the articles.",
    )
    search_topics: tuple[Annotated[int, Field(ge=2)], ...] = Field(
        default=(), description="Values of `topics` to choose from by least entropy, for each year. Each costs a fit."
    )
    search_members: tuple[PositiveInt, ...] = Field(
        default=(), description="Values of `members` to choose from by least entropy, for each year."
    )
    min_labelled: PositiveInt = Field(
        default=3, description="A cluster with fewer labelled members gives no label and has no entropy."
    )
    min_articles: PositiveInt = Field(
        default=200, description="Thin years of a period are pooled until a fit has this many unlabelled articles."
    )
    articles: int = Field(
        default=2_000, ge=2, description="The most articles in one fit. At most half of them are labelled ones."
    )
    vocabulary: PositiveInt = Field(default=3_000, description="The most terms in one fit.")
    iterations: PositiveInt = Field(default=20, description="The online optimiser's steps.")
    batch_share: float = Field(default=0.2, gt=0, le=1, description="The share of the articles that each step reads.")


class PaperSettings(Section):
    """The papers' learners. Where a setting lists several values, one is chosen on held-out folds."""

    selection: bool = Field(default=True, description="Turned off, every term is used and none is dependent.")
    lda_labels: bool = Field(default=True, description="Whether the 2015 methods label unlabelled articles by LDA.")
    separate_folds: bool = Field(
        default=False,
        description="As in the 2015 paper: outside the period, one fold selects the terms and two others train.",
    )
    calibrate: bool = Field(
        default=True,
        description="Fit a second model without a quarter of the period's labels, 1,000 at most, to calibrate "
        "`confidence`. It doubles the training and changes no category.",
    )

    cost: PositiveFloat = Field(
        default=1,
        description="The SVM's C, as a multiple of SVM-light's default, which is 1 over the rows' mean squared length.",
    )
    rounds: PositiveInt = Field(default=30, description="Rounds of boosting.")
    soft_errors: bool = Field(
        default=True,
        description="Count an error by how far a row falls short of the margin. Turned off, an error is 0 or 1, as "
        "the paper has it, and most runs stop at round one.",
    )
    borrowed: PositiveInt = Field(
        default=50,
        description="A period with no labels takes the nearest in time as its target: "
        "this many times the number of categories.",
    )
    biased_costs: Candidates = Field(default=(0.3, 1, 3), description="The biased SVM's c, in the unit of `cost`.")
    positive_factors: Candidates = Field(
        default=(1, 4, 16), description="The biased SVM's j: the factor on c for a category's own articles."
    )

    learner: Literal["knn", "rocchio", "naive-bayes"] = Field(
        default="knn", description="The learner of the methods `tts`, `salles` and `knn`."
    )
    neighbours: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = Field(
        default=(12,), description="The number of neighbours that vote."
    )
    dominance: float = Field(
        default=0.5,
        ge=0,
        lt=1,
        description="A term is stable while one category has more than this share of its articles.",
    )
