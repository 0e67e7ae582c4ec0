import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from driftcat.features.counts import TermCounts
from driftcat.features.documents import Documents
from driftcat.methods import adaptive
from driftcat.methods.adaptive.target import Target
from driftcat.methods.contract import UNLABELLED, TrainingSet
from driftcat.methods.inline import InlineCluster
from driftcat.model.period import Period
from driftcat.model.period_model import PeriodModel
from driftcat.settings import Settings
from driftcat.settings.adaptive import AdaptiveSettings

OLD, NEW = 2000, 2010


def articles(year, sizes, seed=0, telling=0.25, replaced=40):
    """Made-up articles. By the new year, two thirds of each category's own words have been replaced."""
    rng = np.random.default_rng([seed, year])
    made = []
    for category, size in enumerate(sizes):
        for _ in range(size):
            own = rng.integers(60, size=16) + (0 if year == OLD else replaced)
            sources = rng.choice([category, rng.integers(len(sizes)), -1], 16, p=[telling, 0.1, 0.9 - telling])
            made.append((year, category, "\t" + " ".join(f"c{s}w{w}" for s, w in zip(sources, own, strict=True))))
    return made


def hidden(made):
    return [(year, UNLABELLED, tokens) for year, _, tokens in made]


def training_set(made, picked=()):
    order = np.random.default_rng(0).permutation(len(made))
    years, labels, tokens = (np.array(column)[order] for column in zip(*made, strict=True))
    documents = Documents.from_tokens(tokens.tolist())
    categories = tuple(f"c{i}" for i in range(labels.max() + 1))
    representative = ~np.isin(order, list(picked))
    return TrainingSet(documents, years, labels, representative, categories, TermCounts.of(documents, labels, years))


def fit(training, year=NEW, cluster=None, **steps):
    settings = Settings(adaptive=AdaptiveSettings(**{"topic_labels": cluster is not None} | steps))
    return adaptive.fit(training, [Period(year, year)], settings, cluster or InlineCluster())[0]


def answers(fitted, made):
    """The true categories, the predicted ones and the confidence."""
    _, labels, tokens = zip(*made, strict=True)
    return np.array(labels), *fitted.model.classify(Documents.from_tokens(list(tokens)))


def macro_f1(fitted, made):
    return f1_score(*answers(fitted, made)[:2], average="macro")


SOURCE = articles(OLD, [200] * 4)
POOL = articles(NEW, [700, 400, 200, 100], seed=1)
QUOTA = articles(NEW, [30] * 4, seed=2)
TEST = articles(NEW, [700, 400, 200, 100], seed=3)


@pytest.fixture(scope="module")
def few():
    training = training_set(SOURCE + QUOTA + hidden(POOL))
    return training, fit(training)


def test_unlabelled_articles_teach_the_new_words(few):
    training, fitted = few
    assert macro_f1(fitted, TEST) > macro_f1(fit(training, self_labelling_rounds=0), TEST) + 0.02


def test_a_period_without_labels_adapts_and_says_where_it_was_calibrated():
    training = training_set(SOURCE + hidden(POOL))
    fitted = fit(training)
    assert macro_f1(fitted, TEST) > macro_f1(fit(training, self_labelling_rounds=0), TEST) + 0.03
    assert (fitted.choices["calibrated_on"], len(fitted.held_out.rows)) == ("other years", 0)


@pytest.mark.parametrize("made", [TEST, POOL], ids=["new articles", "self-labelled articles"])
def test_confidence_is_how_often_the_answer_is_right(few, made):
    labels, predicted, confidence = answers(few[1], made)
    assert confidence.mean() == pytest.approx(np.mean(labels == predicted), abs=0.05)


def test_quota_labels_do_not_set_the_shares(few):
    assert np.exp(few[1].model.calibration.offsets) == pytest.approx(np.array([730, 430, 230, 130]) / 1520, abs=0.07)


def test_it_reports_held_out_guesses_pseudo_labels_and_choices(few):
    training, fitted = few
    assert sorted(fitted.held_out.rows) == np.flatnonzero((training.years == NEW) & (training.labels >= 0)).tolist()
    assert set(training.labels[fitted.pseudo_labels.rows]) == {UNLABELLED}
    assert json.loads(json.dumps(fitted.choices))["calibrated_on"] == "period"


