"""The checks on labels, where an article has several categories."""

from copy import deepcopy

import numpy as np
import pytest
from scipy import sparse

from driftcat.features.documents import Documents
from driftcat.features.members import lists_of
from driftcat.settings import Settings
from driftcat.training.checks.chance import against_chance
from memory_store import MemoryStore

SETTINGS = Settings.model_validate({"categories": {"multi_label": True}, "adaptive": {"topic_labels": False}})
NAMES = [f"c{number}" for number in range(8)]
OLD, NEW = np.split(np.arange(1_500), [500])
RANDOM = np.random.default_rng(0)
TRUTH = [sorted(set(RANDOM.choice(NAMES, 2).tolist())) for _ in range(1_500)]


def text(names):
    """Now and then the second category leaves no trace, so that some lists need correcting."""
    shown = RANDOM.permutation(names)[: 1 if RANDOM.random() < 0.3 else 2]
    words = [f"{name}w{number}" for name in shown for number in RANDOM.integers(12, size=4)]
    return "\t" + " ".join([*words, *(f"w{number}" for number in RANDOM.integers(300, size=12))])


DOCUMENTS = Documents.from_tokens(list(map(text, TRUTH)))


def built(labels):
    store = MemoryStore(DOCUMENTS, np.repeat([2020, 2025], [len(OLD), len(NEW)]), SETTINGS)
    store.night([*OLD, *NEW], {"archive": labels})
    return store


@pytest.fixture(scope="module")
def first_build():
    return built({article: TRUTH[article] for article in OLD})


@pytest.fixture
def store(first_build):
    return deepcopy(first_build)


@pytest.mark.parametrize(
    ("label", "reason"),
    [
        (lambda article: TRUTH[article - 1], "cannot be learnt"),
        (lambda article: [{"c0": "c1", "c1": "c0"}.get(name, name) for name in TRUTH[article]], "swap c0, c1"),
    ],
)
def test_bad_lists_are_held_back(store, label, reason):
    models = store.run.models
    run = store.night(files={"bad": {article: label(article) for article in NEW[:200]}})
    assert reason in run.held_back[0]["reason"]
    assert run.models == models


def test_only_random_lists_measure_quality_and_it_stays_so(store):
    model = store.model(store.run.models[-1].period)
    given = lists_of(model.given(DOCUMENTS), model.categories)[0].to_pylist()
    files = {
        "random": NEW[:80],
        "corrections": [article for article in NEW[80:600] if sorted(given[article]) != TRUTH[article]][:60],
        "desk": [article for article in NEW[600:] if "c3" in TRUTH[article]][:60],
    }
    run = store.night(files={name: {article: TRUTH[article] for article in ids} for name, ids in files.items()})
    assert run.warnings == []
    assert (run.models[-1].held_out_labels, run.models[-1].choices["teaching_only_labels"]) == (80, 120)
    assert store.night(full=True).models[-1].held_out_labels == 80


def test_a_first_build_on_shuffled_labels_warns_and_so_does_every_night():
    store = built({article: TRUTH[article - 1] for article in OLD})
    assert "NEAR CHANCE" in store.run.warnings[0]
    assert "NEAR CHANCE" in store.night().warnings[0]


def test_always_giving_the_commonest_category_is_chance_however_often_it_is_right():
    truth = sparse.csr_array(np.repeat(np.eye(2, dtype=bool), [90, 10], axis=0))
    always_the_first = sparse.csr_array(np.tile([True, False], (100, 1)))
    assert against_chance(truth, always_the_first) == {"score": 0.9, "chance": 0.9, "labels": 100}
    assert against_chance(truth, truth) is None


def test_a_list_with_a_category_that_must_wait_still_counts_as_a_label(store):
    run = store.night(files={"new": {article: [f"a{article}", *TRUTH[article]] for article in NEW[:100]}})
    assert (run.models[-1].labels, run.models[-1].categories) == (100, NAMES)
