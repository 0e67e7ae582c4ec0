import logging

import click

from driftcat.cli.shared.options import Invocation, Location, command, store_option
from driftcat.writers.output import check_output

log = logging.getLogger(__name__)


@command
@store_option
@click.option("--output", required=True, type=Location(), help="An .html file.")
def report(call: Invocation, store: str, output: str) -> None:
    """Write a page on what drifted, and how sure the models are."""
    check_output(output, (".html", ".htm"))
    snapshot = call.snapshot(store, for_queries=True)
    from driftcat.commands.report import write_report

    log.info("Reading run %d", snapshot.run.run)
    write_report(snapshot, output)
    log.info("Wrote %s", output)
