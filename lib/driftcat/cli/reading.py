"""The commands that write a file and leave the store as it is."""

import logging

import click

from driftcat.cli.options import Invocation, Location, command, store_option, table_output_option
from driftcat.errors import InputError
from driftcat.writers.output import check_output

log = logging.getLogger(__name__)

TABLES = ("articles", "labels", "predictions", "changes", "terms", "rejects")


@command
@click.argument("table", type=click.Choice([*TABLES, "model"]))
@store_option
@click.option(
    "--output",
    required=True,
    type=Location(),
    help="A .jsonl, .csv or .xlsx file, or a .parquet or .delta folder. A model is one file of any name.",
)
@click.option("--since", type=click.IntRange(0), metavar="RUN", help="For changes: the last run that you have seen.")
def export(call: Invocation, table: str, store: str, output: str, since: int | None) -> None:
    """Write one of the store's tables, or its model, to a file."""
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
        write_frame(getattr(tables, table)(snapshot), output)
    else:
        write_frame(tables.changes_since(snapshot, since), output)
    log.info("Wrote %s, as of run %d", output, snapshot.run.run)


@command
@table_output_option
@click.option("--all-labelled", is_flag=True, help="Label the last years too, as `evaluate` needs.")
def sample(call: Invocation, output: str, all_labelled: bool) -> None:
    """Write a small made-up archive to try driftcat on."""
    import pyarrow as pa

    from driftcat.sample import sample_articles
    from driftcat.writers.local import write_table

    articles = sample_articles(call.settings.seed, all_labelled=all_labelled)
    write_table(pa.Table.from_pylist(articles), output)
    log.info("%s", f"Wrote {len(articles):,} made-up articles to {output}")
