import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import f1_score

from driftcat.errors import InputError
from driftcat.features.counts import TermCounts
from driftcat.features.documents import Documents
from driftcat.learners import decisions
from driftcat.methods import method_named
from driftcat.methods.adaptive import per_category
from driftcat.methods.contract import UNLABELLED, TrainingSet
from driftcat.methods.inline import InlineCluster
from driftcat.model.period import Period
from driftcat.model.period_model import PeriodModel
from driftcat.settings import Settings

OLD, NEW = 2000, 2010
# More than one block, from common to rare.
SHARES = 0.4 / np.arange(1, 21) ** 0.8
NAMES = tuple(f"subject{n}" for n in range(len(SHARES)))


def articles(count, year, seed=0):
    """Tokens and true categories. By the new year, half of each category's own words have been replaced."""
    rng = np.random.default_rng([seed, year])
    truth = rng.random((count, len(SHARES))) < SHARES
    truth[~truth.any(axis=1), 0] = True

    def tokens(row):
        sources = [*np.repeat(np.flatnonzero(row), 3), *rng.integers(len(SHARES), size=3), *[-1] * 6]
        return "\t" + " ".join(f"c{s}w{rng.integers(16) + 8 * (year == NEW)}" for s in rng.permutation(sources))

    return [tokens(row) for row in truth], truth


def training_set(*parts, names=NAMES, multi_label=True):
    """Each part is a year, tokens, and a mask of categories."""
    order = np.random.default_rng(0).permutation(sum(len(tokens) for _, tokens, _ in parts))
    years = np.concatenate([np.full(len(tokens), year) for year, tokens, _ in parts])[order]
    documents = Documents.from_tokens([text for _, tokens, _ in parts for text in tokens]).take(order)
    members = sparse.csr_array(np.vstack([truth for _, _, truth in parts])[order])
    labels, counts = decisions.leaders(members.astype(float))[0], TermCounts.of(documents, members, years)
    return TrainingSet(documents, years, labels, labels >= 0, names, counts, None, members, multi_label)


def fit(training, method="adaptive", year=NEW, cluster=None, **sections):
    settings = Settings(method=method, **sections)
    return method_named(method)(training, [Period(year, year)], settings, cluster or InlineCluster())[0]


def f1(model, documents, truth, average="micro"):
    return f1_score(truth, model.given(documents).toarray() > 0, average=average)


POOL, POOL_TRUTH = articles(600, NEW, seed=1)
PARTS = (OLD, *articles(1_000, OLD)), (NEW, *articles(300, NEW)), (NEW, POOL, np.zeros_like(POOL_TRUTH))
TRAINING = training_set(*PARTS)
TEST_TOKENS, TRUTH = articles(1_500, NEW, seed=2)
TEST = Documents.from_tokens(TEST_TOKENS)


@pytest.fixture(scope="module")
def fitted():
    return fit(TRAINING)


def test_an_article_gets_several_categories_and_new_labels_help(fitted):
    assert fitted.model.multi_label
    assert fitted.model.given(TEST).nnz == pytest.approx(TRUTH.sum(), rel=0.15)
    assert f1(fitted.model, TEST, TRUTH) > max(0.75, f1(fit(training_set(PARTS[0], PARTS[2])).model, TEST, TRUTH) + 0.1)
    assert json.loads(json.dumps(fitted.choices))["calibrated_on"] == "period"


@pytest.mark.parametrize(("low", "high"), [(0, 0.1), (0.1, 0.4), (0.4, 0.7), (0.7, 1)])
def test_a_probability_is_how_often_the_category_is_true(fitted, low, high):
    probabilities = fitted.model.probabilities(TEST)
    inside = (low <= probabilities) & (probabilities <= high)
    assert probabilities[inside].mean() == pytest.approx(TRUTH[inside].mean(), abs=0.07)


def test_held_out_guesses_are_as_good_as_those_for_new_articles(fitted):
    held_out = fitted.held_out
    assert set(TRAINING.years[held_out.rows]) == {NEW}
    measured = f1_score(TRAINING.members[held_out.rows], held_out.given.toarray() > 0, average="micro")
    assert measured == pytest.approx(f1(fitted.model, TEST, TRUTH), abs=0.04)


