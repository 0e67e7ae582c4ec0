import json
import unicodedata

import pytest

from driftcat.readers.records import CLEAR_LABEL

ARTICLE = {"id": "a", "date": "2012-03-05", "text": "本文"}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_each_record_is_kept_or_rejected_with_its_reason_and_raw_form(read):
    bad = [ARTICLE | {"date": "不明"}, ARTICLE | {"id": " "}, {"date": "2012", "text": "x"}, ARTICLE | {"text": ""}]
    records = read("a.jsonl", lines(*bad, ARTICLE, {}, dict.fromkeys(ARTICLE)))
    assert records.column("kind") == ["reject"] * 4 + ["article"]
    assert "不明" in records[0]["reason"]
    assert records.column("reason")[1:4] == ["no id", "no id", "no text"]
    assert [json.loads(raw) for raw in records.column("raw")[:4]] == bad


def test_a_title_alone_is_an_article(read):
    assert read("a.csv", "id,date,title,text\na,2012,見出し,\n").articles == [("a", "2012", "見出し", "", None)]


def test_an_id_and_a_category_are_a_label_and_a_blank_category_is_nothing(read):
    records = read("a.csv", "id,title,category,note\na,t,Sports ,x\nb,t,,x\nc,t,（None）,x\n")
    assert [(r["kind"], r["id"], r["category"]) for r in records] == [
        ("label", "a", "Sports"),
        ("label", "c", CLEAR_LABEL),
    ]


def test_a_label_can_stand_among_articles(read):
    records = read("a.csv", "id,date,text,category\na,2012,x,#N/A\nb,,,Sports\n")
    assert [(record["kind"], record["category"]) for record in records] == [("article", None), ("label", "Sports")]


def test_a_label_sheet_changes_labels_only(read):
    sheet = "id,date,title,text,suggestion,picked_by,category\na,###,t,cut…,x,random,Sports\nb,2012,t,text,x,model,\n"
    (label,) = read("sheet.csv", sheet)
    assert [label[name] for name in ("kind", "id", "text", "category", "picked_by")] == [
        *("label", "a", None, "Sports", "random")
    ]


def test_an_article_keeps_how_it_was_picked_and_when_it_was_updated(read):
    (record,) = read("a.jsonl", lines(ARTICLE | {"picked_by": "model", "updated_at": "2012-03-06T09:00+09:00"}))
    assert (record["picked_by"], record["updated_at"]) == ("model", "2012-03-06T00:00:00.000000Z")


@pytest.mark.parametrize(
    "header", ["id,date,category,confidence,model,reason", "id,category,origin,removed", "ID,Category,Confidence,Model"]
)
def test_guesses_fed_back_are_refused(read, header):
    names = header.split(",")
    assert "guesses" in read("a.csv", f"{header}\n{','.join('1' * len(names))}\n").refusal
    assert "guesses" in read("a.jsonl", lines(dict.fromkeys(names, "1"))).refusal


def test_an_archive_may_have_columns_named_model_and_confidence(read):
    assert read("a.jsonl", lines(ARTICLE | {"model": "Prius", "confidence": 1, "category": "cars"})).articles


def test_a_derived_id_depends_on_the_content_alone(read):
    first = read("a.csv", 'date,text,category\r\n2012/3/5,"一\r\n二",A\r\n2012/3/5,三,A\r\n')
    (second,) = read("b.jsonl", lines({"date": "2012-03-05", "text": "一\n二"}))
    assert first[0]["id"] == second["id"] != first[1]["id"]
    assert second["id_is_derived"]


def test_codes_stay_as_written(read):
    codes = ["007", "7", "7.0", "1.10", "1e3", "12345678901234567890123"]
    records = read("a.csv", "id,category\n" + "".join(f"{code},{code}\n" for code in codes))
    assert records.column("id") == records.column("category") == codes


def test_a_column_that_a_data_frame_made_decimal_is_whole_again(read):
    assert read("a.csv", "id,date,text,category\n1,2012,x,3.0\n2,2012,x,\n").column("category") == ["3", None]


