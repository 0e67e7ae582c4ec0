"""The main job: the first build, and every night after."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame

from driftcat.encoder.source import load_encoder
from driftcat.errors import InputError, named
from driftcat.ingest.applying import apply_records
from driftcat.ingest.intake import Intake, read_input
from driftcat.ingest.revisions import overruled_labels
from driftcat.ingest.tokenising import with_tokens
from driftcat.methods import check_takes_lists
from driftcat.monitoring.update import update_monitoring
from driftcat.readers.inputs import Inputs
from driftcat.runtime.executors import check_executors, package_versions
from driftcat.runtime.releases import to_arrow
from driftcat.runtime.session import versions
from driftcat.runtime.threads import meanwhile
from driftcat.scoring.edits import Edits
from driftcat.scoring.predictions import update_predictions
from driftcat.settings import Settings
from driftcat.settings.loading import Override, resolve, to_remember
from driftcat.settings.text import LATEST_RULES
from driftcat.store.categories import category_map
from driftcat.store.compatibility import changes_models, changes_publishing, check_incremental, check_user_dictionary
from driftcat.store.encoder import install_encoder
from driftcat.store.runs import Run
from driftcat.store.setting_files import keep_files, with_kept_files
from driftcat.store.store import Store
from driftcat.store.taxonomy import read_taxonomy, stored_taxonomy
from driftcat.store.writing.publishing import transaction
from driftcat.store.writing.repair import forget_damaged_tables
from driftcat.store.writing.transaction import Transaction
from driftcat.text.versions import tokenizer_identity
from driftcat.training.refit import check_categories, standing_warnings
from driftcat.training.term_counts import count_terms, summed
from driftcat.training.update import update_models

COUNTS = (
    "files_read",
    "files_unchanged",
    "files_set_aside",
    "read",
    "kept",
    "rejected",
    "null_words",
    "passed_over",
    "new_articles",
    "corrected_articles",
    "changed_labels",
    "conflicting_ids",
    "models_fitted",
    "changed_categories",
)
NIGHTLY_TABLES = ("files", "articles", "revisions", "predictions")


@dataclass(frozen=True)
class Reindexed:
    run: Run
    # One message for each file that was set aside. The run was published without them.
    problems: list[str]


def reindex(
    store: Store,
    inputs: Inputs,
    overrides: Sequence[Override] = (),
    full: bool = False,
    retake: bool = False,
    accept: bool = False,
) -> Reindexed:
    if retake and isinstance(inputs, Sequence) and not inputs:
        raise InputError("--retake needs the files to take in again. Name the good ones, and leave the bad one out.")
    if full:
        overrides = [(("text", "rules"), LATEST_RULES), *overrides]

    def check(previous: Run) -> None:
        settings = with_kept_files(_settings(overrides, previous), store, previous, prefer_originals=True)
        check_user_dictionary(settings)
        if settings.categories.multi_label:
            check_takes_lists(settings.method)
        read_taxonomy(settings)
        if previous.run and not full:
            check_incremental(previous, settings)
        if not previous.run and isinstance(inputs, Sequence) and not inputs:
            raise InputError(f"{store.location} holds no articles yet. Name the files to build it from.")

    command = "reindex" + " --full" * full + " --retake" * retake + " --accept" * accept
    with transaction(store, command, check, prepare=forget_damaged_tables if full else None) as working:
        previous = working.before.run
        settings = _settings(overrides, previous)
        working.run.settings = to_remember(settings)
        settings = with_kept_files(settings, store, previous, prefer_originals=True)
        working.run.versions = {
            **package_versions(),
            **versions(store.spark),
            "files": keep_files(settings, store),
            "tokenizer": tokenizer_identity(settings.method_text),
            "encoder": previous.versions.get("encoder"),
        }
        working.run.counts = dict.fromkeys(COUNTS, 0) | {"models_kept": len(previous.models)}
        check_executors(store.spark, store.folder)
        if full or not previous.run:
            install_encoder(working, load_encoder(settings.encoder) if settings.method_encoder else None)
        if full and previous.run:
            _tokenise_again(working)
        with working.step("reading"), meanwhile(store.spark, lambda: working.open_logs(*NIGHTLY_TABLES)):
            intake = read_input(working, inputs, retake)
        if not previous.run:
            # Said now, and not after the whole archive has been tokenised.
            if working.settings.categories.multi_label:
                check_takes_lists(settings.method)
            check_categories(
                sorted({name for name in category_map(intake.labels, settings.categories).values() if name})
            )
        with meanwhile(store.spark, lambda: intake.record_files(working)):
            edits = _apply(working, intake)
        has_new_rules = working.before.settings.refit != settings.refit or changes_publishing(working.before, working)
        refit_all = full or not previous.run or changes_models(previous, settings)
        if edits or refit_all or accept or has_new_rules:
            update_models(working, refit_all, accept)
            with working.step("scoring"):
                update_predictions(working, edits)
        else:
            working.run.warnings += standing_warnings(working.run)
        update_monitoring(working, edits)
        _check_taxonomy(working)
        # One that joined meanwhile and cannot see the store would have written to a disk of its own.
        check_executors(store.spark, store.folder)
        working.run.warnings += intake.problems
    return Reindexed(working.run, intake.problems)


def _apply(working: Transaction, intake: Intake) -> Edits | None:
    if intake.records is None or intake.stored_ids is None:
        return None
    edits = apply_records(working, intake.records, intake.stored_ids)
    if intake.has_bare_labels:
        _check_overruled(working, intake.records)
    return edits


def _settings(overrides: Sequence[Override], previous: Run) -> Settings:
    """Only a first build leaves it to the data whether an article can have several categories."""
    settings = resolve(overrides, previous.settings)
    if settings.categories.multi_label is None and previous.run:
        kept = (("categories", "multi_label"), previous.settings["categories"].get("multi_label"))
        return resolve([*overrides, kept], previous.settings)
    return settings


def _check_taxonomy(working: Transaction) -> None:
    """Categories that the tree lacks are named when they change, and not every night."""
    now, then = ((side.run.archive["categories"], side.settings.categories) for side in (working, working.before))
    if now != then or changes_publishing(working.before, working):
        working.run.warnings += stored_taxonomy(working).warnings(working.run.archive["categories"])


def _check_overruled(working: Transaction, records: DataFrame) -> None:
    if ids := sorted(to_arrow(overruled_labels(records, working))["id"].to_pylist()):
        working.warn(
            f"The labels for {named(ids)} were not taken: each was read before, or is older than the stored one. "
            "To go back to an earlier label, send it with a new updated_at."
        )


def _tokenise_again(working: Transaction) -> None:
    with working.step("tokenising"):
        untokenised = working.table("articles").drop("tokens", "length")
        working.overwrite("articles", with_tokens(untokenised, working.settings.method_text))
    with working.step("counting terms"):
        working.overwrite("counts", summed(count_terms(working.table("articles"), working.table("labels"))))
