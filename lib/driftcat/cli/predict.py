import logging

import click

from driftcat.cli.options import Invocation, Location, check_inputs, command, store_option, table_output_option
from driftcat.cli.writing import RECORDS_READ, fail_on

log = logging.getLogger(__name__)


@command
@click.argument("inputs", nargs=-1, required=True, type=Location())
@store_option
@table_output_option
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="K",
    help="List each article's K likeliest categories, best first, in `categories` and `confidences`.",
)
def predict(call: Invocation, inputs: tuple[str, ...], store: str, output: str, top: int | None) -> None:
    """Categorise INPUTS without changing the store."""
    check_inputs(inputs)
    snapshot = call.snapshot(store)
    from driftcat.commands.predict import predict_files
    from driftcat.ingest.screening import record_counts, set_aside_messages

    sources = predict_files(inputs, snapshot, call.overrides, output, top)
    log.info("%s Wrote %s", RECORDS_READ.format(**record_counts(sources)), output)
    fail_on(set_aside_messages(sources))
