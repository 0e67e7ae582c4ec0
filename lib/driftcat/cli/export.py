import logging

import click

from driftcat.cli.shared.options import Invocation, Location, command, store_option
from driftcat.errors import InputError
from driftcat.writers.output import check_output

log = logging.getLogger(__name__)

EXPORTS = {
    "articles": "Each article with its label. A new store can be built from it.",
    "labels": "People's labels, each with the run and the file that gave it.",
    "predictions": "The category and confidence of each article that has no label.",
    "changes": "What is new, removed or in another category since --since RUN. Prints the next RUN.",
    "terms": "The terms that mark each category, for all time or for one year.",
    "subjects": "The unlabelled articles of each new subject, with its number and terms.",
    "rejects": "The records that could not be read, each with the reason.",
    "model": "One file for `driftcat.load_model` or `driftcat serve --model`.",
}


@command
@click.argument("table", type=click.Choice(list(EXPORTS)))
@store_option
@click.option(
    "--output",
    required=True,
    type=Location(),
    help="A .jsonl, .csv or .xlsx file, or a .parquet or .delta folder. A model is one file of any name.",
)
@click.option("--since", type=click.IntRange(0), metavar="RUN", help="For changes: the last run that you have seen.")
def export(call: Invocation, table: str, store: str, output: str, since: int | None) -> None:
    if (since is None) == (table == "changes"):
        raise InputError("--since RUN goes with `export changes`, and only with it. --since 0 gives every article.")
    if table != "model":
        check_output(output)
    snapshot = call.snapshot(store, for_queries=table != "model")
    from driftcat.commands import export as tables
    from driftcat.commands.export_model import export_model
    from driftcat.writers.frames import write_frame

    if table == "model":
        export_model(snapshot, call.overrides, output)
    elif since is None:
        write_frame(tables.table(snapshot, table), output)
    else:
        write_frame(tables.changes_since(snapshot, since), output)
        click.echo(snapshot.run.run)
    log.info("Wrote %s, as of run %d", output, snapshot.run.run)


# Click leaves a paragraph that starts with \b as it is.
export.help = "Write one of the store's tables, or its model, to a file.\n\n\b\n" + "\n".join(
    f"{name:<13}{meaning}" for name, meaning in EXPORTS.items()
)
