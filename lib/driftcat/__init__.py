"""Keeps a dated archive categorised while its language drifts."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from driftcat.api import Archive as Archive
    from driftcat.api import evaluate as evaluate
    from driftcat.commands.explain import Explanation as Explanation
    from driftcat.errors import DriftcatError as DriftcatError
    from driftcat.model.predictor import Model as Model
    from driftcat.model.predictor import Prediction as Prediction
    from driftcat.model.predictor import load_model as load_model
    from driftcat.runtime.session import start_spark as start_spark
    from driftcat.store.runs import Run as Run

# Each is imported on first use, so that `load_model`, `--help` and Spark's workers load only what they need.
_MODULES = {
    "Archive": "api",
    "DriftcatError": "errors",
    "Explanation": "commands.explain",
    "Model": "model.predictor",
    "Prediction": "model.predictor",
    "Run": "store.runs",
    "evaluate": "api",
    "load_model": "model.predictor",
    "start_spark": "runtime.session",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
