"""The commands that change a store."""

import logging
from typing import TYPE_CHECKING

import click

from driftcat.cli.options import Invocation, Location, check_inputs, command, store_option
from driftcat.errors import InputError
from driftcat.settings.methods import METHODS

if TYPE_CHECKING:
    from driftcat.store.runs import Run

log = logging.getLogger(__name__)

MOST_PROBLEMS_SHOWN = 20
RECORDS_READ = "{read:,} records read = {kept:,} kept + {rejected:,} rejected."


@command
@click.argument("inputs", nargs=-1, type=Location())
@store_option
@click.option("--method", type=click.Choice(list(METHODS)), help="By default the store's own, or else adaptive.")
@click.option("--full", is_flag=True, help="Rebuild tokens, counts, models and predictions from the stored articles.")
@click.option("--retake", is_flag=True, help="Take in the records of INPUTS that a rollback undid.")
@click.option("--accept", is_flag=True, help="Train on the labels that were held back.")
def reindex(
    call: Invocation, inputs: tuple[str, ...], store: str, method: str | None, full: bool, retake: bool, accept: bool
) -> None:
    """Take in INPUTS, and categorise every unlabelled article."""
    check_inputs(inputs)
    from driftcat.commands import reindex as job

    overrides = call.overrides + ([(("method",), method)] if method else [])
    result = job.reindex(call.store(store), inputs, overrides, full, retake, accept)
    counts, archive = result.run.counts, result.run.archive
    _close(
        result.run,
        f"{records_read(counts)} "
        f"{counts['new_articles']:,} new articles, {counts['corrected_articles']:,} corrected, "
        f"{counts['changed_labels']:,} labels given or changed. "
        f"{counts['models_fitted']} models fitted, {counts['models_kept']} kept; "
        f"{counts['changed_categories']:,} published categories changed. "
        f"The store has {archive['articles']:,} articles, {archive['labels']:,} of them labelled by people.",
        unless=result.problems,
    )
    if counts["rejected"]:
        log.info("`driftcat export rejects` lists the rejected records.")
    fail_on(result.problems)


@command
@click.argument("ids_file", type=Location())
@store_option
def remove(call: Invocation, ids_file: str, store: str) -> None:
    """Take the articles listed in IDS_FILE out, and keep them out."""
    check_inputs([ids_file])
    from driftcat.commands import remove as removal

    run = removal.remove(call.store(store), ids_file)
    _close(run, f"{run.counts['removed']:,} articles removed.")


@command
@click.option("--to", required=True, type=int, metavar="RUN", help="The last run to keep; `status` lists runs.")
@store_option
@click.option("--restore-removed", is_flag=True, help="Also bring back the articles that were removed since.")
def rollback(call: Invocation, to: int, store: str, restore_removed: bool) -> None:
    """Undo the runs after RUN."""
    from driftcat.commands import rollback as job

    run = job.rollback(call.store(store), to, restore_removed)
    changed = run.counts.get("changed_categories")
    effect = "" if changed is None else f"; {changed:,} published categories changed"
    _close(run, f"The store is as run {to} left it{effect}.")


@command
@store_option
def maintain(call: Invocation, store: str) -> None:
    """Compact the tables, and delete files that are past retention."""
    from driftcat.commands import maintain as maintenance

    _close(maintenance.maintain(call.store(store), call.overrides), "Compacted and vacuumed.")


def records_read(counts: dict[str, int]) -> str:
    passed_over = f" + {counts['passed_over']:,} passed over" if counts["passed_over"] else ""
    return "{read:,} records read = {kept:,} kept + {rejected:,} rejected".format(**counts) + passed_over + "."


def fail_on(problems: list[str]) -> None:
    if problems:
        more = len(problems) - MOST_PROBLEMS_SHOWN
        raise InputError("\n".join(problems[:MOST_PROBLEMS_SHOWN] + [f"And {more:,} more files."] * (more > 0)))


def _close(run: "Run", summary: str, unless: list[str] | None = None) -> None:
    for warning in run.warnings:
        if warning not in (unless or []):
            log.warning("%s", warning)
    log.info("Run %d: %s", run.run, summary)
