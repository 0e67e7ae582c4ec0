import logging
import re

import click

from driftcat.cli.shared.options import Invocation, Location, command, store_option
from driftcat.writers.output import FILE_SUFFIXES, check_output

log = logging.getLogger(__name__)


def _years(_: click.Context, __: click.Parameter, spans: tuple[str, ...]) -> set[int]:
    years: set[int] = set()
    for span in spans:
        found = re.fullmatch(r"(\d{4})(?:-(\d{4}))?", span)
        if not found or not (own := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise click.BadParameter(f"{span!r} is not a year like 2024, or a range like 2020-2024.")
        years.update(own)
    return years


@command
@store_option
@click.option("--output", required=True, type=Location(), help="An .xlsx, .csv or .jsonl file.")
@click.option(
    "-n", "rows", type=click.IntRange(1), metavar="N", help="How many articles; by default 20 a category, up to 2,000."
)
@click.option(
    "--years", multiple=True, callback=_years, metavar="YEAR[-YEAR]", help="Only these years; may be repeated."
)
@click.option(
    "--category", "categories", multiple=True, metavar="NAME", help="Only articles predicted so; may be repeated."
)
@click.option("--random", is_flag=True, help="Draw every article at random and suggest nothing, for an audit.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="Suggest each article's K likeliest categories.")
def label_next(
    call: Invocation,
    store: str,
    output: str,
    rows: int | None,
    years: set[int],
    categories: tuple[str, ...],
    random: bool,
    top: int | None,
) -> None:
    """Write a sheet of the articles most worth a person's label."""
    check_output(output, FILE_SUFFIXES)
    snapshot = call.snapshot(store, for_queries=True)
    from driftcat.commands.label_next import SheetScope, write_label_sheet

    log.info("Picking articles")
    written = write_label_sheet(snapshot, rows, output, SheetScope(years, categories, random, top))
    commands = "`score` and then `reindex`" if random else "`reindex`"
    log.info(
        "%s", f"Wrote {written:,} articles to {output}. Fill in `category` from the top, and pass it to {commands}."
    )
