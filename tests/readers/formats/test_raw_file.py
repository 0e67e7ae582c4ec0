import gzip

import pytest
from pydantic import ValidationError

from driftcat.settings.reading import ReadSettings

TABLE = "id,date,text\r\n1,2012,{}\r\n"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((encoding, "東京で会議") for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932", "euc-jp")),
        ("cp932", "髙橋①㈱"),
        ("cp932", "経済のﾆｭｰｽです"),
    ],
)
def test_encodings_need_no_setting(read, encoding, text):
    assert read("a.csv", TABLE.format(text).encode(encoding)).column("text") == [text]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("form", ["{}\n", "[{}]"])
def test_json_in_any_of_them_loses_no_record(read, encoding, form):
    content = form.format('{"id": 1, "date": 2012, "text": "能力の表示"}').encode(encoding)
    assert read("a.json", content).column("text") == ["能力の表示"]


@pytest.mark.parametrize("text", ["It’s a café", "£4", "“Müller” – no"])
def test_english_excels_csv_is_read_and_the_user_is_told_how(read, text):
    content = TABLE.format(text).encode("cp1252")
    records = read("a.csv", content)
    assert records.column("text") == [text]
    assert ["read.encoding" in warning for warning in records.warnings] == [True]
    assert not read("a.csv", content, encoding="cp1252").warnings


@pytest.mark.parametrize("encoding", ["cp932", "euc-jp"])
def test_japanese_labels_on_english_text_are_enough_to_tell(read, encoding):
    content = "id,date,text,category\n" + "1,2012,The bank left its rates as they were on Monday.,経済\n" * 9
    assert set(read("a.csv", content.encode(encoding)).column("category")) == {"経済"}


@pytest.mark.parametrize("word", ["Müller", "Zürich", "Bogotá’s", "Türk", "Malmöer"])
def test_a_lone_accented_word_is_never_misread_in_silence(read, word):
    assert "read.encoding" in "".join(read("a.csv", TABLE.format(word).encode("cp1252")).warnings)
    assert not read("a.csv", TABLE.format("東京で会議がありました").encode("cp932")).warnings


def test_the_setting_names_any_other_encoding(read):
    assert read("a.csv", TABLE.format("Москва").encode("cp1251"), encoding="cp1251").column("text") == ["Москва"]


@pytest.mark.parametrize(("encoding", "text"), [("cp1252", "It’s a café"), ("cp932", "東京で会議"), ("utf-8", "é")])
def test_only_the_last_row_may_show_the_encoding(read, encoding, text):
    content = TABLE.format("x" * 200_000) + "2,2012,The team won.\r\n" * 3_000 + f"3,2012,{text}\r\n"
    assert read("a.csv", content.encode(encoding))[-1]["text"] == text


def test_shift_jis_means_cp932_and_spares_files_that_are_plainly_unicode(read):
    for encoding in ("cp932", "utf-8", "utf-16"):
        assert read("a.csv", TABLE.format("髙橋①").encode(encoding), encoding="Shift_JIS").column("text") == ["髙橋①"]


def test_undecodable_bytes_refuse_a_table(read):
    content = TABLE.format("東京" * 50_000).encode() + "2,2012,東京\r\n".encode("cp932")
    assert "read.encoding" in read("a.csv", content).refusal


@pytest.mark.parametrize("text", ["東京で会議がありました", "café"])
def test_undecodable_bytes_cost_one_json_line(read, text):
    line = f'{{"id": 1, "date": 2012, "text": "{text}"}}\n'.encode()
    records = read("a.jsonl", line + line.replace(b'"}', b'\xe9"}'))
    assert records.column("text") == [text, None]
    assert "read.encoding" in records[1]["reason"]


def test_gzip_is_read_and_a_cut_one_is_refused(read):
    content = gzip.compress(TABLE.format("東京で会議").encode("cp932"))
    assert read("a.CSV.gz", content).column("text") == ["東京で会議"]
    assert "cut short" in read("a.csv.gz", content[:-10]).refusal


@pytest.mark.parametrize("settings", [{"encoding": "klingon"}, {"encoding": "zip"}, {"time_zone": "Tokyo"}])
def test_a_bad_setting_is_refused_before_any_file_is_read(settings):
    with pytest.raises(ValidationError):
        ReadSettings(**settings)
