"""Named compositions of term selection, pseudo-labeller, weighting and learner. No Spark."""

from importlib import import_module
from typing import TYPE_CHECKING

from driftcat.errors import InputError
from driftcat.settings.methods import METHODS

if TYPE_CHECKING:
    from driftcat.methods.contract import Method


def method_named(name: str) -> "Method":
    return import_module(f"{__name__}.{METHODS[name].module}").fit


def check_takes_lists(name: str) -> None:
    if not METHODS[name].takes_lists:
        able = ", ".join(other for other, method in METHODS.items() if method.takes_lists)
        raise InputError(
            f"The method {name} gives an article one category, and these articles can have several. Use one of: {able}."
        )
