"""A store's counts, models and last runs, for a person or for monitoring."""

import json
from collections.abc import Iterator
from typing import Any

import click

from driftcat.cli.shared.options import Invocation, command, store_option
from driftcat.cli.shared.tables import table
from driftcat.monitoring.months import LATEST_MONTHS, Jump
from driftcat.quality.intervals import from_fields

JUMPS_SHOWN = 5
SHOWN_ABOVE = ("method", "categories.multi_label")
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
    # Imported late: it loads SciPy, which every other command would wait for.
    from driftcat.monitoring.new_subjects import ADVICE, is_subject_warning

    yield from facts["damage"]
    yield (
        f"{facts['articles']:,} articles in {len(facts['categories']):,} categories"
        f"{', with several for each' * facts['multi_label']}: "
        f"{facts['labels']:,} labelled by people, {facts['predictions']:,} left to the models."
    )
    yield ""
    rows = [_model_row(model, facts) for model in facts["models"]]
    yield table(list(rows[0]), (list(row.values()) for row in rows))
    for model in facts["models"]:
        if (accuracy := model["estimated_accuracy"]) and (not model["held_out_labels"] or facts["new_subjects"]):
            yield "{} expects to be right {estimate:.0%} of the time ({low:.0%} to {high:.0%}).".format(
                model["model"], **accuracy
            )
        if teaching := model["choices"].get("teaching_only_labels"):
            yield f"{model['model']} has {teaching:,} labels that are not representative, so they only teach."
        if note := CALIBRATION_NOTES.get(model["choices"].get("calibrated_on")):
            yield f"{model['model']} has {note}."
    if facts["new_subjects"]:
        yield f"\nNew subjects. {ADVICE}"
        yield from (f"  {subject['description']}" for subject in facts["new_subjects"])
    if jumps := [
        (month["month"], Jump(**jump))
        for month in facts["months"][-LATEST_MONTHS:]
        for jump in month["jumps"][:JUMPS_SHOWN]
    ]:
        yield "\nJumps in the latest months"
        yield from (f"  {month}: {jump.describe(facts['branches'].get(jump.category))}." for month, jump in jumps)
    if facts["held_back"]:
        yield "\nLabels that are held back, and train no model until `reindex --accept`"
        yield from (f"  Run {batch['run']}, {batch['source']}: {batch['reason']}" for batch in facts["held_back"])
    yield "\nLast runs"
    for run in facts["runs"]:
        counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in run["counts"].items() if count)
        yield f"{run['run']:>4}  {run['finished']}  {run['command']}, {run['outcome']}{': ' * bool(counts)}{counts}"
        yield from (f"      Warning: {warning}" for warning in run["warnings"] if not is_subject_warning(warning))
    yield f"\nSettings (those not shown have their defaults)\n  method = {facts['method']}"
    yield from (f"  {key} = {json.dumps(value, ensure_ascii=False)}" for key, value in _unusual(facts["settings"]))


def _model_row(model: dict[str, Any], facts: dict[str, Any]) -> dict[str, object]:
    own = [sizes for sizes in facts["years"].values() if sizes["model"] == model["model"]]
    f = from_fields(model, "held_out_macro_f1")
    row: dict[str, object] = {
        "Model": model["model"],
        "Articles": sum(sizes["articles"] for sizes in own),
        "Labels": sum(sizes["labels"] for sizes in own),
        "Held-out F (95%)": f or "not measured",
    }
    if facts["multi_label"]:
        row["Micro-F (95%)"] = from_fields(model, "held_out_micro_f1")
    if model["rolled_up"]:
        row["F by branch (95%)"] = from_fields(model["rolled_up"], "held_out_macro_f1")
    return row | {
        "On labels": model["held_out_labels"],
        "Categories": f and f"{model['held_out_categories_covered']:,} of {model['held_out_categories_known']:,}",
        "Fitted in run": str(model["fitted_run"]),
    }


def _unusual(settings: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    from driftcat.settings import Settings
    from driftcat.settings.loading import flattened, to_remember

    defaults = flattened(to_remember(Settings()))
    return (
        (key, value)
        for key, value in flattened(settings).items()
        if key not in SHOWN_ABOVE and value != defaults.get(key)
    )
