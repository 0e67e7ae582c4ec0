"""Labels as desks send them, through the job's own planner, checks and fits."""

from copy import deepcopy

import numpy as np
import pytest

from driftcat.features.documents import Documents
from driftcat.model.period import Period
from driftcat.sample import sample_articles
from driftcat.sample.vocabulary import CATEGORIES
from driftcat.settings import Settings
from driftcat.settings.job import PeriodSettings
from driftcat.text.tokenizer import tokenizer_for
from driftcat.training.checks.new_models import HARMFUL_LOSS_ELSEWHERE, HARMFUL_LOSS_IF_BORNE_OUT, Comparison
from memory_store import MemoryStore

SETTINGS = Settings.model_validate({"adaptive": {"topic_labels": False}})
STORED = sample_articles()
LATER = [article for article in sample_articles(seed=1, all_labelled=True) if article["date"] >= "2024"]
TRUTH = np.array([article["category"] for article in sample_articles(all_labelled=True) + LATER], object)
YEARS = np.array([int(article["date"][:4]) for article in STORED + LATER])
IDS, LATER_IDS = np.split(np.arange(len(YEARS)), [len(STORED)])
IS_LABELLED = np.array([bool(article["category"]) for article in STORED])
OLD, RECENT, UNLABELLED = IDS[YEARS[IDS] < 2024], IDS[IS_LABELLED & (YEARS[IDS] >= 2024)], IDS[~IS_LABELLED]
RECENT_YEARS = Period(2024, 2025)


def true(ids):
    return dict(zip(ids, TRUTH[ids], strict=True))


def shuffled(ids):
    return dict(zip(ids, np.random.default_rng(0).permutation(TRUTH[ids]), strict=True))


def rotated(ids):
    return {article: CATEGORIES[CATEGORIES.index(TRUTH[article]) - 1] for article in ids}


def swapped(ids):
    swap = {"economy": "sports", "sports": "economy"}
    return {article: swap.get(TRUTH[article], TRUTH[article]) for article in ids}


def accuracy(store, labels=None):
    labels = labels or true(UNLABELLED)
    return np.mean(store.predict(list(labels))[0] == list(labels.values()))


@pytest.fixture(scope="module")
def tokens():
    titles, texts = zip(*((article["title"], article["text"]) for article in STORED + LATER), strict=True)
    return tokenizer_for(SETTINGS.method_text).tokenize_batch(titles, texts).to_pylist()


def built(tokens, labels, articles=IDS, years=YEARS):
    store = MemoryStore(Documents.from_tokens(tokens), years, SETTINGS)
    store.night(articles, {"archive.jsonl": labels})
    return store


@pytest.fixture(scope="module")
def first_build(tokens):
    return built(tokens, true(IDS[IS_LABELLED]))


@pytest.fixture
def store(first_build):
    return deepcopy(first_build)


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        (shuffled(RECENT), "cannot be learnt"),
        (shuffled(UNLABELLED[::5]), "cannot be learnt"),
        (dict.fromkeys(UNLABELLED[::8], "sports"), "cannot be learnt|fell from"),
        (rotated(RECENT), "contradict"),
        (rotated(UNLABELLED[::3]), "contradict"),
        (swapped(RECENT), "fell from"),
        (shuffled(OLD), "cannot be learnt"),
    ],
    ids=["shuffled", "new shuffled", "all one", "rotated", "new rotated", "two swapped", "old years shuffled"],
)
def test_bad_labels_are_held_back_and_the_models_stay(store, labels, reason):
    before = store.predict(UNLABELLED)
    run = store.night(files={"desk.csv": labels})
    [warning] = run.warnings
    assert "desk.csv" in warning and "--accept" in warning and "%" in warning
    assert any(words in warning for words in reason.split("|"))
    assert all(np.array_equal(*pair) for pair in zip(before, store.predict(UNLABELLED), strict=True))


def test_held_back_labels_stay_out_of_later_fits_and_good_ones_beside_them_are_used(store):
    run = store.night(files={"bad.csv": shuffled(UNLABELLED[::4]), "good.csv": true(UNLABELLED[1::4])})
    assert [entry["source"] for entry in run.held_back] == ["bad.csv"]
    assert (run.models[-1].fitted_run, run.models[-1].labels) == (2, len(RECENT) + len(UNLABELLED[1::4]))
    for night in ({"articles": LATER_IDS}, {"full": True}):
        run = store.night(**night)
        assert run.models[-1].fitted_run == run.run and "bad.csv" in run.warnings[0]
        assert accuracy(store) > 0.95


