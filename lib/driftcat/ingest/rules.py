"""Which of an article's records decide its text and its label. docs/corrections.md states these rules for users."""

from collections.abc import Sequence
from typing import NamedTuple

from driftcat.readers.categories import category_key
from driftcat.readers.records import CLEAR_LABEL

# Times are text of a fixed width, and these sort around them all.
BEFORE_ANY_TIME, AFTER_ANY_TIME = "", "~"


class Revision(NamedTuple):
    """What one record says of an article. One with no text is a correction: a person's label, sent by itself."""

    has_text: bool
    has_label: bool
    # None beside `has_label` in some rows that store format 1 wrote, which may have given any category.
    categories: Sequence[str] | None
    updated_at: str | None
    # Its place in this run's input.
    source: str = ""
    position: int = 0

    def may_give(self, categories: Sequence[str] | None) -> bool:
        return self.has_label and (self.categories is None or _keys(self.categories) == _keys(categories))


class Winners(NamedTuple):
    """Where nothing wins, the store keeps what it has."""

    text: Revision | None
    label: Revision | None
    # Whether a feed repeated a category that a correction has replaced.
    keeps_correction: bool


def winners(arriving: Sequence[Revision], earlier: Sequence[Revision], label: Sequence[str] | None) -> Winners:
    """`arriving` were never read before, `earlier` were taken by earlier runs, and `label` is the stored one."""
    arriving = sorted(arriving, key=_precedence)
    texts, earlier_texts = ([each for each in revisions if each.has_text] for revisions in (arriving, earlier))
    labels, earlier_labels = ([each for each in revisions if each.has_label] for revisions in (arriving, earlier))
    repeats: list[Revision] = []
    if any(not each.has_text for each in labels) or any(not each.has_text and each.may_give(label) for each in earlier):
        earlier_labels, _ = _apart_from_repeats(sorted(earlier_labels, key=_precedence), [])
        labels, repeats = _apart_from_repeats(labels, earlier_labels)
    winner = _last_unless_older(labels, earlier_labels)
    outcome = winner.categories if winner else label
    keeps_correction = not (winner and winner.has_text) and any(not each.may_give(outcome) for each in repeats)
    return Winners(_last_unless_older(texts, earlier_texts), winner, keeps_correction)


def _keys(categories: Sequence[str] | None) -> set[str]:
    return set(map(category_key, categories or [CLEAR_LABEL]))


def _precedence(revision: Revision) -> tuple[str, bool, str, int]:
    # Someone who sends a correction has seen the article, whatever time the feed puts on it.
    time = revision.updated_at or (BEFORE_ANY_TIME if revision.has_text else AFTER_ANY_TIME)
    return time, not revision.has_text, revision.source, revision.position


def _apart_from_repeats(revisions: list[Revision], before: list[Revision]) -> tuple[list[Revision], list[Revision]]:
    """Those that say something new, and the feed's rows that give a category which the feed had given already."""
    news: list[Revision] = []
    repeats: list[Revision] = []
    for revision in revisions:
        was_said = any(each.has_text and each.may_give(revision.categories) for each in before + news)
        (repeats if revision.has_text and was_said else news).append(revision)
    return news, repeats


def _last_unless_older(arriving: Sequence[Revision], earlier: Sequence[Revision]) -> Revision | None:
    newest_stored = max((each.updated_at or BEFORE_ANY_TIME for each in earlier), default=BEFORE_ANY_TIME)
    return arriving[-1] if arriving and (arriving[-1].updated_at or AFTER_ANY_TIME) >= newest_stored else None