def test_labels_that_belong_to_other_articles_score_no_better_when_held_out():
    tokens, truth = articles(600, NEW)
    training = training_set((NEW, tokens, truth[::-1]))
    held_out = fit(training).held_out
    assert training.members[held_out.rows, held_out.labels].mean() < truth.mean(axis=0).max() + 0.03


def test_the_model_is_the_same_for_any_blocks_and_executors(fitted, monkeypatch):
    class Backwards(InlineCluster):
        def map(self, task, shared, items):
            return [task(pickle.loads(pickle.dumps(shared)), item) for item in items[::-1]][::-1]

    monkeypatch.setattr(per_category, "BLOCK", 7)
    assert fit(TRAINING, cluster=Backwards()).model.to_bytes() == fitted.model.to_bytes()


def test_answers_survive_saving_and_do_not_depend_on_the_batch(fitted, monkeypatch):
    whole = fitted.model.probabilities(TEST)
    monkeypatch.setattr(decisions, "CELLS_AT_ONCE", 20 * 7)
    restored = PeriodModel.from_bytes(fitted.model.to_bytes())
    assert np.array_equal(np.vstack(list(restored.blocks(TEST.take(np.arange(50))))), whole[:50])
    assert np.array_equal(restored.thresholds, fitted.model.thresholds)
    assert restored.given(Documents.from_tokens(["\tunheard", "\t"])).nnz == 0


def test_one_known_word_in_a_foreign_article_gives_little_confidence(fitted):
    foreign = " ".join(f"foreign{n}" for n in range(40))
    _, (alone, among_foreign) = fitted.model.classify(Documents.from_tokens(["\tc3w12", f"\tc3w12 {foreign}"]))
    assert among_foreign < 0.3 < 0.9 < alone


def test_a_categorys_own_words_explain_it(fitted):
    (best, weight), *_ = fitted.model.contributions(Documents.from_tokens(["\tc-1w9 c3w12 c5w12"]), 3)
    assert (best, weight > 0) == ("c3w12", True)


def test_corrections_teach_but_set_neither_confidence_nor_thresholds():
    # A new word of category 4, which only corrections ever show.
    tokens, truth = articles(4_000, NEW, seed=3)
    corrected = [text + " novel" for text, row in zip(tokens, truth, strict=True) if row[4]][:150]
    training = training_set(*PARTS, (NEW, corrected, truth[truth[:, 4]][:150]))
    biased = training.documents.frequencies()[:, [training.documents.terms.index("novel").as_py()]].toarray()[:, 0] > 0
    training = replace(training, representative=training.representative & ~biased, biased=biased)
    settings = {"adaptive": {"estimate_shares": False}}
    taught = fit(training, **settings).model
    untaught = fit(replace(training, labels=np.where(biased, UNLABELLED, training.labels)), **settings).model

    assert taught.thresholds == pytest.approx(untaught.thresholds, abs=1e-3)
    assert taught.calibration.offsets == pytest.approx(untaught.calibration.offsets, abs=1e-3)
    article = Documents.from_tokens(["\tnovel c-1w9 c-1w10 c1w12"])
    assert taught.probabilities(article)[0, 4] > untaught.probabilities(article)[0, 4] + 0.3
    assert taught.probabilities(TEST)[:, 4].sum() == pytest.approx(TRUTH[:, 4].sum(), rel=0.3)


def test_a_name_in_the_text_counts_for_a_category_whose_labels_never_show_it():
    def named(tokens, truth, categories):
        return [
            text + "".join(f" subject{n}" for n in categories if row[n])
            for text, row in zip(tokens, truth, strict=True)
        ]

    parts = [(year, named(tokens, truth, range(19)), truth) for year, tokens, truth in PARTS[:2]]
    training = training_set(
        *parts, (NEW, named(POOL, POOL_TRUTH, range(20)), PARTS[2][2]), names=tuple("abcdefghijklmnopqrst")
    )
    article = Documents.from_tokens(["\tsubject19 c-1w9 c1w12 c1w13"])
    with_names = fit(replace(training, display_names=NAMES)).model.probabilities(article)[0, 19]
    assert with_names > 3 * fit(training).model.probabilities(article)[0, 19]


