import json

import pytest

from driftcat.readers.formats import json_stream
from driftcat.readers.formats.json_text import range_rows
from driftcat.readers.formats.raw_file import RawFile
from driftcat.settings.reading import ReadSettings

ROWS = [{"id": "a", "date": "2012", "text": "一\u2028二", "items": [{"id": 0}]}, {"id": 2, "date": 2013, "text": "x"}]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES),
        "\r".join(LINES),
        "\n".join(line[:-1] + ", }" for line in LINES),
        "// exported\r\n" + ",\r\n  \r\n".join(LINES),
        json.dumps(ROWS),
        "// exported\n" + json.dumps(ROWS, indent=2),
        json.dumps({"title": "Feed", "items": ROWS}, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
    ],
)
def test_every_arrangement_gives_the_same_articles(read, name, content):
    assert read(name, content).articles == [("a", "2012", "", "一\u2028二", None), ("2", "2013", "", "x", None)]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_broken_line_is_one_reject(read, name):
    records = read(name, "\n".join(['{"id":', LINES[0], '{"id":"a"}', "[1]", "null", LINES[1], '{"id":']))
    assert records.column("kind") == ["reject", "article", "reject", "reject", "reject", "article", "reject"]
    assert records[0]["raw"] == '{"id":'


def test_a_wrapper_may_have_other_lists_or_no_articles(read):
    assert read("a.json", json.dumps({"data": [], "articles": ROWS})).column("id") == ["a", "2"]
    assert read("a.json", json.dumps({"articles": []})) == []


def test_a_cut_array_is_refused(read):
    assert "cut short" in read("a.json", json.dumps(ROWS)[:-5]).refusal


@pytest.mark.parametrize("form", ["{}", "[{}]"])
def test_numbers_stay_as_written(read, form):
    (record,) = read("a.json", form.format('{"id": 123456789012345678901234567890, "category": 1.10}'))
    assert (record["id"], record["category"]) == ("123456789012345678901234567890", "1.10")


def test_nan_is_no_category_and_a_list_gives_several(read):
    rows = [ROWS[1] | {"category": category} for category in (float("nan"), ["a"], ["a", "b"])]
    records = read("a.jsonl", "\n".join(map(json.dumps, rows)))
    assert [(r["kind"], r["categories"]) for r in records] == [
        ("article", None),
        ("article", ["a"]),
        ("article", ["a", "b"]),
    ]


def test_wherever_a_file_is_cut_each_line_is_read_once():
    content = "".join(f'{{"id": {number}}}\r\n' for number in range(12)).encode()
    source = RawFile("a.jsonl", content, ReadSettings())
    for size in range(1, 30):
        rows = [row for start in range(0, len(content), size) for row in range_rows(source, start, start + size)]
        assert [values["id"] for _, values, _ in rows] == list(range(12))
        positions = [position for position, _, _ in rows]
        assert positions == sorted(set(positions))


@pytest.mark.parametrize("text", [r"\ud83d\u6771\u4eac", r"a\ude00b", r"\ud83d\ude00", r"\\ud83d", "a\tb"])
def test_an_array_is_as_lenient_as_lines(read, text):
    line = f'{{"id": 1, "date": 2012, "text": "{text}", "category": NaN}}'
    assert read("a.json", f"[{line},]").articles == read("a.jsonl", line).articles


@pytest.mark.parametrize("chunk", [40, 41, 64, 1000])
def test_a_document_reads_alike_in_chunks_of_any_size(read, monkeypatch, chunk):
    monkeypatch.setattr(json_stream, "CHUNK_CHARACTERS", chunk)
    rows = [{"id": n, "date": 2012, "text": "東\\" * n + ".", "seen": [True, None, -1.5e-7]} for n in range(60)]
    document = json.dumps({"took": 123456, "hits": {"total": 60, "hits": rows}, "results": [1]}, indent=1)
    assert read("a.json", document).column("text") == [row["text"] for row in rows]


def test_a_records_own_list_is_no_wrapper(read):
    assert read("a.json", json.dumps({"items": [ROWS[1]]} | ROWS[0], indent=1)).column("id") == ["a"]
