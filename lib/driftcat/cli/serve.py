import os
from pathlib import Path

import click

from driftcat.cli.shared.options import Invocation, Location, command


@command
@click.option("--store", type=Location(), help="A store on this machine, whose newest run is served.")
@click.option(
    "--model", type=click.Path(path_type=Path), metavar="FILE", help="A file from `export model`, in place of --store."
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Any but loopback needs a token in the environment variable DRIFTCAT_TOKEN.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="The port, or 0 for any free one."
)
def serve(call: Invocation, store: str | None, model: Path | None, host: str, port: int) -> None:
    """Categorise articles over HTTP, taking up each new run or model file."""
    from driftcat.commands import serve as service
    from driftcat.serve.access import TOKEN_VARIABLE

    service.serve(store, model, call.overrides, host, port, os.environ.get(TOKEN_VARIABLE))