def test_a_category_that_began_in_the_last_labelled_year_is_not_given_to_everything():
    (tokens, truth), recent = articles(3_000, OLD, seed=4), articles(500, OLD, seed=5)
    before = [text for text, row in zip(tokens, truth, strict=True) if not row[1]], truth[~truth[:, 1]]
    pool, pool_truth = articles(600, OLD, seed=6)
    model = fit(training_set((OLD, *before), (OLD + 1, *recent), (NEW, pool, np.zeros_like(pool_truth)))).model
    assert f1(model, Documents.from_tokens(pool), pool_truth, average=None)[1] > 0.85


def test_a_category_that_becomes_common_in_an_unlabelled_period_is_expected_more():
    tokens, truth = articles(6_000, OLD, seed=4)
    rows = np.flatnonzero(truth[:, 15] | (np.arange(6_000) < 300))
    training = training_set(PARTS[0], (NEW, [tokens[row] for row in rows], np.zeros_like(truth[rows])))
    following, fixed = (fit(training, adaptive={"estimate_shares": follows}).model for follows in (True, False))
    doubtful = Documents.from_tokens(["\tc15w1 c2w1 c2w2 c2w3 c-1w1"])
    assert following.probabilities(doubtful)[0, 15] > 2 * fixed.probabilities(doubtful)[0, 15]


def test_sentence_vectors_add_what_the_terms_do_not_say(fitted):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(len(SHARES), 32))

    def encoded(documents, truth):
        return replace(
            documents, embeddings=(8 * (truth @ centres + rng.normal(size=(len(truth), 32)))).astype(np.int8)
        )

    model = fit(replace(TRAINING, documents=encoded(TRAINING.documents, TRAINING.members.toarray()))).model
    assert (
        f1(PeriodModel.from_bytes(model.to_bytes()), encoded(TEST, TRUTH), TRUTH) > f1(fitted.model, TEST, TRUTH) + 0.05
    )


@pytest.mark.parametrize("count", [2, 12])
def test_a_handful_of_labels_still_gives_answers(count):
    tokens = [f"\t{'rain snow' if n % 2 else 'goal match'} today" for n in range(count)]
    truth = np.array([[n % 2, n % 2, 1 - n % 2] for n in range(count)], bool)
    result = fit(training_set((NEW, tokens, truth), names=("weather", "winter", "sport")))
    assert result.choices["calibrated_on"] == "nothing"
    assert result.model.given(Documents.from_tokens(["\train snow"])).indices.tolist() == [0, 1]


def test_many_categories_keep_their_rare_words_under_the_caps():
    rng, count = np.random.default_rng(0), 300

    def made(each):
        labels = np.repeat(np.arange(count), each)
        words = [
            [f"own{c}x{w}" for w in rng.integers(3, size=2)] + [f"w{w}" for w in rng.integers(4_000, size=20)]
            for c in labels
        ]
        return ["\t" + " ".join(own) for own in words], labels[:, None] == np.arange(count)

    training = training_set((NEW, *made(8)), names=tuple(map(str, range(count))), multi_label=False)
    model = fit(training, adaptive={"max_columns": 2_400, "max_weights": 10_000}).model
    tokens, truth = made(2)
    documents = Documents.from_tokens(tokens)
    assert len(model.vectoriser.terms) < len(training.documents.terms)
    assert model.scorer.weights.nnz <= 10_000
    assert (model.multi_label, model.given(documents).nnz) == (False, len(tokens))
    assert model.probabilities(documents).sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert np.mean(model.classify(documents)[0] == truth.argmax(axis=1)) > 0.95


@pytest.mark.parametrize("method", ["svm", "biased-svm", "tradaboost", "tbtl"])
def test_the_papers_one_vs_rest_methods_take_lists(method):
    result = fit(TRAINING, method, papers={"rounds": 3})
    model = PeriodModel.from_bytes(result.model.to_bytes())
    assert model.given(TEST).nnz == pytest.approx(TRUTH.sum(), rel=0.25)
    assert f1(model, TEST, TRUTH) > 0.65
    assert result.held_out.given.nnz > 1.3 * len(result.held_out.rows) > 0


@pytest.mark.parametrize("method", ["tts", "salles", "knn"])
def test_the_voting_methods_say_that_they_cannot(method):
    with pytest.raises(InputError, match=f"{method} gives an article one category.*adaptive, tbtl"):
        fit(TRAINING, method)
