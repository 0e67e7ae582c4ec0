import pytest

EXPECTED = [("1", "2012", "t", "x", "c")]


@pytest.mark.parametrize(
    "header",
    [
        "記事ID,日付,見出し,本文,カテゴリ",
        " ID ,Published At,HEADLINE,Body,Label",
        "ｉｄ,掲載日,ﾀｲﾄﾙ,本　文,ジャンル",
        "articleId,pubDate,title,content,section",
    ],
)
def test_the_usual_names(read, header):
    assert read("a.csv", f"{header}\n1,2012,t,x,c\n").articles == EXPECTED


def test_the_plain_name_wins_over_others(read):
    assert (
        read("a.csv", "_id,id,year,date,title,body,text,topic,category\n0,1,1999,2012,t,b,x,p,c\n").articles == EXPECTED
    )


def test_a_setting_names_any_column_and_spares_files_without_it(read):
    columns = {"text": "Genko", "category": "text"}
    assert read("a.csv", "id,date,title,genko,text\n1,2012,t,x,c\n", columns=columns).articles == EXPECTED
    assert read("b.csv", "id,date,title,body,label\n1,2012,t,x,c\n", columns=columns).articles == EXPECTED


@pytest.mark.parametrize(
    ("header", "fix"),
    [
        ("id,date,title,genko,category", "read.columns.text"),
        ("id,date,genko,other,category", "read.columns.text"),
        ("id,when,title,text,category", "read.columns.date"),
        ("id,date,body,content,category", "read.columns.text"),
        ("id,date,text,text,category", "two columns are named 'text'"),
        ("a,b,c,d,e", "no header"),
    ],
)
def test_columns_that_cannot_be_told_refuse_the_file_and_name_the_fix(read, header, fix):
    assert fix in read("a.csv", f"{header}\n1,2012,t,x,c\n").refusal


def test_label_studios_task_numbers_are_no_ids(read):
    records = read("a.csv", "annotation_id,article_id,category,id,lead_time\n5,901,c,1,2.5\n")
    assert records.column("id") == ["901"]
    assert ["'article_id'" in warning and "'id'" in warning for warning in records.warnings] == [True]

    content = "annotation_id,category,id,lead_time\n5,c,1,2.5\n"
    assert "read.columns.id" in read("a.csv", content).refusal
    assert read("a.csv", content, columns={"id": "id"}).column("id") == ["1"]


def test_a_second_id_that_differs_goes_with_the_record_until_a_setting_chooses(read):
    content = "id,doc_id,category\n1,901,c\n2,2,c\n"
    records = read("a.csv", content)
    assert (records.column("id"), records.column("other_id")) == (["1", "2"], ["901", None])
    assert ["'id' and 'doc_id'" in warning for warning in records.warnings] == [True]

    records = read("a.csv", content, columns={"id": "doc_id"})
    assert (records.column("id"), records.column("other_id"), records.warnings) == (["901", "2"], [None, None], {})
