import random

import pytest

from documented_store import DocumentedStore, Record, random_records
from driftcat.ingest.rules import Revision, winners


def listed(category):
    return category.split("+") if category else None


def revision(record, position=0):
    return Revision(
        bool(record.text), bool(record.category), listed(record.category), record.updated_at, "feed", position
    )


def feed(category, day=None):
    return Record("x", f"text of day {day}", category, day and f"2026-01-{day:02}")


def correction(category, day=None):
    return Record("x", None, category, day and f"2026-01-{day:02}")


def label_after(nights):
    label, earlier = None, []
    for records in nights:
        arriving = [revision(record, position) for position, record in enumerate(records)]
        label = getattr(winners(arriving, earlier, label).label, "categories", label)
        earlier += arriving
    return "+".join(label)


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([feed("politics"), correction("society"), feed("politics")], "society"),
        ([feed("politics", 1), correction("society", 2), feed("politics", 3)], "society"),
        ([feed("politics", 1), correction("(none)", 2), feed("Politics", 3)], "(none)"),
        ([feed("politics", 1), feed("politics", 3), correction("society", 2)], "society"),
        ([feed("politics", 1), correction("society", 2), feed("sports", 3)], "sports"),
        ([feed("politics", 1), feed("sports", 2), feed("politics", 3)], "politics"),
        ([feed("art+law", 1), correction("art", 2), feed("Law+art", 3)], "art"),
        ([feed("art+law", 1), correction("art", 2), feed("law", 3)], "law"),
        ([feed("politics", 2), correction("society", 1)], "politics"),
    ],
)
def test_a_feed_changes_a_correction_only_by_saying_something_new(records, expected):
    assert label_after([record] for record in records) == expected
    assert label_after([records]) == expected


@pytest.mark.parametrize("seed", range(20))
def test_random_nights_agree_with_the_documented_rules(seed):
    rng, ids, documented = random.Random(seed), list("abcdefgh"), DocumentedStore()
    documented.reindex([Record(key, "first", None, None) for key in ids])
    for _ in range(15):
        before = documented.runs[-1]
        records = random_records(rng, ids, 12, before.taken)
        documented.reindex(records)
        for key in ids:
            arriving = [revision(r, at) for at, r in enumerate(records) if r.id == key and r not in before.taken]
            earlier = [revision(record) for record in before.taken if record.id == key]
            text, label, _ = winners(arriving, earlier, listed(before.labels.get(key)))
            assert documented.now.texts[key] == (records[text.position].text if text else before.texts[key])
            assert documented.now.labels.get(key, "(none)") == (
                label.categories[0] if label else before.labels.get(key, "(none)")
            )
