import random
from itertools import count

import pyarrow as pa
import pytest

from driftcat.features.documents import Documents
from driftcat.monitoring.search import Search
from driftcat.monitoring.subjects import NO_SUBJECT, Subjects
from made_up_news import NEW_SUBJECT, news, subject_terms


def tokens(articles):
    return pa.array([f"\t{article['text']}" for article in articles])


def search(recent, labelled=None, run=1, first_number=1, earlier=None):
    recent = random.Random(0).sample(recent, len(recent))
    table = pa.table({"date": [article["date"] for article in recent], "tokens": tokens(recent)})
    return Search(0, run, count(first_number), earlier).find(table, tokens(labelled or news("2020-01", 600)))


@pytest.fixture(scope="module")
def found():
    return search(news("2024-01", 400, new=60))


def test_a_subject_is_named_by_its_terms_and_takes_in_articles_that_the_search_never_saw(found):
    (subject,) = found.found
    assert set(subject.terms) <= set(subject_terms(NEW_SUBJECT))
    later = Documents.from_tokens(tokens(news("2024-02", 400, new=100)))
    numbers = Subjects.from_bytes(found.to_bytes()).assign(later)
    assert (numbers[:100] == subject.number).mean() > 0.9
    assert (numbers[100:] == NO_SUBJECT).mean() > 0.98


@pytest.mark.parametrize("seed", range(3))
def test_more_of_the_same_is_no_subject(seed):
    assert search(news("2024-01", 400, seed=seed)) is None


@pytest.mark.parametrize("seed", range(5))
def test_a_subject_is_found_whole_among_a_few_articles(seed):
    assert len(search(news("2024-01", 200, new=60, seed=seed), labelled=news("2020-01", 300)).found) == 1


def test_a_subject_that_the_labelled_articles_have_is_not_new():
    assert search(news("2024-01", 400, new=60), labelled=news("2020-01", 600, new=40)) is None


def test_a_small_subject_counts_only_while_it_fills_the_latest_articles():
    usual = news("2024-06", 1600)
    assert search(usual + news("2024-07", 200, new=50))
    assert search(usual + news("2024-05", 200, new=50)) is None


def test_a_subject_keeps_its_number_and_its_run_in_the_next_search(found):
    again = search(news("2024-01", 400, new=60) + news("2024-02", 200, new=60), run=9, first_number=2, earlier=found)
    assert [(subject.number, subject.found_run) for subject in again.found] == [(1, 1)]


@pytest.mark.parametrize("text", ["", "the 2024", "unseen"])
def test_articles_with_next_to_no_terms_do_no_harm(text):
    bare = [article | {"text": text} for article in news("2024-01", 120)]
    assert search(bare, labelled=bare) is None
    subjects = search(bare)
    assert subjects is None or [subject.terms for subject in subjects.found] == [["unseen"]]
