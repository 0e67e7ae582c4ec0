from collections import Counter

from driftcat.ingest.label_checks import disallowed, object_to_one_off_labels
from driftcat.ingest.screening import Source
from driftcat.settings.job import CategorySettings
from support import by_id, new_articles, night


def refused(files, known=()):
    sources = {name: Source(labels=Counter(labels)) for name, labels in files.items()}
    object_to_one_off_labels(sources, known)
    return [name for name, source in sources.items() if source.problem]


def test_a_column_of_nearly_all_distinct_values_is_refused():
    headlines = [f"headline {number}" for number in range(30)]
    assert refused({"wrong": [*headlines, "a", "a"], "right": ["a", "b", "b", "rare"]}) == ["wrong"]
    assert refused({name: [name] for name in headlines}) == headlines
    assert refused({"one label for each known category": headlines}, known=headlines) == []
    assert refused({"a long tail": [*headlines, *["a"] * 100]}) == []


def test_a_label_is_allowed_in_any_spelling_and_under_the_category_map():
    settings = CategorySettings(allowed=("World",), rename={"Foreign": "World"}, ignore=("Ads",))
    assert disallowed(["world", "Foreign", "Ads", "Wrold"], settings) == ["Wrold"]


def test_a_category_that_is_not_allowed_is_a_reject(store):
    rows = [*new_articles(2, category="sports"), *new_articles(1, "typo", category="sprots")]
    run = night(store, "night", rows, "--set", 'categories.allowed=["sports"]')
    assert (run.counts["new_articles"], run.counts["models_fitted"]) == (2, 0)
    assert by_id(store, "rejects", "reason") == {"typo-0": "The category 'sprots' is not in categories.allowed."}
