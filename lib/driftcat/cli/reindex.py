import logging

import click

from driftcat.cli.shared.messages import fail_on, log_run, records_read
from driftcat.cli.shared.options import Invocation, Location, check_inputs, command, is_built, store_option
from driftcat.settings.methods import METHODS

log = logging.getLogger(__name__)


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
    """Take in INPUTS, and categorise every unlabelled article.

    INPUTS are files, folders, globs or Delta tables. The first call builds the store, and later ones read only what
    is new. With no INPUTS it applies changed settings.
    """
    check_inputs(inputs)
    with call.launching_jvm(is_brief=not full and is_built(store)):
        from driftcat.commands import reindex as job

    overrides = call.overrides + ([(("method",), method)] if method else [])
    result = job.reindex(call.store(store), inputs, overrides, full, retake, accept)
    counts, archive = result.run.counts, result.run.archive
    log_run(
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
