import os
import random

import pytest

from driftcat.readers.files import read_local

SAMPLES = {
    "a.csv": 'id,date,text\n1,5/25/2012,"東京\n""大阪"""\n2,2012,x\n',
    "a.jsonl": '{"id": 1, "date": "2012-03-05", "text": "x", "updated_at": 1330905600}\n{"id": 2, "category": 1.5}\n',
    "a.json": '{"articles": [{"id": 1, "date": "2012-03-05", "text": ["東京", "大阪"]}]}',
    "a.txt": "＼ＩＤ＼１\n＼Ｃ０＼９５０１０１１４０\n＼Ｔ２＼本文\n",
}


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "feed.jsonl.part"])
def test_a_file_of_unknown_kind_is_refused_not_skipped(read, name):
    assert "not a kind of file" in read(name, SAMPLES["a.jsonl"]).refusal


@pytest.mark.parametrize("name", SAMPLES)
def test_without_a_suffix_the_content_tells_the_format(read, name):
    assert read("part-00000", SAMPLES[name]).column("id") == read(name, SAMPLES[name]).column("id") != [None]


@pytest.mark.parametrize("name", SAMPLES)
def test_an_empty_file_has_no_records(read, name):
    assert read(name, "") == read(name, "\r\n") == []


def test_a_file_that_has_gone_is_refused(tmp_path):
    assert read_local(tmp_path / "gone.csv")["kind"].to_pylist() == ["refusal"]


def test_a_name_that_is_not_utf8_is_shown_as_japanese_windows_meant_it(read):
    folder = os.fsdecode("経済".encode("cp932"))
    content = "http://news.example.com/1\n2012-03-05\n見出し\n本文\n"
    (record,) = read(f"{folder}/1.txt", content)
    assert (record["source"].endswith("/経済/1.txt"), record["category"]) == (True, "経済")

    (namesake,) = read("経済/1.txt", content)
    assert read(f"{folder}/1.txt", content)[0]["source"] != namesake["source"]


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_becomes_rows_and_never_an_exception_or_a_replacement_character(read, name):
    rng = random.Random(0)
    kinds = set()
    for _ in range(100):
        content = bytearray(SAMPLES[name].encode())
        start = rng.randrange(len(content))
        content[start : start + rng.randrange(8)] = rng.choices(b'"\n\r,{}[]\\\x00\xff\xe3a1', k=rng.randrange(3))
        records = read(name, bytes(content))
        kinds |= set(records.column("kind"))
        assert not any("\ufffd" in (text or "") for text in records.column("text"))
    assert {"article", "reject"} <= kinds
