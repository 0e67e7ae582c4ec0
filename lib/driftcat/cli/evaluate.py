import logging

import click

from driftcat.cli.shared.options import Invocation, Location, check_inputs, command
from driftcat.errors import InputError

log = logging.getLogger(__name__)


@command
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=Location())
@click.option("--output", required=True, type=Location(), metavar="DIR", help="A folder, on any file system.")
def evaluate(invocation: Invocation, inputs: tuple[str, ...], output: str) -> None:
    """Compare the methods on a labelled corpus.

    Writes the tables as CSV and as one HTML page, and prints the page's path. Run it again to resume.
    """
    check_inputs(inputs)
    with invocation.launching_jvm(is_brief=False):
        from driftcat.commands.evaluate import evaluate

    evaluation = evaluate(invocation.spark, inputs, output, invocation.settings)
    for warning in evaluation.warnings:
        log.warning("%s", warning)
    click.echo("\n".join(evaluation.facts), err=True)
    click.echo(evaluation.page)
    if evaluation.problems:
        raise InputError("\n".join(evaluation.problems))
