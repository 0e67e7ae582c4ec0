"""The models against a labelled file, for a person or for monitoring."""

import json
import logging
from collections.abc import Iterator
from typing import Any

import click

from driftcat.cli.shared.options import Invocation, Location, check_inputs, command, store_option
from driftcat.cli.shared.tables import table
from driftcat.quality.intervals import from_fields

log = logging.getLogger(__name__)

MISTAKES_SHOWN = 5


@command
@click.argument("inputs", nargs=-1, required=True, type=Location())
@store_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for monitoring.")
def score(call: Invocation, inputs: tuple[str, ...], store: str, as_json: bool) -> None:
    """Measure the store's models against the labels in INPUTS."""
    check_inputs(inputs)
    snapshot = call.snapshot(store)
    from driftcat.commands import score as job

    found = job.score(inputs, snapshot, call.overrides)
    click.echo(json.dumps(found, ensure_ascii=False, indent=2) if as_json else "\n\n".join(_paragraphs(found)))
    for warning in found["warnings"]:
        log.warning("%s", warning)


def _paragraphs(found: dict[str, Any]) -> Iterator[str]:
    def rows(name: str, *figures: str) -> Iterator[tuple[dict[str, Any], list[object]]]:
        return ((row, [from_fields(row, figure) for figure in figures]) for row in found[name])

    yield (
        f"The models of run {found['run']} on {found['labels']:,} labelled articles"
        f"{' that they were trained on' if found['trained_on'] else ''}, which cover "
        f"{found['categories_covered']:,} of {found['categories_known']:,} categories. 95% intervals are in brackets.\n"
        f"Accuracy           {from_fields(found, 'accuracy')}\n"
        f"Macro-F            {from_fields(found, 'macro_f1')}\n"
        f"Calibration error  {from_fields(found, 'calibration_error') or '-'}\n"
        f"Unanswered         {found['unanswered']:,}"
    )
    yield table(
        ["Category", "Labels", "Predictions", "Precision", "Recall", "F"],
        (
            [row["category"], row["labels"], row["predictions"], *figures]
            for row, figures in rows("categories", "precision", "recall", "f1")
            if row["labels"] or row["predictions"]
        ),
    )
    if mistakes := found["confusions"][:MISTAKES_SHOWN]:
        yield table(
            ["Commonest confusions: label -> guess", "Articles"],
            ([f"{row['label']} -> {row['guess'] or 'no answer'}", row["articles"]] for row in mistakes),
        )
    yield table(
        ["Confidence at least", "Articles", "Coverage", "Precision"],
        (
            [str(row["threshold"]), row["articles"], *figures]
            for row, figures in rows("thresholds", "coverage", "precision")
        ),
    )
    yield table(
        ["Confidence", "Articles", "Mean confidence", "Precision"],
        (
            [f"{row['from']}-{row['to']}", row["articles"], f"{row['mean_confidence']:.2f}", *figures]
            for row, figures in rows("calibration", "precision")
        ),
    )
