"""Named compositions of term selection, pseudo-labeller, weighting and learner. No Spark."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from driftcat.methods.contract import Method

MODULES = {
    "adaptive": "adaptive",
    **dict.fromkeys(["tbtl", "tradaboost", "biased-svm", "svm"], "papers.transfer"),
    **dict.fromkeys(["tts", "salles", "knn"], "papers.temporal"),
}


def method_named(name: str) -> "Method":
    return import_module(f"{__name__}.{MODULES[name]}").fit
