"""Random runs on a real store, which must show after each what the documented rules say."""

import random

import pytest

import driftcat
from documented_store import CATEGORIES, DocumentedStore, Record, random_records
from support import assert_consistent, by_id, write_jsonl

STEPS = ["night", "night", "remove", "rollback", "night", "retake"]
IDS = [f"a{number}" for number in range(60)]
# Good records in every file, so that corrections for unknown ids never get one set aside.
STEADY = [Record(f"steady-{n}", f"steady {CATEGORIES[n % 3]}", CATEGORIES[n % 3], None) for n in range(60)]


@pytest.mark.parametrize(("seed", "rounds"), [(0, 1), *(pytest.param(s, 3, marks=pytest.mark.long) for s in (1, 2))])
@pytest.mark.scenario
def test_a_store_agrees_with_the_documented_rules(spark, tmp_path, seed, rounds):
    # The models are not in question here, and fitting them would take most of the time.
    settings = {"method": "knn", "refit.label_share": 1000, "refit.article_share": 1000}
    rng, store, documented, files = random.Random(seed), tmp_path / "store", DocumentedStore(), []
    archive = driftcat.Archive(store, spark, settings)

    def send(records, path, retake=False):
        rows = [record._asdict() | {"date": "2025-06-01" if record.text else None} for record in records]
        archive.reindex(path if path.exists() else write_jsonl(path, rows), retake=retake)
        documented.reindex(records, retake)

    for step in ["night", *STEPS, *rng.sample(STEPS * (rounds - 1), len(STEPS) * (rounds - 1))]:
        path = tmp_path / f"{len(documented.runs)}.jsonl"
        if step == "night":
            sent = [record for records in files for record in records]
            files.append([*STEADY, *(r for r in random_records(rng, IDS, 100, sent) if r not in STEADY)])
            send(files[-1], path)
        elif step == "retake":
            send(rng.choice(files[1:-1]), path, retake=True)
        elif step == "remove":
            archive.remove(ids := rng.sample(IDS, 4))
            documented.remove(ids)
        else:
            to, restore_removed = rng.randint(1, max(1, len(documented.runs) - 3)), seed == 1 or rng.random() < 0.3
            archive.rollback(to, restore_removed=restore_removed)
            documented.rollback(to, restore_removed)

        assert by_id(store, "articles", "text") == documented.now.texts, step
        assert {
            key: label for key, label in by_id(store, "labels", "category").items() if label
        } == documented.now.labels
        assert by_id(store, "removals", "run").keys() == documented.now.removed
        assert_consistent(store)