def test_held_out_guesses_cannot_learn_labels_that_are_noise():
    # Each labelled article has unlabelled copies, through which a label could find its way back.
    rng = np.random.default_rng(0)
    noise = [(NEW, i % 2, "\t" + " ".join(f"w{w}" for w in rng.integers(3000, size=12))) for i in range(300)]
    training = training_set(noise + hidden(noise * 3))
    held_out = fit(training).held_out
    assert np.mean(held_out.labels == training.labels[held_out.rows]) < 0.6


def test_labels_that_a_model_picked_teach_but_do_not_validate():
    fitted = fit(training_set(QUOTA + SOURCE, picked=range(len(QUOTA))))
    assert (fitted.choices["calibrated_on"], len(fitted.held_out.rows)) == ("other years", 0)
    assert macro_f1(fitted, TEST) > macro_f1(fit(training_set(SOURCE)), TEST) + 0.05


def test_among_representative_labels_the_picked_ones_are_left_out_of_held_out_quality():
    training = training_set(QUOTA + SOURCE, picked=range(0, len(QUOTA), 2))
    assert (
        sorted(fit(training).held_out.rows)
        == np.flatnonzero(training.representative & (training.years == NEW)).tolist()
    )


@pytest.mark.parametrize("others", [0, 10], ids=["alone", "with other labels"])
def test_a_new_category_with_ten_labels_is_predicted(others):
    pool, test = (articles(NEW, [150] * 5, seed, telling=0.4) for seed in (1, 3))
    labelled = articles(NEW, [others] * 4 + [10], seed=2, telling=0.4)
    labels, predicted, _ = answers(fit(training_set(SOURCE + labelled + hidden(pool))), test)
    assert f1_score(labels == 4, predicted == 4) > 0.7


@pytest.mark.parametrize("labels", [0, 30])
def test_a_dead_category_fades(labels):
    pool, test = (articles(NEW, [300] * 3, seed) for seed in (1, 3))
    fitted = fit(training_set(SOURCE + articles(NEW, [labels] * 3, seed=2) + hidden(pool)))
    assert np.mean(answers(fitted, test)[1] == 3) < 0.03


def test_one_year_with_a_category_of_two_articles():
    fitted = fit(training_set(articles(OLD, [100, 100, 2], telling=0.5)), OLD)
    labels, predicted, _ = answers(fitted, articles(OLD, [100, 100, 0], seed=3, telling=0.5))
    assert np.mean(labels == predicted) > 0.95


def test_two_labels_are_enough_for_a_model():
    fitted = fit(training_set([(NEW, 0, "\train wind"), (NEW, 1, "\tvote law"), (NEW, UNLABELLED, "\t")]))
    assert answers(fitted, [(NEW, 0, "\twind"), (NEW, 1, "\tvote")])[1].tolist() == [0, 1]
    assert fitted.choices["calibrated_on"] == "nothing"
    assert "estimated_accuracy" not in fitted.choices


def test_two_hundred_categories_fit_under_the_cap():
    fitted = fit(training_set(articles(OLD, [15] * 200, telling=0.7)), OLD, max_weights=4_800_000, boosting_rounds=0)
    assert fitted.model.scorer.weights.size <= 4_800_000
    assert macro_f1(fitted, articles(OLD, [2] * 200, seed=3, telling=0.7)) > 0.9


def test_boosting_gains_weight_when_some_old_labels_mislead():
    swapped = [(OLD, 3 - category, tokens) for _, category, tokens in articles(NEW, [200] * 4, seed=5)]
    # With enough labels of its own, a period is never fitted without the other years.
    training = training_set(swapped + articles(NEW, [60] * 4, seed=2))
    boosted, pooled = (fit(training, boosting_rounds=rounds, enough_labels=50) for rounds in (10, 0))
    assert boosted.choices["expert_weights"]["boosted"] > boosted.choices["expert_weights"]["svm"]
    assert macro_f1(boosted, TEST) > macro_f1(pooled, TEST)


def test_other_years_are_left_out_only_if_they_contradict_the_period(few):
    swapped = [(OLD, 3 - category, tokens) for _, category, tokens in articles(NEW, [200] * 4, seed=5)]
    fitted = fit(training_set(swapped + QUOTA))
    assert (fitted.choices["other_years"], few[1].choices.get("other_years")) == ("left out", None)
    assert macro_f1(fitted, TEST) == pytest.approx(macro_f1(fit(training_set(QUOTA)), TEST), abs=0.03)