def test_sending_the_right_labels_ends_the_holding_back(store):
    store.night(files={"desk.csv": shuffled(RECENT)})
    run = store.night(files={"again.csv": true(RECENT)})
    assert (run.held_back, run.warnings) == ([], [])


@pytest.mark.parametrize("at_once", [False, True])
def test_accepted_labels_are_followed_from_then_on(store, at_once):
    store.night(files={"new-scheme.csv": rotated([*RECENT, *UNLABELLED[::2]])}, accept=at_once)
    if not at_once:
        assert accuracy(store) > 0.95
        store.night(accept=True)
    run = store.night(LATER_IDS, {"more.csv": rotated(LATER_IDS[::5])})
    assert (run.held_back, run.warnings) == ([], [])
    assert accuracy(store, rotated(UNLABELLED[1::2])) > 0.9


def test_the_checks_run_when_a_period_splits(tokens):
    store = built(tokens, true(OLD), OLD)
    run = store.night(np.setdiff1d(IDS, OLD), {"desk.csv": swapped(UNLABELLED[::2])})
    assert "desk.csv (run 2) are held back, because they seem to swap economy, sports" in run.warnings[0]
    assert run.models[-1].period == RECENT_YEARS and accuracy(store) > 0.9


def test_a_model_that_fails_on_the_labels_of_the_period_it_splits_from_is_not_used(tokens):
    first, second = (IDS[YEARS[IDS] == year] for year in (2024, 2025))
    store = built(tokens, true([*OLD, *first[::2], *second[::2]]))
    store.settings = SETTINGS.model_copy(update={"periods": PeriodSettings(min_articles=200)})
    merged = {article: "society" for article in second if TRUTH[article] in ("society", "politics", "science")}
    run = store.night(files={"desk.csv": merged})
    assert "desk.csv" in run.warnings[0] and "model of 2025 fell from" in run.warnings[0]


def test_three_categories_that_changed_places_are_held_back(tokens):
    moves = {"economy": "sports", "sports": "science", "science": "economy"}
    moved = {article: moves.get(label, label) for article, label in true(UNLABELLED[::2]).items()}
    run = built(tokens, true(OLD)).night(files={"desk.csv": moved})
    assert "they seem to swap economy, science, sports" in run.warnings[0]


@pytest.mark.parametrize(("size", "allowed"), [(15, HARMFUL_LOSS_ELSEWHERE), (100, HARMFUL_LOSS_IF_BORNE_OUT)])
def test_labels_that_the_model_bore_out_may_cost_more_on_other_years(tokens, monkeypatch, size, allowed):
    store, limits = built(tokens, true(OLD)), []
    monkeypatch.setattr(Comparison, "is_clearly_worse", lambda _, least_loss=0: limits.append(least_loss))
    store.night(files={"desk.csv": true(UNLABELLED[:size])})
    assert max(limits) == allowed


def test_a_new_subject_that_no_model_foresaw_is_learnt_without_a_word(tokens):
    rng = np.random.default_rng(0)
    outbreak = ["\t" + " ".join(f"virus{word}" for word in rng.integers(40, size=12)) for _ in range(200)]
    ids = len(tokens) + np.arange(200)
    store = built(tokens + outbreak, true(IDS[IS_LABELLED]), years=[*YEARS, *[2025] * 200])
    store.night(ids)
    wrong = next(name for name in CATEGORIES if name not in store.predict(ids)[0])
    run = store.night(files={"health-desk.csv": dict.fromkeys(ids[:40], wrong)})
    assert run.warnings == []
    assert accuracy(store, dict.fromkeys(ids[40:], wrong)) > 0.9
    assert accuracy(store) > 0.93


def test_a_mistyped_category_is_not_predicted_and_the_warning_names_the_nearest(store):
    [warning] = store.night(files={"desk.csv": {UNLABELLED[0]: "politcs"}}).warnings
    assert "politcs has 1 label, and is not predicted until it has 5; the nearest known one is politics" in warning
    run = store.night(LATER_IDS, full=True)
    assert run.warnings == [] and run.models[-1].categories == list(CATEGORIES)
    run = store.night(files={"more.csv": dict.fromkeys(UNLABELLED[1:5], "politcs")})
    assert "politcs" in run.models[-1].categories


