"""What each named method is. Code asks this table about a method, and never compares its name."""

from typing import TYPE_CHECKING, Literal, NamedTuple


class MethodDescription(NamedTuple):
    summary: str
    # The module under driftcat.methods that has its `fit`.
    module: str
    # The sections of the settings that its models depend on, beside `text` and `limits`.
    sections: tuple[str, ...] = ("papers", "terms", "lda")
    # Its default for `text.words`.
    words: Literal["all", "nouns"] = "nouns"
    uses_encoder: bool = False
    # 2015: which rounds of TrAdaBoost vote. With None there is one SVM and no boosting.
    vote: Literal["all", "later half"] | None = None
    removes_outliers: bool = False
    # 2015: an error on a category's own articles costs more than one on the others.
    biased: bool = False
    # 2014: it learns by `papers.learner`, and weights this by its distance in time.
    weights_by_time: Literal["terms", "articles", "nothing"] | None = None

    @property
    def takes_lists(self) -> bool:
        """The 2014 methods share one vote between the categories, so an article cannot have several."""
        return self.weights_by_time is None

    @property
    def is_time_weighted(self) -> bool:
        return self.weights_by_time in ("terms", "articles")


METHODS = {
    "adaptive": MethodDescription(
        "linear models, blended as the archive's held-out labels support",
        "adaptive",
        sections=("adaptive", "terms", "lda"),
        words="all",
        uses_encoder=True,
    ),
    "tbtl": MethodDescription(
        "the 2015 paper's TrAdaBoost after outlier removal", "papers.transfer", vote="all", removes_outliers=True
    ),
    "tradaboost": MethodDescription("TrAdaBoost as Dai et al. gave it", "papers.transfer", vote="later half"),
    "biased-svm": MethodDescription("an SVM that favours each category's own articles", "papers.transfer", biased=True),
    "svm": MethodDescription("an SVM on old and new labels pooled", "papers.transfer"),
    "tts": MethodDescription(
        "the 2014 paper's kNN, with terms weighted by time", "papers.temporal", weights_by_time="terms"
    ),
    "salles": MethodDescription("kNN with articles weighted by time", "papers.temporal", weights_by_time="articles"),
    "knn": MethodDescription("plain kNN", "papers.temporal", weights_by_time="nothing"),
}
# `evaluate` compares the methods with TF-IDF and scikit-learn's LinearSVC, under this name.
BASELINE = "pooled"

if TYPE_CHECKING:
    MethodName = str
    ComparedMethod = str
else:
    MethodName, ComparedMethod = Literal[*METHODS], Literal[BASELINE, *METHODS]
