import tracemalloc
from dataclasses import replace

import numpy as np

from driftcat.features.documents import Documents
from driftcat.learners import decisions
from driftcat.methods.picking import pick, share_out
from made_up_models import model_that_knows

MODEL = model_that_knows({"a": "A", "b": "B", "c": "C", "d": "D"})


def picked(texts, count):
    """The model's own picks, from the texts after enough empty articles to be the random ones."""
    texts = [""] * count + texts
    rows, is_random = pick(MODEL, Documents.from_tokens([f"\t{text}" for text in texts]), count)
    return [texts[row] for row in rows[~is_random]]


def test_picks_crowd_where_the_model_is_in_doubt_and_skip_empty_articles():
    clear = [f"{word} {word * 2}{n}" for word in "ab" for n in range(100)]
    doubtful = [f"a b z{n}" for n in range(100)]
    picks = picked(clear + doubtful, 25)
    assert len(set(picks) & set(doubtful)) >= 12
    assert "" not in picks


def test_a_rare_confusion_is_not_crowded_out_by_a_common_one():
    rng = np.random.default_rng(0)
    starts = ["a b"] * 800 + ["c d"] * 200
    texts = [" ".join([start, *(f"{start[0]}{n}" for n in rng.integers(30, size=6))]) for start in starts]
    # By their numbers they would get 8 of the model's 40.
    assert sum(text.startswith("c") for text in picked(texts, 50)) >= 14


def test_with_many_categories_no_array_is_of_the_pool_by_all_of_them(monkeypatch):
    monkeypatch.setattr(decisions, "CELLS_AT_ONCE", 100_000)
    model = model_that_knows({"a": "A"})
    scorer = replace(model.scorer, weights=np.random.default_rng(0).random((1, 20_000)), intercepts=np.zeros(20_000))
    model = replace(model, categories=tuple(map(str, range(20_000))), scorer=scorer, thresholds=np.ones(20_000))
    pool = Documents.from_tokens([f"\ta x{n % 50}" for n in range(400)])
    pick(MODEL, pool, 10)
    tracemalloc.start()
    rows, _ = pick(model, pool, 10)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(set(rows)) == 10
    assert peak < len(pool) * 20_000 * 8


def test_copies_of_one_article_are_asked_about_once():
    texts = ["a b c d wire story"] * 40 + [f"a b x{n}" for n in range(40)]
    assert picked(texts, 10).count(texts[0]) == 1


def test_every_fifth_row_is_random_whatever_the_model_thinks():
    texts = [f"\ta b x{n}" if n % 2 else f"\ta y{n}" for n in range(100)]
    rows, is_random = pick(MODEL, Documents.from_tokens(texts), 20)
    assert np.flatnonzero(is_random).tolist() == [4, 9, 14, 19]
    assert rows[is_random].tolist() == [0, 1, 2, 3]


def test_a_small_pool_is_taken_whole_even_with_no_terms():
    for texts in (["\t"], ["\t"] * 7, ["\ta", "\t", "\tnew"]):
        assert sorted(pick(MODEL, Documents.from_tokens(texts), 20)[0]) == [*range(len(texts))]


def test_rows_go_where_labels_are_lacking_and_never_exceed_what_is_left():
    unlabelled, labels = np.array([5000, 5000, 5000, 0]), np.array([4000, 100, 0, 9])
    assert share_out(300, unlabelled, labels, categories=10).tolist()[::3] == [0, 0]
    assert np.ptp((share_out(300, unlabelled, labels, categories=10) + labels)[1:3]) < 5
    assert share_out(300, np.array([3, 40]), np.array([0, 900]), categories=10).tolist() == [3, 40]