def test_corrections_and_one_desks_labels_teach_but_measure_nothing(tokens):
    store = built(tokens, true(OLD))
    mistakes = UNLABELLED[store.predict(UNLABELLED)[0] != TRUTH[UNLABELLED]]
    desk = np.setdiff1d(UNLABELLED[TRUTH[UNLABELLED] == "sports"], mistakes)[:50]
    before = accuracy(store, true(LATER_IDS))
    run = store.night(files={"corrections.csv": true(mistakes), "sports.csv": true(desk)})
    assert len(mistakes) >= 20 and run.warnings == []
    assert run.models[-1].choices["teaching_only_labels"] == len(mistakes) + len(desk)
    assert store.held_out(RECENT_YEARS) == []
    assert accuracy(store, true(LATER_IDS)) > before

    store.night(files={"audit.csv": true(RECENT)})
    assert {row["id"] for row in store.held_out(RECENT_YEARS)} == set(RECENT)


def test_old_labels_that_contradict_the_new_ones_do_no_harm_and_can_be_put_right(tokens):
    alone = built(tokens, true(RECENT), np.setdiff1d(IDS, OLD))
    store = built(tokens, rotated(OLD) | true(RECENT))
    assert accuracy(store) >= accuracy(alone) - 0.01
    run = store.night(files={"relabelled.csv": true(OLD)})
    assert run.warnings == [] and {model.fitted_run for model in run.models} == {2}


def test_labels_that_were_asked_for_are_never_sampled_away(store):
    store.settings = SETTINGS.model_copy(update={"limits": SETTINGS.limits.model_copy(update={"labelled_rows": 400})})
    sheet = UNLABELLED[::3]
    store.night(files={"sheet.xlsx": true(sheet)}, picked_by=dict.fromkeys(sheet, "random"), full=True)
    # A few of the sample's articles are so alike that they count as one story.
    assert len(set(sheet) - {row["id"] for row in store.held_out(RECENT_YEARS)}) < 5


@pytest.mark.parametrize("filled_in", ["all rows", "the mistakes", "one category"])
def test_a_sheets_random_rows_measure_quality_only_if_it_was_filled_in_evenly(tokens, filled_in):
    store = built(tokens, true(OLD))
    is_wrong, is_sports = store.predict(UNLABELLED)[0] != TRUTH[UNLABELLED], TRUTH[UNLABELLED] == "sports"
    rows = {"all rows": UNLABELLED[::8], "the mistakes": UNLABELLED[is_wrong], "one category": UNLABELLED[is_sports]}
    run = store.night(files={"sheet.xlsx": true(rows[filled_in])}, picked_by=dict.fromkeys(UNLABELLED, "random"))
    assert run.models[-1].choices["teaching_only_labels"] == (0 if filled_in == "all rows" else len(rows[filled_in]))


def test_an_archive_with_a_file_for_each_category_is_representative(tokens):
    store = MemoryStore(Documents.from_tokens(tokens), YEARS, SETTINGS)
    labelled = IDS[IS_LABELLED]
    run = store.night(IDS, {f"{name}.csv": true(labelled[TRUTH[labelled] == name]) for name in CATEGORIES})
    assert run.models[-1].held_out_labels == len(RECENT)


def test_corrections_that_come_with_their_articles_are_known_for_what_they_are_in_later_fits_too(tokens):
    store = built(tokens, true(OLD))
    mistakes = LATER_IDS[store.predict(LATER_IDS)[0] != TRUTH[LATER_IDS]]
    for night in ({"articles": mistakes, "files": {"fixed.jsonl": true(mistakes)}}, {"full": True}):
        assert store.night(**night).models[-1].choices["teaching_only_labels"] == len(mistakes) >= 20


def test_a_file_with_a_third_of_its_labels_wrong_measures_nothing_once_the_period_is_calibrated(tokens):
    store = built(tokens, true([*OLD, *RECENT, *UNLABELLED[::5]]))
    careless = true(UNLABELLED[1::5]) | rotated(UNLABELLED[2::10])
    assert store.night(files={"careless.csv": careless}).models[-1].choices["teaching_only_labels"] == len(careless)
