from collections import Counter

from driftcat.ingest.label_checks import disallowed, object_to_one_off_labels, object_to_too_many_categories
from driftcat.ingest.sources import Source
from driftcat.readers.categories import MAX_CATEGORIES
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
    assert refused({name: [name] for name in headlines} | {day: ["a"] for day in range(100)}) == []


def test_the_limit_on_categories_counts_the_store_and_all_the_files():
    def set_aside(**files):
        sources = {name: Source(labels=Counter(labels)) for name, labels in files.items()}
        object_to_too_many_categories(sources, [f"c{number}" for number in range(MAX_CATEGORIES - 1)])
        return [name for name, source in sources.items() if source.problem]

    assert set_aside(first=["one"], second=["ONE", "C7"]) == []
    assert set_aside(first=["one"], second=["two"], third=["c7"]) == ["first", "second"]


def test_a_label_is_allowed_in_any_spelling_and_under_the_category_map():
    settings = CategorySettings(allowed=("World",), rename={"Foreign": "World"}, ignore=("Ads",))
    assert disallowed(["world", "Foreign", "Ads", "Wrold"], settings) == ["Wrold"]


def test_a_category_that_is_not_allowed_is_a_reject(store):
    rows = [*new_articles(2, category="sports"), *new_articles(1, "typo", category="sprots")]
    run = night(store, "night", rows, "--set", 'categories.allowed=["sports"]')
    assert (run.counts["new_articles"], run.counts["models_fitted"]) == (2, 0)
    assert by_id(store, "rejects", "reason") == {"typo-0": "The category 'sprots' is not in categories.allowed."}
