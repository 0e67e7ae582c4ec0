from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import f1_score

from driftcat.errors import InputError
from driftcat.evaluation.corpus import Corpus, Draw
from driftcat.evaluation.grid import run_grid
from driftcat.evaluation.protocols import plan
from driftcat.evaluation.run import evaluate_corpus
from driftcat.evaluation.scores import MACRO, MICRO, score_table
from driftcat.features.documents import Documents
from driftcat.methods.inline import InlineCluster
from driftcat.model.period import Period
from driftcat.settings import Settings
from made_up_terms import drifting_tokens


def corpus_of(years, per_year=150):
    years = np.repeat(years, per_year)
    labels = np.arange(len(years)) % 3
    documents = Documents.from_tokens(drifting_tokens(labels, years, lasting=1))
    return Corpus({"nouns": documents, "all": documents}, years, labels, ("a", "b", "c"))


def settings_of(**evaluate):
    small = {"seeds": 1, "test_years": 1, "rounds": [2], "sizes": [5], "labelled_share": 0.3}
    return Settings(
        evaluate=small | evaluate,
        papers={"rounds": 2, "separate_folds": True, "biased_costs": [1], "positive_factors": [1, 4]},
        terms={"tune_independent": [0.5, 1]},
        lda={"topics": 3, "iterations": 2, "min_articles": 10, "search_members": [10, 30]},
    )


class Counting(InlineCluster):
    """Counts its work, and is interrupted once it has run `stop_after` experiments."""

    def __init__(self, stop_after=np.inf):
        super().__init__()
        self.experiments, self.topic_fits, self.stop_after = 0, 0, stop_after

    def map(self, task, shared, items):
        if self.experiments >= self.stop_after:
            raise KeyboardInterrupt
        results = super().map(task, shared, items)
        self.experiments += sum(not isinstance(result, dict) for result in results)
        return results

    def topic_shares(self, jobs):
        self.topic_fits += len(jobs)
        return super().topic_shares(jobs)


CORPUS = corpus_of([2000, 2001, 2002])


def guesses(corpus, settings, folder, cluster=None, software="one"):
    experiments = plan(np.unique(corpus.years).tolist(), settings)
    outcomes = run_grid(corpus, experiments, settings, cluster or InlineCluster(), folder, software)
    return {experiment: outcome.guesses.toarray().tolist() for experiment, outcome in outcomes.items()}


@pytest.mark.parametrize("protocol", ["2015", "2014", "rolling"])
def test_shuffling_the_test_labels_changes_no_prediction(protocol, tmp_path):
    settings, split = settings_of(protocol=protocol, new_labels=5), CORPUS.split(0, 0.4)

    def with_shuffled(rows, name):
        labels = CORPUS.labels.copy()
        labels[rows] = np.random.default_rng(0).permutation(labels[rows])
        return guesses(replace(CORPUS, labels=labels), settings, tmp_path / name)

    expected = guesses(CORPUS, settings, tmp_path / "original")
    assert with_shuffled(split.test_rows, "test") == expected
    # The same check notices labels that are used.
    assert all(found != expected[key] for key, found in with_shuffled(split.rows, "training").items())


def test_lists_are_drawn_at_random_and_scored_as_scikit_learn_does(tmp_path):
    years = np.repeat([2000, 2001], 300)
    first, second = np.random.default_rng(0).integers(3, size=(2, len(years)))
    parts = zip(
        drifting_tokens(first, years, lasting=1), drifting_tokens(second, years, lasting=1, seed=1), strict=True
    )
    documents = Documents.from_tokens([f"{one} {other.strip()}" for one, other in parts])
    truth = np.eye(3, dtype=bool)[first] | np.eye(3, dtype=bool)[second]
    corpus = Corpus({"all": documents}, years, first, ("a", "b", "c"), sparse.csr_array(truth))
    settings = settings_of(protocol="rolling", methods=["pooled", "adaptive"], new_labels=20)
    experiments, split = plan([2000, 2001], settings), corpus.split(0, 0.4)
    archive = split.archive(experiments[0].draw, "all")
    assert archive.members[archive.years == 2001].sum() == pytest.approx(3 * 20, abs=8)
    assert archive.counts(settings).labels.total() == np.sum(archive.labels >= 0)

    with_tts = settings_of(protocol="rolling", methods=["pooled", "tts"])
    assert "Left out tts" in evaluate_corpus(corpus, with_tts, InlineCluster(), tmp_path, "other").facts[-1]

    outcomes = run_grid(corpus, experiments, settings, InlineCluster(), tmp_path, "one")
    scores = score_table(corpus, outcomes, 0.4).set_index(["variant", "category"]).f
    for (_, variant, _, draw, _), outcome in outcomes.items():
        compared = truth[split.tested(draw.target)], outcome.guesses.toarray()
        assert scores[variant.name, MICRO] == pytest.approx(f1_score(*compared, average="micro"))
        assert scores[variant.name, MACRO] == pytest.approx(f1_score(*compared, average="macro"))
        # With one category for each article, it could be 0.75 at most.
        assert scores[variant.name, MICRO] > 0.8


