"""A store's counts, models and last runs. A local store needs no JVM for this."""

from dataclasses import asdict
from typing import Any

from driftcat.model.period import years_by_period
from driftcat.model.prediction import model_name
from driftcat.model.taxonomy import Taxonomy
from driftcat.monitoring.branches import branch_level, branches
from driftcat.monitoring.months import recent_months
from driftcat.monitoring.new_subjects import NewSubject
from driftcat.monitoring.state import State, estimated_accuracy, stored_new_subjects
from driftcat.quality.held_out import HeldOut, read_held_out
from driftcat.store.damage import DamageError
from driftcat.store.history import readable_runs
from driftcat.store.snapshot import Snapshot
from driftcat.store.store import Store
from driftcat.store.taxonomy import stored_taxonomy

RUNS_SHOWN = 10
RUN_FIELDS = ("run", "command", "outcome", "started", "finished", "counts", "seconds", "warnings")


def status(store: Store) -> dict[str, Any]:
    runs, damage = readable_runs(store, RUNS_SHOWN)
    damaged = [str(damage)] if damage else []
    last, method = runs[-1], runs[-1].settings["method"]
    archive = last.archive
    owned = years_by_period([model.period for model in last.models], list(map(int, archive["years"])))
    model_of = {str(year): model_name(method, period) for period, years in owned.items() for year in years}
    try:
        held_out = read_held_out(store, last)
    except DamageError as error:
        held_out = {model.period: HeldOut([], model.categories) for model in last.models}
        damaged.append(str(error))
    try:
        subjects = stored_new_subjects(Snapshot(store, last))
    except DamageError as error:
        subjects = []
        damaged.append(str(error))
    taxonomy = stored_taxonomy(Snapshot(store, last))
    summaries = [{name: getattr(run, name) for name in RUN_FIELDS} for run in runs]
    return {
        "format": last.format,
        "damage": damaged,
        "method": method,
        "articles": archive["articles"],
        "labels": archive["labels"],
        "predictions": archive["articles"] - archive["labels"],
        "categories": archive["categories"],
        "multi_label": bool(last.settings["categories"].get("multi_label")),
        "years": {year: sizes | {"model": model_of.get(year)} for year, sizes in archive["years"].items()},
        "models": [
            {"model": model_name(method, model.period)}
            | asdict(model)
            | _quality(held_out[model.period])
            | {
                "estimated_accuracy": estimated_accuracy(model, owned[model.period], archive, subjects),
                "rolled_up": _rolled_up(held_out[model.period], taxonomy, archive["categories"]),
            }
            for model in last.models
        ],
        "new_subjects": [_subject(subject, taxonomy) for subject in subjects],
        "months": [asdict(month) for month in recent_months(State.from_json(last.monitoring).tally)],
        "branches": {name: taxonomy.name(name) for name in branches(taxonomy, archive["categories"]) if taxonomy},
        "held_back": last.held_back,
        "last_run": summaries[-1],
        "runs": summaries,
        "versions": last.versions,
        "settings": last.settings,
    }


def _quality(held_out: HeldOut) -> dict[str, Any]:
    return {f"held_out_{name}": value for name, value in held_out.confusion.summary().items()}


def _rolled_up(held_out: HeldOut, taxonomy: Taxonomy, categories: list[str]) -> dict[str, Any] | None:
    return _quality(held_out.rolled_up(taxonomy, branch_level(taxonomy, categories))) if taxonomy else None


def _subject(subject: NewSubject, taxonomy: Taxonomy) -> dict[str, Any]:
    shown = {name: value for name, value in asdict(subject).items() if name != "confidence"}
    return shown | {"description": subject.describe(taxonomy.name)}
