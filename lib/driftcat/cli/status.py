"""A store's counts, models and last runs, for a person or for monitoring."""

import json
from collections.abc import Iterator
from typing import Any

import click

from driftcat.cli.options import Invocation, command, store_option

CALIBRATION_NOTES = {
    "other years": "no labels of its own to calibrate on: confidence is an estimate from other years",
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
        from driftcat.cli.examples import example_lines

        click.echo("\n".join(example_lines(call.snapshot(store))))


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    yield (
        f"{facts['articles']:,} articles in {len(facts['categories'])} categories: "
        f"{facts['labels']:,} labelled by people, {facts['predictions']:,} left to the models."
    )
    yield f"\n{'Model':<22}{'Articles':>11}{'Labels':>10}{'Held-out F':>12}{'On labels':>11}{'Fitted in run':>15}"
    for model in facts["models"]:
        years = [sizes for sizes in facts["years"].values() if sizes["model"] == model["model"]]
        articles, labels = (sum(sizes[name] for sizes in years) for name in ("articles", "labels"))
        f_score = "-" if model["held_out_macro_f1"] is None else f"{model['held_out_macro_f1']:.3f}"
        held_out = f"{f_score:>12}{model['held_out_labels']:>11,}"
        yield f"{model['model']:<22}{articles:>11,}{labels:>10,}{held_out}{model['fitted_run']:>15}"
        if note := CALIBRATION_NOTES.get(model["choices"].get("calibrated_on")):
            yield f"  It has {note}."
    yield "\nLast runs"
    for run in facts["runs"]:
        counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in run["counts"].items() if count)
        yield f"{run['run']:>4}  {run['finished']}  {run['command']}, {run['outcome']}{': ' * bool(counts)}{counts}"
        yield from (f"      Warning: {warning}" for warning in run["warnings"])
    yield f"\nSettings (those not shown have their defaults)\n  method = {facts['method']}"
    yield from (f"  {key} = {json.dumps(value, ensure_ascii=False)}" for key, value in _unusual(facts["settings"]))


def _unusual(settings: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    from driftcat.settings import Settings
    from driftcat.settings.loading import flattened, to_remember

    defaults = flattened(to_remember(Settings()))
    return (
        (key, value) for key, value in flattened(settings).items() if key != "method" and value != defaults.get(key)
    )
