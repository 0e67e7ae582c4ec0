import logging

import click

from driftcat.cli.shared.messages import fail_on, records_read
from driftcat.cli.shared.options import Invocation, Location, check_inputs, command, store_option, table_output_option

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
    from driftcat.ingest.sources import record_counts, set_aside_messages, warning_messages

    sources = predict_files(inputs, snapshot, call.overrides, output, top)
    for warning in warning_messages(sources):
        log.warning("%s", warning)
    log.info("%s Wrote %s", records_read(record_counts(sources)), output)
    fail_on(set_aside_messages(sources))
