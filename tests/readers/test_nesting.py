import json

import pytest

FIELDS = {"id": "7", "date": "2012-03-05", "text": "x", "category": "c"}
EXPECTED = [("7", "2012-03-05", "", "x", "c")]


@pytest.mark.parametrize(
    "row",
    [
        {"_id": {"$oid": "7"}, "date": {"$date": {"$numberLong": "1330905600000"}}, "text": "x", "category": "c"},
        {"id": 7, "date": "2012-03-05", "title": {"rendered": ""}, "content": {"rendered": "x"}, "categories": ["c"]},
        FIELDS | {"category": [{"id": 3, "name": "c"}], "text": [{"type": "paragraph", "text": "x"}]},
        {"_id": "7", "_index": "news", "_source": {"date": "2012-03-05", "body": "x", "label": "c"}},
        {"id": 1, "created_at": "2026-01-10", "data": {"article_id": 7, "published": "2012-03-05", "text": "x"}}
        | {"category": "c"},
    ],
)
def test_the_common_wrappers_need_no_setting(read, row):
    assert read("a.jsonl", json.dumps(row)).articles == read("a.json", json.dumps([row])).articles == EXPECTED


@pytest.mark.parametrize("label", ["tags.0.slug", "tags.slug"])
def test_a_dotted_path_reaches_any_field(read, label):
    row = {"id": 7, "Meta": {"times": {"first": "2012-03-05"}}, "content": {"plain": "x"}, "tags": [{"slug": "c"}]}
    columns = {"date": "meta.times.first", "text": "content.plain", "category": label}
    assert read("a.jsonl", json.dumps(row), columns=columns).articles == EXPECTED
    assert read("b.jsonl", json.dumps(FIELDS), columns=columns).articles == EXPECTED


def test_a_column_may_have_a_dot_in_its_own_name(read):
    content = "id,date,a,a.b,category\n7,2012-03-05,y,x,c\n"
    assert read("a.csv", content, columns={"text": "a.b"}).articles == EXPECTED


def test_an_unknown_object_is_a_reject_that_names_the_setting(read):
    (record,) = read("a.jsonl", json.dumps(FIELDS | {"text": {"name": "n", "ja": "x"}}))
    assert (record["id"], "read.columns.text" in record["reason"]) == ("7", True)


def test_a_folder_supplies_only_what_the_rows_lack(read):
    assert read("category=A%2FB/run=1/a.csv", "id,date,text\n1,2012,x\n").column("category") == ["A/B"]
    assert read("year=2011/category=nan/a.csv", "id,text\n1,x\n").articles == [("1", "2011", "", "x", None)]
    content = "id,published,text,section\n7,2012-03-05,x,c\n"
    assert read("date=2026-01-15/category=inbox/a.csv", content).articles == EXPECTED


def test_a_folder_gives_a_label_by_a_loose_name_only_with_the_setting(read):
    name, content = "topic=feed/a.csv", "id,date,text\n1,2012,x\n"
    records = read(name, content)
    assert records.column("category") == [None]
    assert ["read.columns.category=topic" in warning for warning in records.warnings] == [True]
    assert read(name, content, columns={"category": "topic"}).column("category") == ["feed"]