def test_copies_of_a_labelled_story_do_not_flatter_held_out_quality():
    copies = [(year, category, f"{tokens} wire{n}") for year, category, tokens in QUOTA for n in range(3)]
    training = training_set(copies)
    fitted = fit(training)
    labels, predicted, _ = answers(fitted, TEST)
    assert len(fitted.held_out.rows) == len(QUOTA)
    reported = np.mean(fitted.held_out.labels == training.labels[fitted.held_out.rows])
    assert reported == pytest.approx(np.mean(labels == predicted), abs=0.12)


def test_many_corrections_of_one_category_do_not_inflate_its_share():
    def outcome(seed):
        archive = articles(OLD, [200] * 4, 10 * seed) + hidden(articles(NEW, [700, 400, 200, 100], 10 * seed + 1))
        plain = fit(training_set(archive))
        labels, predicted, _ = answers(plain, more := articles(NEW, [0, 0, 400, 0], 7 + seed))
        corrections = [article for article, is_wrong in zip(more, labels != predicted, strict=True) if is_wrong]
        training = training_set(corrections + archive, picked=range(len(corrections)))
        corrected = fit(replace(training, biased=~training.representative))
        shares = (np.mean(answers(fitted, TEST)[1] == 2) for fitted in (corrected, fit(training)))
        return *shares, macro_f1(corrected, TEST) - macro_f1(plain, TEST)

    # With two thirds of the words replaced, one draw can go either way.
    share, unmarked, gain = np.mean([outcome(seed) for seed in range(8)], axis=0)
    assert share < 200 / 1400 + 0.07 and unmarked > 0.5
    assert gain > -0.01


def test_topics_gain_weight_only_when_they_match_the_labels(few):
    training, _ = few
    truth = {tokens: category for _, category, tokens in QUOTA + POOL}
    terms = np.array(training.documents.terms.to_pylist())
    texts = ["\t" + " ".join(terms[training.documents.take([row]).term_ids]) for row in range(len(training.years))]
    categories = np.array([truth[text] for text in texts if text in truth])
    noise = np.random.default_rng(0).random((len(categories), 4))
    perfect, useless = (
        fit(training, cluster=InlineCluster(lambda _, shares=shares: shares)).choices["topic_weight"]
        for shares in (np.eye(4)[categories] * (1 + noise), noise)
    )
    assert perfect > 0.8
    assert useless < 0.4


def test_a_period_with_a_hundred_labels_for_each_category_self_labels_without_topics():
    training = training_set(articles(OLD, [50] * 4) + articles(NEW, [100] * 4) + hidden(POOL))
    choices = fit(training, cluster=InlineCluster(lambda _: pytest.fail("LDA ran"))).choices
    assert "self-labelled svm" in choices["expert_weights"]


def test_a_period_gets_the_same_bytes_alone_or_with_others(few):
    training, alone = few
    settings = Settings(adaptive=AdaptiveSettings(topic_labels=False))
    _, together = adaptive.fit(training, [Period(OLD, OLD), Period(NEW, NEW)], settings, InlineCluster())
    assert together.model.to_bytes() == alone.model.to_bytes()


def test_a_thin_labelled_year_does_not_validate_the_unlabelled_years_that_share_its_period():
    training = training_set(articles(OLD - 1, [100] * 4, replaced=0) + articles(OLD, [15] * 4) + hidden(POOL))
    settings = Settings(adaptive=AdaptiveSettings(topic_labels=False))
    [fitted] = adaptive.fit(training, [Period(OLD, NEW)], settings, InlineCluster())
    assert (fitted.choices["calibrated_on"], len(fitted.held_out.rows)) == ("other years", 0)


def test_the_years_between_carry_a_model_to_a_year_that_shares_no_telling_word_with_the_labels():
    def year(number, replaced, seed=0):
        return articles(number, [200] * 4, seed, telling=0.5, replaced=replaced)

    archive, between = year(OLD, 0) + hidden(year(NEW, 62)), hidden(year(2003, 20) + year(2006, 40))
    direct, stepped = (
        macro_f1(fit(training_set(made)), year(NEW, 62, seed=3)) for made in (archive, archive + between)
    )
    assert direct < 0.35 and stepped > 0.55


