"""Named compositions of term selection, pseudo-labeller, weighting and learner. No Spark."""

from importlib import import_module
from typing import TYPE_CHECKING

from driftcat.settings.methods import METHODS

if TYPE_CHECKING:
    from driftcat.methods.contract import Method


def method_named(name: str) -> "Method":
    return import_module(f"{__name__}.{METHODS[name].module}").fit
