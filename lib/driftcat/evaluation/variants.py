"""The columns of the tables: a method with some of its settings changed."""

from typing import Any, NamedTuple

from driftcat.methods.papers.tuning import changed
from driftcat.settings import Settings
from driftcat.settings.methods import BASELINE


class Variant(NamedTuple):
    name: str
    method: str
    papers: tuple[tuple[str, Any], ...] = ()
    terms: tuple[tuple[str, Any], ...] = ()
    # The source years' unlabelled articles get their true labels, in place of LDA's.
    true_labels: bool = False
    # The periods are the planner's, as in `reindex`. Otherwise they are the paper's: one for each year.
    planned: bool = False

    def but(self, name: str, **papers: Any) -> "Variant":
        return self._replace(name=name, papers=(*self.papers, *papers.items()))

    def settings(self, base: Settings, seed: int) -> Settings:
        """The pooled baseline is no method of the product's, and reads text as the default method does."""
        method = ADAPTIVE.method if self.method == BASELINE else self.method
        settings = base.model_copy(update={"method": method, "seed": seed})
        # Only categories are compared, and calibration changes none unless thresholds give them.
        settings = changed(settings, "papers", **dict(self.papers), calibrate=bool(base.categories.multi_label))
        return changed(settings, "terms", **dict(self.terms))


POOLED = Variant("Pooled TF-IDF", BASELINE)
ADAPTIVE = Variant("adaptive", "adaptive", planned=True)
REFERENCES = (POOLED, ADAPTIVE)

# The 2015 paper's names: /w is with temporal selection, and /wo without.
LEARNERS_2015 = {"SVM": "svm", "bSVM": "biased-svm", "TrAdaB": "tradaboost", "TbTL": "tbtl"}
TABLE_2015 = {
    f"{name}/{suffix}": Variant(f"{name}/{suffix}", method, (("selection", selection),))
    for name, method in LEARNERS_2015.items()
    for suffix, selection in (("wo", False), ("w", True))
}
TBTL = TABLE_2015["TbTL/w"]
TRUE_LABELS = TBTL._replace(name="TbTL/w, true labels", true_labels=True)
WITHOUT_LDA = tuple(variant.but(f"{name}, no LDA", lda_labels=False) for name, variant in TABLE_2015.items())

KNN = Variant("kNN", "knn")
SALLES = Variant("Salles", "salles")
TTS = Variant("TTS", "tts")
PLAIN_SVM = Variant("SVM", "svm", (("lda_labels", False),), (("dependent", 0),))
TABLE_2014 = (KNN, SALLES, PLAIN_SVM, TTS)
CONTRASTS = tuple(
    Variant(name, "tts", terms=(("contrast", contrast),))
    for name, contrast in {"Cat": "cat", "Year": "year", "Cat ∪ Year": "union"}.items()
)
OTHER_LEARNERS = tuple(
    variant.but(f"{name}, {weights}", learner=learner)
    for name, learner in {"Rocchio": "rocchio", "Naive Bayes": "naive-bayes"}.items()
    for weights, variant in {"no weights": KNN, "Salles": SALLES, "TTS": TTS}.items()
)

ROLLING = (*REFERENCES, TBTL._replace(name="TbTL", planned=True), TTS._replace(planned=True))
