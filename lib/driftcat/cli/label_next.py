import logging

import click

from driftcat.cli.options import Invocation, Location, command, store_option
from driftcat.writers.output import FILE_SUFFIXES, check_output

log = logging.getLogger(__name__)


@command
@store_option
@click.option("--output", required=True, type=Location(), help="An .xlsx, .csv or .jsonl file.")
@click.option("-n", "rows", type=click.IntRange(1), metavar="N", help="How many articles; by default 20 a category.")
def label_next(call: Invocation, store: str, output: str, rows: int | None) -> None:
    """Write a sheet of the articles most worth a person's label."""
    check_output(output, FILE_SUFFIXES)
    snapshot = call.snapshot(store, for_queries=True)
    from driftcat.commands.label_next import write_label_sheet

    log.info("Picking articles")
    written = write_label_sheet(snapshot, rows, output)
    log.info(
        "%s", f"Wrote {written:,} articles to {output}. Fill in `category` from the top, and pass it to `reindex`."
    )
