"""A store in which an article has several categories."""

import pytest

from driftcat.sample import sample_articles
from support import (
    assert_consistent,
    assert_counted,
    by_id,
    contents,
    driftcat,
    new_articles,
    night,
    published,
    read_jsonl,
    with_lists,
)

ARTICLES = with_lists(sample_articles(per_year=150, all_labelled=True)[-300:])
SEVERAL = [article for article in ARTICLES if len(set(article["category"])) > 1]


def exported(store, *what):
    driftcat("export", *what, "--store", store, "--output", store.parent / "export.jsonl")
    return {row["id"]: row for row in read_jsonl(store.parent / "export.jsonl")}


def test_a_first_build_on_lists_and_a_night_of_corrections(spark, tmp_path):
    store = tmp_path / "store"
    run = night(store, "first", ARTICLES + new_articles(10))
    assert (run.settings["categories"]["multi_label"], run.archive["labels"], run.warnings) == (True, 300, [])
    labels = {article["id"]: sorted(set(article["category"])) for article in ARTICLES}
    assert by_id(store, "labels", "categories") == labels
    held_out = by_id(store, "held_out", "labels")
    assert held_out and held_out.items() <= labels.items()

    reordered, narrowed, cleared = SEVERAL[:3]
    corrections = [
        {"id": reordered["id"], "category": [name.upper() for name in reversed(labels[reordered["id"]])]},
        {"id": narrowed["id"], "category": narrowed["category"][0]},
        {"id": cleared["id"], "category": "(none)"},
        {"id": "new-0", "category": ["sports", "a typo", "sports"]},
    ]
    run = night(store, "night", corrections)
    assert (run.counts["changed_labels"], run.counts["models_fitted"], run.archive["labels"]) == (3, 0, 300)
    changes = exported(store, "changes", "--since", 1)
    assert changes.keys() - {cleared["id"]} == {narrowed["id"], "new-0"}
    assert changes["new-0"]["categories"] == ["a typo", "sports"]
    assert run.counts["changed_categories"] == len(changes)
    assert_consistent(store)


@pytest.mark.long
def test_a_store_is_converted_as_its_reject_says_and_then_renamed_removed_from_and_rolled_back(store):
    before, rows = contents(store), [article | {"id": f"list-{i}"} for i, article in enumerate(SEVERAL[:30])]
    run = night(store, "lists", rows + new_articles(1))
    assert run.counts["rejected"] == 30
    assert "30 records were rejected because they seem to have several categories" in run.warnings[0]
    assert "--full --set categories.multi_label=true" in by_id(store, "rejects", "reason")["list-0"]
    feed, convert = store.parent / "feed", ("--set", "categories.multi_label=true")
    assert "--full" in driftcat("reindex", feed, "--store", store, *convert, exits=2).output
    driftcat("reindex", feed, "--store", store, "--full", *convert)
    assert not published(store).rows("rejects")
    assert exported(store, "labels")["list-0"]["category"] == sorted(rows[0]["category"])
    refused = driftcat("reindex", "--store", store, "--full", "--set", "categories.multi_label=false", exits=2)
    assert "several categories" in refused.output

    ignored, merged, kept, *_ = published(store).run.archive["categories"]
    mapping = ("--set", f'categories.ignore=["{ignored}"]', "--set", f'categories.rename={{{merged}="{kept}"}}')
    extra = [new_articles(1, "all")[0] | {"category": [ignored, merged, kept]}]
    run = night(store, "mapped", extra, *mapping)
    labels = by_id(store, "labels", "categories")
    assert run.archive["labels"] == sum(names != [ignored] for names in labels.values())
    assert exported(store, "changes", "--since", 0)["all-0"]["categories"] == [kept]

    (store.parent / "ids.txt").write_text("list-0\n")
    driftcat("remove", store.parent / "ids.txt", "--store", store)
    assert_counted(store)
    driftcat("rollback", "--to", 1, "--store", store)
    assert contents(store) == before
    assert published(store).settings.categories.multi_label is False


@pytest.mark.long
def test_a_persons_label_has_its_ancestors_in_the_change_feed_and_a_listed_name_may_hold_a_comma(store, tmp_path):
    tree = tmp_path / "tree.csv"
    tree.write_text('category,parent\nnews,\nsports,news\n"sports, winter",sports\n')
    rows = new_articles(1, "plain", category="sports") + new_articles(1, "winter", category="sports, winter")
    night(store, "night", rows, "--set", f"categories.taxonomy={tree}")
    changes = exported(store, "changes", "--since", 1)
    assert changes["plain-0"]["categories"] == ["sports", "news"]
    assert set(changes["winter-0"]["categories"]) == {"sports, winter", "sports", "news"}