def test_the_2015_draw_is_a_tenth_labelled_half_unlabelled_and_two_fifths_tested():
    corpus = corpus_of([2000, 2001], per_year=3_000)
    split = corpus.split(0, 0.4)
    (experiment,) = plan([2000, 2001], Settings(evaluate={"studies": ["table"], "methods": ["pooled"], "seeds": 1}))[1:]
    rows, labels = split.drawn(experiment.draw)
    old = corpus.years[rows] == 2000
    assert np.bincount(labels[old] + 1) == pytest.approx([1_500, 100, 100, 100], abs=6)
    assert np.bincount(labels[~old] + 1).tolist() == [pytest.approx(1_650, abs=6), 50, 50, 50]
    assert len(split.tested(experiment.draw.target)) == pytest.approx(1_200, abs=6)
    assert not set(rows) & set(split.test_rows)


def test_the_copies_of_a_story_stay_on_one_side_of_the_split():
    stories = np.arange(600) % 200
    # Each copy has a word of its own, and a later year.
    tokens = ["\t" + " ".join(f"{story}-{n}" for n in range(30)) + f" own{row}" for row, story in enumerate(stories)]
    corpus = Corpus({"all": Documents.from_tokens(tokens)}, 2000 + np.arange(600) // 200, stories % 2, ("a", "b"))
    split = corpus.split(0, 0.4)
    assert not set(stories[split.rows]) & set(stories[split.test_rows])
    assert (len(split.rows), len(split.test_rows)) == (360, 240)


def test_a_category_written_to_one_form_is_still_both_trained_and_tested():
    labels = np.arange(200) % 2
    documents = Documents.from_tokens([["\train then sun", "\tshares rose today"][label] for label in labels])
    split = Corpus({"all": documents}, np.full(200, 2000), labels, ("a", "b")).split(0, 0.4)
    assert set(split.labels) == set(labels[split.test_rows]) == {0, 1}


def test_a_draw_keeps_to_its_size_and_its_years():
    rows, labels = CORPUS.split(0, 0.4).drawn(Draw((2000,), Period(2002, 2002), new_labels=0, size=7))
    assert np.bincount(labels + 1).tolist() == [90, 7, 7, 7]
    assert set(zip(CORPUS.years[rows], labels >= 0, strict=True)) == {(2000, True), (2002, False)}


def test_the_papers_take_each_year_by_itself_and_the_default_method_asks_the_planner(tmp_path):
    settings = settings_of(studies=["table"], methods=["adaptive", "tbtl"], new_labels=5)
    outcomes = run_grid(CORPUS, plan([2000, 2001, 2002], settings), settings, InlineCluster(), tmp_path, "one")
    guessed_years = {e.variant.method: set(CORPUS.years[outcome.pseudo_rows]) for e, outcome in outcomes.items()}
    assert guessed_years == {"tbtl": {2002}, "adaptive": {2000, 2001, 2002}}


@pytest.mark.parametrize(
    ("years", "targets"),
    [
        (range(1991, 2013), ["1991-2000", "2001", "2010"]),
        (range(2010, 2021), ["2010-2014", "2015", "2020"]),
        ([5], ["5"]),
    ],
)
def test_the_2014_test_sets(years, targets):
    experiments = plan(years, Settings(evaluate={"protocol": 2014}))
    assert list(dict.fromkeys(str(experiment.draw.target) for experiment in experiments)) == targets


def test_rolling_never_trains_on_the_future():
    draws = {experiment.draw for experiment in plan([1, 2, 3], Settings(evaluate={"protocol": "rolling"}))}
    assert {(draw.sources, draw.target.first) for draw in draws} == {((1,), 2), ((1,), 3), ((1, 2), 3)}


@pytest.mark.parametrize("protocol", ["2015", "2014", "rolling"])
def test_the_baseline_and_the_default_method_stand_in_every_study(protocol):
    experiments = plan(range(2000, 2012), Settings(evaluate={"protocol": protocol}))
    places = {(e.study, e.seed, e.draw.target, e.x) for e in experiments}
    for method in ("pooled", "adaptive"):
        assert {(e.study, e.seed, e.draw.target, e.x) for e in experiments if e.variant.method == method} == places


def test_an_interrupted_grid_resumes_and_fits_each_years_topics_once(tmp_path):
    settings = settings_of(studies=["table"], methods=["svm", "tbtl"], test_years=3, new_labels=5)
    whole, first, second, third = Counting(), Counting(stop_after=4), Counting(), Counting()
    expected = guesses(CORPUS, settings, tmp_path / "whole", whole)
    with pytest.raises(KeyboardInterrupt):
        guesses(CORPUS, settings, tmp_path, first)
    assert guesses(CORPUS, settings, tmp_path, second) == guesses(CORPUS, settings, tmp_path, third) == expected
    assert 0 < first.experiments < whole.experiments == first.experiments + second.experiments == 12
    assert third.experiments == 0
    assert [cluster.topic_fits for cluster in (whole, first, second, third)] == [3, 3, 0, 0]


def test_a_changed_setting_or_label_reruns_only_what_depends_on_it(tmp_path):
    settings = settings_of(protocol="rolling", methods=["pooled", "tts"])
    other = settings.model_copy(update={"papers": settings.papers.model_copy(update={"neighbours": (3,)})})
    runs = [(CORPUS, settings), (CORPUS, other), (replace(CORPUS, labels=np.roll(CORPUS.labels, 1)), settings)]
    clusters = [Counting() for _ in runs]
    for run, cluster in zip(runs, clusters, strict=True):
        guesses(*run, tmp_path, cluster)
    assert [cluster.experiments for cluster in clusters] == [2, 1, 2]


def test_other_software_reuses_no_experiment_and_no_topics(tmp_path):
    settings, clusters = settings_of(studies=["table"], methods=["svm"], new_labels=5), [Counting() for _ in range(3)]
    for software, cluster in zip(["one", "other", "one"], clusters, strict=True):
        guesses(CORPUS, settings, tmp_path, cluster, software)
    assert [(cluster.experiments, cluster.topic_fits) for cluster in clusters] == [(2, 3), (2, 3), (0, 0)]


@pytest.mark.parametrize("protocol", ["2015", "2014"])
def test_a_single_year_can_be_evaluated(protocol, tmp_path):
    tables = evaluate_corpus(corpus_of([2000]), settings_of(protocol=protocol), InlineCluster(), tmp_path, "one").tables
    assert tables["seeds"]["mean"].min() > 0.7


def test_nothing_to_test_is_an_error(tmp_path):
    with pytest.raises(InputError, match="two years"):
        evaluate_corpus(corpus_of([2000]), settings_of(protocol="rolling"), InlineCluster(), tmp_path, "one")


def test_a_large_cluster_gets_work_for_every_core_however_slow_the_experiments(tmp_path, monkeypatch):
    monkeypatch.setattr("driftcat.evaluation.grid.BATCH_SECONDS", 0)
    batches = []

    class Large(InlineCluster):
        cores = 5

        def map(self, task, shared, items):
            batches.append(len(items))
            return super().map(task, shared, items)

    guesses(CORPUS, settings_of(studies=["distance"], methods=["pooled"], test_years=3), tmp_path, Large())
    assert len(batches) == 1 and batches[0] > Large.cores
