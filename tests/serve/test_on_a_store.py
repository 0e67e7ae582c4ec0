"""The service on a real store."""

import csv
import json
import re
import subprocess
from pathlib import Path

import psutil
import pytest

from driftcat.model.prediction import LOW_CONFIDENCE
from serving import eventually, serving
from support import by_id, driftcat, new_articles, published, read_jsonl, write_jsonl

PAGE = Path(__file__).parents[2] / "docs" / "serve.md"
MINIMUM = 0.9


@pytest.mark.scenario
def test_a_night_and_its_rollback_are_taken_up_under_load(store, tmp_path):
    articles = [*new_articles(40), {"id": "mute", "date": "2025", "text": "。。。"}]
    night, request = write_jsonl(tmp_path / "night.jsonl", articles), {"articles": articles, "top": 3}
    # Spark leaves its own variables in this process, under which a bare path could mean HDFS.
    with serving("--store", f"file:{store}") as service, service.under_load({"articles": articles[:2]}) as responses:
        first = service.call("/predict", request)[1]
        driftcat("reindex", night, "--store", store, "--set", f"publishing.min_confidence={MINIMUM}")
        eventually(lambda: responses[-1]["run"] == 2)
        second = service.call("/predict", request)[1]["predictions"]

        # The night's minimum holds for old articles too, and every way of asking gives the same answer.
        assert published(store).run.counts["models_fitted"] == 0
        stored = by_id(store, "predictions", "category", "confidence", "reason")
        assert all((category is None) == ((confidence or 0) < MINIMUM) for category, confidence, _ in stored.values())
        assert all(stored[one["id"]] == (one["category"], one["confidence"], one["reason"]) for one in second)
        driftcat("predict", night, "--store", store, "--output", tmp_path / "top.jsonl", "--top", 3)
        assert read_jsonl(tmp_path / "top.jsonl") == second
        withheld = next(one for one in second if one["reason"] == LOW_CONFIDENCE)
        explained = json.loads(driftcat("explain", withheld["id"], "--store", store, "--json").stdout)
        assert (explained["category"], explained["reason"]) == (None, LOW_CONFIDENCE)
        assert [other["category"] for other in explained["runners_up"][:3]] == withheld["categories"]

        driftcat("rollback", "--store", store, "--to", 1)
        eventually(lambda: responses[-1]["run"] == 3)
        assert service.call("/predict", request)[1] == first | {"run": 3}
        assert (service.health()["run"], service.health()["status"]) == (3, "ok")
        assert not psutil.Process(service.process.pid).children()
    assert {response["run"] for response in responses} == {1, 2, 3}


def test_a_spreadsheet_has_the_lists_only_with_top(first_build, tmp_path):
    feed = write_jsonl(tmp_path / "in.jsonl", [*new_articles(1), {"id": "undated", "date": "?", "text": "bank"}])

    def rows(*options):
        driftcat("predict", feed, "--store", first_build / "store", "--output", tmp_path / "out.csv", *options)
        return list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))

    assert list(rows()[0]) == ["id", "date", "category", "confidence", "model", "reason"]
    good, bad = rows("--top", 2)
    assert json.loads(good["categories"])[0] == good["category"]
    assert (len(json.loads(good["confidences"])), bad["categories"]) == (2, "[]")


def test_the_curl_example_gives_the_answer_shown(first_build):
    page = PAGE.read_text(encoding="utf-8")
    (example,), (shown,) = (re.findall(f"```{kind}.*?```", page, re.DOTALL) for kind in ("sh\ncurl", "json"))
    with serving("--store", f"file:{first_build / 'store'}") as service:
        command, replaced = re.subn("127.0.0.1:8000", f"127.0.0.1:{service.port}", example.strip("`")[2:])
        assert replaced == 1
        output = subprocess.run(["sh", "-c", f"export no_proxy='*'{command}"], capture_output=True, check=True).stdout
    (found,), (shown,) = (json.loads(text)["predictions"] for text in (output, shown.strip("`")[4:]))
    assert list(found) == list(shown)
    assert (found["category"], found["date"], len(found["categories"])) == (shown["category"], shown["date"], 2)
