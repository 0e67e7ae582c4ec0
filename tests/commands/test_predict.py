import subprocess
import sys

import pytest

from support import ARCHIVE, driftcat, new_articles, read_jsonl, write_jsonl


@pytest.fixture
def feed(tmp_path):
    odd = [
        {"id": "undated", "date": "?", "text": "bank"},
        {"id": "only a label", "category": "science"},
        {"id": "unknown terms", "date": "1999", "title": " <b>=qq</b> ", "text": "zzzz\r\n"},
        {"date": "2031-01-01", "text": ARCHIVE[0]["text"]},
    ]
    write_jsonl(tmp_path / "feed" / "a.jsonl", [*new_articles(6), *odd, *ARCHIVE[:3]])
    write_jsonl(tmp_path / "feed" / "b.jsonl", [{"id": "set aside", "date": "?", "text": "bank"}])
    (tmp_path / "feed" / "c.csv").write_text("id,date,text,category\n007,2024/3/1,選挙 election,NA\n", "cp932")
    return tmp_path / "feed"


def test_one_process_answers_as_spark_does(first_build, feed, tmp_path, monkeypatch):
    def predicted():
        output = tmp_path / "out.jsonl"
        said = driftcat("predict", feed, "--store", first_build / "store", "--output", output, "--top", 2, exits=2)
        return read_jsonl(output), [line.partition(" ")[2] for line in said.stderr.splitlines()]

    rows, messages = predicted()
    monkeypatch.setattr("driftcat.commands.predict.SMALL_BYTES", 0)
    assert predicted() == (rows, messages)
    assert [row["id"] for row in rows[-3:]] == ["007", "undated", "only a label"]
    assert any("b.jsonl was set aside" in message for message in messages)


def test_a_small_local_input_needs_no_spark(first_build, feed, tmp_path):
    code = "import sys; sys.modules['pyspark'] = None; from driftcat.cli.main import main; main()"
    arguments = ["predict", feed / "a.jsonl", "--store", first_build / "store", "--output", tmp_path / "out.jsonl"]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True)
    assert len(read_jsonl(tmp_path / "out.jsonl")) == 12
