"""Bringing the models up to date with the stored articles and labels."""

from driftcat.store.writing.transaction import Transaction
from driftcat.training.refit import refit
from driftcat.training.spark_store import SparkStore


def update_models(working: Transaction, refit_all: bool = False, accept: bool = False) -> None:
    store = SparkStore(working)
    refit(store, refit_all, accept)
    store.encode_if_not_done()
    fitted = sum(model.fitted_run == working.run.run for model in working.run.models)
    working.run.counts |= {"models_fitted": fitted, "models_kept": len(working.run.models) - fitted}
