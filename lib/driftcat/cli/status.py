"""A store's counts, models and last runs, for a person or for monitoring."""

import json
from collections.abc import Iterator
from typing import Any

import click

from driftcat.cli.shared.options import Invocation, command, store_option
from driftcat.cli.shared.tables import table
from driftcat.quality.intervals import from_fields

MODEL_COLUMNS = ["Model", "Articles", "Labels", "Held-out F (95%)", "On labels", "Categories", "Fitted in run"]
CALIBRATION_NOTES = {
    "other years": "too few labels of its own to calibrate on: confidence is an estimate from other years",
    "nothing": "no labels to calibrate on: confidence is not a probability",
}


@command
@store_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for monitoring.")
@click.option("--examples", is_flag=True, help="End with a few predictions, and a few terms of each kind.")
def status(call: Invocation, store: str, as_json: bool, examples: bool) -> None:
    """Show the store's counts, its models and its last runs."""
    from driftcat.commands import status as job

    facts = job.status(call.store(store))
    click.echo(json.dumps(facts, ensure_ascii=False, indent=2) if as_json else "\n".join(_lines(facts)))
    if examples and not as_json:
        from driftcat.cli.shared.examples import example_lines

        click.echo("\n".join(example_lines(call.snapshot(store))))


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    yield from facts["damage"]
    yield (
        f"{facts['articles']:,} articles in {len(facts['categories'])} categories: "
        f"{facts['labels']:,} labelled by people, {facts['predictions']:,} left to the models."
    )
    yield ""
    yield table(MODEL_COLUMNS, (_model_row(model, facts["years"]) for model in facts["models"]))
    for model in facts["models"]:
        if teaching := model["choices"].get("teaching_only_labels"):
            yield f"{model['model']} has {teaching:,} labels that are not representative, so they only teach."
        if note := CALIBRATION_NOTES.get(model["choices"].get("calibrated_on")):
            yield f"{model['model']} has {note}."
    if facts["held_back"]:
        yield "\nLabels that are held back, and train no model until `reindex --accept`"
        yield from (f"  Run {batch['run']}, {batch['source']}: {batch['reason']}" for batch in facts["held_back"])
    yield "\nLast runs"
    for run in facts["runs"]:
        counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in run["counts"].items() if count)
        yield f"{run['run']:>4}  {run['finished']}  {run['command']}, {run['outcome']}{': ' * bool(counts)}{counts}"
        yield from (f"      Warning: {warning}" for warning in run["warnings"])
    yield f"\nSettings (those not shown have their defaults)\n  method = {facts['method']}"
    yield from (f"  {key} = {json.dumps(value, ensure_ascii=False)}" for key, value in _unusual(facts["settings"]))


def _model_row(model: dict[str, Any], years: dict[str, dict[str, Any]]) -> list[object]:
    own = [sizes for sizes in years.values() if sizes["model"] == model["model"]]
    f = from_fields(model, "held_out_macro_f1")
    return [
        model["model"],
        sum(sizes["articles"] for sizes in own),
        sum(sizes["labels"] for sizes in own),
        f or "not measured",
        model["held_out_labels"],
        f and f"{model['held_out_categories_covered']:,} of {model['held_out_categories_known']:,}",
        str(model["fitted_run"]),
    ]


def _unusual(settings: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    from driftcat.settings import Settings
    from driftcat.settings.loading import flattened, to_remember

    defaults = flattened(to_remember(Settings()))
    return (
        (key, value) for key, value in flattened(settings).items() if key != "method" and value != defaults.get(key)
    )