def test_only_unlabelled_years_from_the_labels_to_the_period_are_between():
    others = [article for year in (1990, 2006, 2003, 2015) for article in articles(year, [60] * 4)]
    training = training_set(SOURCE + hidden(others + POOL))
    target = Target.of(training, Period(NEW, NEW), np.ones(len(training.years), bool))
    assert training.years[target.between].tolist() == [2003] * 240 + [2006] * 240


@pytest.mark.parametrize("made", [hidden(POOL), QUOTA + hidden(POOL), QUOTA], ids=["no labels", "a few", "all"])
def test_an_article_unlike_anything_labelled_gets_a_low_confidence(made):
    model = PeriodModel.from_bytes(fit(training_set(SOURCE + made)).model.to_bytes())
    telling = "\tc1w45 c1w50 c1w55"
    foreign = " ".join(f"foreign{number}" for number in range(100))
    labels, confidence = model.classify(Documents.from_tokens([telling, f"{telling} {foreign}"]))
    assert labels.tolist() == [1, 1]
    assert confidence[1] < 0.45 < 0.7 < confidence[0]


def test_a_subject_that_the_labels_lack_lowers_the_estimate_and_its_own_articles_most():
    old, quiet = (articles(OLD, [200] * 4, seed, telling=0.5) for seed in (0, 1))
    subject = [(NEW, 4, tokens.replace("c0w", "c4w")) for _, _, tokens in articles(OLD, [300, 0, 0, 0], 2, telling=0.5)]
    quiet = [(NEW, category, tokens) for _, category, tokens in quiet]
    without, fitted = (fit(training_set(old + hidden(made))) for made in (quiet, quiet + subject))
    assert fitted.choices["estimated_accuracy"]["estimate"] < without.choices["estimated_accuracy"]["estimate"] - 0.1
    assert answers(fitted, subject)[2].mean() < answers(fitted, quiet)[2].mean() - 0.25


@pytest.mark.parametrize("made", [hidden(POOL), QUOTA + hidden(POOL), POOL], ids=["no labels", "a few", "all"])
def test_the_estimated_accuracy_has_a_range_that_holds_the_truth(made):
    fitted = fit(training_set(SOURCE + made))
    labels, predicted, _ = answers(fitted, TEST)
    low, estimate, high = (fitted.choices["estimated_accuracy"][name] for name in ("low", "estimate", "high"))
    assert low < np.mean(labels == predicted) < high
    assert estimate == pytest.approx(answers(fitted, POOL if made is not POOL else TEST)[2].mean(), abs=0.02)


@pytest.mark.parametrize(("signal", "earns"), [(0, False), (40, True)], ids=["noise", "telling vectors"])
def test_the_encoder_has_weight_only_if_the_labels_show_that_it_helps(signal, earns):
    training, rng = training_set(SOURCE + QUOTA), np.random.default_rng(0)
    vectors = rng.normal(0, 20, (len(training.labels), 16)) + signal * np.eye(16)[training.labels]
    documents = replace(training.documents, embeddings=vectors.clip(-127, 127).astype(np.int8))
    model = fit(replace(training, documents=documents)).model
    assert model.embedding_scorer.weights.any() == earns
    assert np.array_equal(model.scorer.weights, fit(training).model.scorer.weights) != earns


def test_without_labels_the_encoder_keeps_a_weight_although_the_terms_settle_the_backtest():
    made = [(year, i % 3, f"\tw{year}c{i % 3} n{year}x{i // 3}") for year in (OLD, NEW) for i in range(120)]
    training = training_set(made[:120] + hidden(made[120:]))
    meanings = np.array(made)[np.random.default_rng(0).permutation(len(made)), 1].astype(int)
    vectors = (np.random.default_rng(0).normal(0, 10, (len(made), 3)) + 60 * np.eye(3)[meanings]).astype(np.int8)
    documents, new = replace(training.documents, embeddings=vectors), training.years == NEW
    guesses, confidence = fit(replace(training, documents=documents)).model.classify(documents.take(new))
    assert guesses.tolist() == meanings[new].tolist()
    assert confidence.min() > 0.4
