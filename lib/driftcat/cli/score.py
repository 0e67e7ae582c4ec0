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
CATEGORIES_SHOWN = 50


@command
@click.argument("inputs", nargs=-1, required=True, type=Location())
@store_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for monitoring.")
@click.option(
    "--level",
    type=click.IntRange(1),
    metavar="N",
    help="Roll the categories up to this level of the taxonomy; 1 is its top.",
)
def score(call: Invocation, inputs: tuple[str, ...], store: str, as_json: bool, level: int | None) -> None:
    """Measure the store's models against the labels in INPUTS."""
    check_inputs(inputs)
    snapshot = call.snapshot(store)
    from driftcat.commands import score as job

    found = job.score(inputs, snapshot, call.overrides)
    click.echo(json.dumps(found, ensure_ascii=False, indent=2) if as_json else "\n\n".join(_paragraphs(found, level)))
    if level and level > len(found["levels"]):
        log.warning("No category lies below level %d of categories.taxonomy, so nothing is rolled up.", level)
    for warning in found["warnings"]:
        log.warning("%s", warning)


def _paragraphs(found: dict[str, Any], level: int | None) -> Iterator[str]:
    if rolled_up := next((row for row in found["levels"] if row["level"] == level), None):
        yield _summary(found | rolled_up)
        yield from _by_category(found | rolled_up)
        return
    yield _summary(found)
    if found["levels"]:
        views = {f"Rolled up to level {row['level']}": row for row in found["levels"]}
        yield table(
            ["In the taxonomy", "Categories", "Accuracy", "Micro-F", "Macro-F"],
            (
                [title, row["categories_covered"], *_figures(row, "accuracy", "micro_f1", "macro_f1")]
                for title, row in (views | {"With all ancestors": found["with_ancestors"]}).items()
            ),
        )
    yield from _by_category(found)
    columns = {"Coverage": "coverage", "Precision": "precision"}
    columns |= {"Recall": "recall", "Micro-F": "micro_f1"} if found["multi_label"] else {}
    yield table(
        ["Confidence at least", "Articles", *columns],
        ([str(row["threshold"]), row["articles"], *_figures(row, *columns.values())] for row in found["thresholds"]),
    )
    yield table(
        ["Confidence", "Predictions", "Mean confidence", "Precision"],
        (
            [
                f"{row['from']}-{row['to']}",
                row["predictions"],
                f"{row['mean_confidence']:.2f}",
                *_figures(row, "precision"),
            ]
            for row in found["calibration"]
        ),
    )


def _summary(found: dict[str, Any]) -> str:
    figures = {"Accuracy": "accuracy"}
    if found["multi_label"]:
        figures = {"Likeliest is right": "accuracy", "Precision": "micro_precision", "Recall": "micro_recall"}
        figures["Micro-F"] = "micro_f1"
    figures |= {"Macro-F": "macro_f1"} | ({} if "level" in found else {"Calibration error": "calibration_error"})
    heading = (
        f"The models of run {found['run']} on {found['labels']:,} labelled articles"
        f"{' that they were trained on' if found['trained_on'] else ''}, which cover "
        f"{found['categories_covered']:,} of {found['categories_known']:,} categories"
        + (f" at level {found['level']}" if "level" in found else "")
        + ". 95% intervals are in brackets."
    )
    lines = (f"{title:<19}{from_fields(found, name) or '-'}" for title, name in figures.items())
    return "\n".join([heading, *lines, f"Unanswered         {found['unanswered']:,}"])


def _by_category(found: dict[str, Any]) -> Iterator[str]:
    rows = [row for row in found["categories"] if row["labels"] or row["predictions"]]
    note = ""
    if len(rows) > CATEGORIES_SHOWN:
        note = f"\nThese have the most labels. --json also gives the other {len(rows) - CATEGORIES_SHOWN:,}."
        rows = sorted(rows, key=lambda row: -row["labels"])[:CATEGORIES_SHOWN]
    cells = (
        [row["name"], row["labels"], row["predictions"], *_figures(row, "precision", "recall", "f1")] for row in rows
    )
    yield table(["Category", "Labels", "Predictions", "Precision", "Recall", "F"], cells) + note
    names = {row["category"]: row["name"] for row in found["categories"]}
    if mistakes := found["confusions"][:MISTAKES_SHOWN]:
        yield table(
            ["Commonest confusions: label -> guess", "Articles"],
            ([f"{names[row['label']]} -> {names.get(row['guess'], 'no answer')}", row["articles"]] for row in mistakes),
        )


def _figures(row: dict[str, Any], *names: str) -> list[object]:
    return [from_fields(row, name) for name in names]
