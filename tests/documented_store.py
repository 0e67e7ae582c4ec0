"""The rules of docs/corrections.md and docs/recovery.md as an in-memory store, and random records to try on it."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

CATEGORIES = ["politics", "society", "sports"]


class Record(NamedTuple):
    """With no text it is a correction."""

    id: str
    text: str | None
    category: str | None
    updated_at: str | None


@dataclass
class State:
    texts: dict = field(default_factory=dict)
    labels: dict = field(default_factory=dict)
    taken: list = field(default_factory=list)
    removed: set = field(default_factory=set)


class DocumentedStore:
    def __init__(self):
        self.now, self.ever_taken, self.runs = State(), set(), []

    def reindex(self, records, retake=False):
        now = self.now
        records = [each for each in records if retake or each in now.taken or each not in self.ever_taken]
        known = now.texts.keys() | {each.id for each in records if each.text}
        fresh = [each for each in records if each.id in known - now.removed and each not in now.taken]
        for key in {each.id for each in fresh}:
            self._settle(key, *([each for each in part if each.id == key] for part in (fresh, now.taken)))
        now.taken += fresh
        self.ever_taken |= set(fresh)
        self.runs.append(deepcopy(now))

    def remove(self, ids):
        self._take_out(ids)
        self.runs.append(deepcopy(self.now))

    def rollback(self, to, restore_removed=False):
        left, self.now = self.now, deepcopy(self.runs[to - 1])
        self.remove(set() if restore_removed else left.removed - self.now.removed)

    def _take_out(self, ids):
        now = self.now
        now.removed |= set(ids)
        now.texts, now.labels = (
            {key: value for key, value in part.items() if key not in ids} for part in (now.texts, now.labels)
        )
        now.taken = [each for each in now.taken if each.id not in ids]

    def _settle(self, key, fresh, taken):
        if text := winner([each for each in fresh if each.text], [each for each in taken if each.text]):
            self.now.texts[key] = text.text

        fresh, taken = (in_order([each for each in part if each.category]) for part in (fresh, taken))
        corrections = {each.category for each in taken if not each.text}
        if self.now.labels.get(key, "(none)") in corrections or not all(each.text for each in fresh):
            first_mention = {each.category: each for each in reversed(taken + fresh) if each.text}
            fresh, taken = (
                [e for e in part if not e.text or first_mention[e.category] == e] for part in (fresh, taken)
            )
        if label := winner(fresh, taken):
            self.now.labels[key] = label.category
            if label.category == "(none)":
                del self.now.labels[key]


def in_order(records):
    """The sort is stable, so the later row stays behind its equals."""
    return sorted(records, key=lambda e: (not e.text and not e.updated_at, e.updated_at or "", not e.text))


def winner(fresh, taken):
    best = in_order(fresh)[-1] if fresh else None
    is_older = best and best.updated_at and any(each.updated_at and each.updated_at > best.updated_at for each in taken)
    return None if is_older else best


def random_records(rng, ids, count, sent=()):
    """Distinct articles, corrections and resends. With few values to choose from, they often collide."""
    records = []
    for _ in range(count):
        updated_at = rng.choice([None, None, f"2026-01-0{rng.randint(1, 4)}T00:00:00.000000Z"])
        kind, key = rng.random(), rng.choice(ids)
        if kind < 0.2 and sent:
            records.append(rng.choice(sent))
        elif kind < 0.4:
            records.append(Record(key, None, rng.choice([*CATEGORIES, "(none)"]), updated_at))
        else:
            text = f"election coach court {rng.choice(['bank', 'league', 'school'])}"
            records.append(Record(key, text, rng.choice([*CATEGORIES, None]), updated_at))
    return list(dict.fromkeys(records))