def test_an_id_that_excel_rounded_is_rejected(read):
    assert "rounded" in read("a.csv", "id,category\n1.23457E+12,a\n")[0]["reason"]


def test_accents_are_composed_but_old_kanji_stay(read):
    text = unicodedata.normalize("NFD", "café がんばる") + "\ufa10"
    assert read("a.jsonl", lines(ARTICLE | {"text": text})).column("text") == ["café がんばる\ufa10"]


def test_half_an_emoji_costs_no_article(read):
    assert read("a.jsonl", lines(ARTICLE | {"text": "東京\ud800大阪"})).column("text") == ["東京 大阪"]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_an_article_over_the_limit_is_one_short_reject(read, name):
    long = "line\n" * 50_000
    table = f'id,date,text\na,2012,"{long}"\nb,2012,short\n'
    records = read(name, table if name == "a.csv" else lines(ARTICLE | {"text": long}, ARTICLE), max_characters=200_000)
    assert records.column("kind") == ["reject", "article"]
    assert "read.max_characters" in records[0]["reason"]
    assert len(records[0]["raw"]) <= 2_000


@pytest.mark.parametrize("word", ["NA", "NULL", "null", "NaN", "nan", "None", "N/A", "<NA>", "\\N", "#N/A"])
def test_a_null_word_in_a_table_is_an_empty_cell_and_is_counted(read, word):
    records = read("a.csv", f"id,date,title,text,category,note\na,2012,{word},x,{word},{word}\n")
    assert records.articles == [("a", "2012", "", "x", None)]
    ((warning, count),) = records.warnings.items()
    assert (f"read.real_values={word}" in warning, count) == (True, 2)


def test_null_words_are_counted_though_their_rows_say_nothing_and_are_no_ids(read):
    assert list(read("a.csv", "id,category\na,NA\nb,NA\n").warnings.values()) == [2]
    assert read("a.csv", "id,date,text\nNA,2012,x\n").column("reason") == ["no id"]


def test_a_null_word_is_a_name_by_a_setting_or_in_a_format_with_a_null(read):
    records = read("a.csv", "id,category\na,NA\nb,NULL\n", real_values="NA")
    assert records.column("category") == ["NA"]
    assert read("a.jsonl", lines(ARTICLE | {"category": "NA"})).column("category") == ["NA"]


@pytest.mark.parametrize(
    "never",
    ["0000-00-00 00:00:00", "NULL", 0, "0001-01-01T00:00:00", "1970-01-01 00:00:00", "9999-12-31", "2099-12-31"],
)
def test_a_revision_time_that_means_never_is_none(read, never):
    records = read("a.jsonl", lines(ARTICLE | {"modified": never}))
    assert (records.column("kind"), records.column("updated_at"), records.warnings) == (["article"], [None], {})


def test_an_unreadable_revision_time_costs_no_article_and_is_reported(read):
    records = read("a.jsonl", lines(ARTICLE | {"modified": "yes"}))
    assert records.articles
    assert ["'modified'" in warning for warning in records.warnings] == [True]


@pytest.mark.parametrize("day", ["2099-12-31", "2150", "1899-12-30", "1900-01-01", "1970-01-01T09:00+09:00"])
def test_a_placeholder_date_is_a_reject_with_its_id_unless_the_setting_keeps_it(read, day):
    content = lines(
        ARTICLE | {"date": day}, *(ARTICLE | {"date": real} for real in ("1899-12-29", "1970", "1970-01-02"))
    )
    records = read("a.jsonl", content)
    assert records.column("kind") == ["reject", "article", "article", "article"]
    assert (records[0]["id"], records[0]["is_well_formed"]) == ("a", True)
    assert read("a.jsonl", content, real_values=records[0]["reason"].rpartition("=")[2]).articles


def test_new_years_day_of_1970_is_real_in_an_archive_of_that_time(read):
    assert read("a.jsonl", lines(*(ARTICLE | {"date": f"1970-01-0{day}"} for day in range(1, 5)))).articles
