"""Answering over HTTP with a store's newest models, or with an exported file."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from driftcat.errors import InputError, SetupError, StoreError
from driftcat.runtime.locations import local_path
from driftcat.runtime.polling import polling
from driftcat.serve.access import check_exposure
from driftcat.serve.reloading import POLL_SECONDS, ServedModel
from driftcat.serve.sources import FileSource, ModelSource, StoreSource
from driftcat.settings.loading import Override
from driftcat.store.store import Store

EXTRA_PACKAGES = ("starlette", "uvicorn", "uvloop")


def serve(
    store: str | None, model: Path | None, overrides: Sequence[Override], host: str, port: int, token: str | None
) -> None:
    """Returns when the process is told to stop."""
    check_exposure(host, token)
    if missing := [name for name in EXTRA_PACKAGES if not find_spec(name)]:
        raise SetupError(f'The service needs {", ".join(missing)}. Install it with `pip install ".[serve]"`.')
    from driftcat.serve.app import create_app
    from driftcat.serve.server import listen

    served = ServedModel(_source(store, model, overrides))
    with polling(served.refresh, POLL_SECONDS):
        listen(create_app(served, token), host, port)


def _source(store: str | None, model: Path | None, overrides: Sequence[Override]) -> ModelSource:
    if model and not store:
        return FileSource(model, overrides)
    if model or not store:
        raise InputError("Give either --store DIR or --model FILE.")

    def needs_spark() -> NoReturn:
        raise StoreError(
            f"The service starts no JVM, so it cannot read {store}. Write a store on this machine as file:/PATH. "
            "For one elsewhere, run `export model` after each night, and serve that file with --model."
        )

    return StoreSource(Store(store, needs_spark), local_path(store) or needs_spark(), overrides)
