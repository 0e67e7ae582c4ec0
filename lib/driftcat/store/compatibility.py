"""Checks that a run can go on with the store's tokens and models."""

import hashlib
from typing import Any

from driftcat.errors import StoreError
from driftcat.settings import Settings
from driftcat.settings.loading import to_remember
from driftcat.store.runs import Run
from driftcat.store.snapshot import Snapshot
from driftcat.text.tokenizer import tokenizer_for
from driftcat.text.versions import tokenizer_identity

# A change in any other section is a reason to fit every period again.
SECTIONS_THAT_LEAVE_MODELS = {"read", "refit", "store", "publishing"}


def check_user_dictionary(settings: Settings) -> None:
    """On the driver, where a bad one gives a plain message and not a failed task."""
    if settings.text.user_dictionary:
        tokenizer_identity(settings.method_text)
        tokenizer_for(settings.method_text).tokenize("", "辞書")


def check_tokenizer(stored: Run, settings: Settings) -> None:
    then, now = stored.versions["tokenizer"], tokenizer_identity(settings.method_text)
    if differences := [name for name in now if now[name] != then.get(name)]:
        raise StoreError(
            f"The tokenizer has changed since this store was built ({', '.join(differences)}), and its new terms "
            "would look like drift. Run `driftcat reindex --full` to tokenise everything again."
        )


def check_incremental(stored: Run, settings: Settings) -> None:
    if (method := stored.settings["method"]) != settings.method:
        raise StoreError(
            f"This store was built with the method {method}. Add --full to rebuild it with {settings.method}."
        )
    if (was_multi_label := stored.settings["categories"].get("multi_label")) != settings.categories.multi_label:
        raise StoreError(
            f"This store was built with {'several categories' if was_multi_label else 'one category'} for an article. "
            "Add --full to change categories.multi_label."
        )
    if Settings.model_validate(stored.settings).method_encoder != settings.method_encoder:
        raise StoreError(
            "The [encoder] settings differ from those that this store was built with. "
            "Run `driftcat reindex --full` with them; a new encoder takes a while."
        )
    check_tokenizer(stored, settings)


def changes_models(stored: Run, settings: Settings) -> bool:
    then, now = to_remember(Settings.model_validate(stored.settings)), to_remember(settings)
    # One only decides which records are read, and the other what a model's answer implies.
    for name in ("allowed", "taxonomy"):
        del then["categories"][name], now["categories"][name]
    # The tokenizer is compared by content, so a dictionary may move.
    return any(then[name] != now[name] for name in now.keys() - SECTIONS_THAT_LEAVE_MODELS - {"text"})


def changes_publishing(before: Snapshot, after: Snapshot) -> bool:
    """Whether the same models would now publish something else. A taxonomy is compared by its content."""
    then, now = (
        (each.settings.publishing, each.run.versions.get("files", {}).get("categories.taxonomy"))
        for each in (before, after)
    )
    return then != now


def reading_digest(settings: Settings) -> str:
    """Changes with the settings that decide which records are rejected, but not when a release adds one."""
    of_categories = {"rename", "ignore", "allowed"} if settings.categories.allowed else set()
    if settings.categories.multi_label:
        of_categories.add("multi_label")
    deciding: dict[str, Any] = {"read": True} | ({"categories": of_categories} if of_categories else {})
    return hashlib.sha256(settings.model_dump_json(include=deciding, exclude_defaults=True).encode()).hexdigest()[:16]
