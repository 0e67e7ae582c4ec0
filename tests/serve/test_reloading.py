from dataclasses import replace

import pytest

from driftcat.model.period import Period
from driftcat.serve import reloading
from driftcat.serve.reloading import ServedModel
from driftcat.serve.sources import FileSource
from made_up_model_file import FILE
from made_up_models import model_that_knows
from serving import eventually, serving

PERIOD = Period(2011, 2021)
NEXT = replace(
    FILE, run=4, models={PERIOD: model_that_knows({"地震": "weather", "学校": "society"}, PERIOD).to_bytes()}
)


@pytest.fixture
def path(tmp_path):
    FILE.write(path := tmp_path / "archive.model")
    return path


def test_a_file_that_is_copied_over_slowly_fails_no_request(path, tmp_path):
    NEXT.write(tmp_path / "next.model")
    content = (tmp_path / "next.model").read_bytes()
    with serving("--model", path) as service, service.under_load({"articles": [{"text": "地震"}]}) as responses:
        eventually(lambda: responses)
        with path.open("wb", buffering=0) as file:
            file.write(content[: len(content) // 2])
            eventually(lambda: service.health()["status"] == "stale")
            assert service.health()["run"] == 3
            assert "damaged" in service.health()["error"]
            file.write(content[len(content) // 2 :])
        eventually(lambda: responses[-1]["run"] == 4)
        assert (service.health()["status"], service.health()["error"]) == ("ok", None)
    assert {(one["run"], one["predictions"][0]["category"]) for one in responses} == {(3, "society"), (4, "weather")}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.unlink(),
        lambda path: replace(NEXT, tokenizer={}).write(path),
        lambda path: replace(NEXT, models=NEXT.models | {Period(1990, 1999): b"not a model"}).write(path),
    ],
    ids=["missing", "another tokenizer", "one bad period"],
)
def test_a_model_that_could_not_answer_is_not_taken_up(path, spoil):
    served = ServedModel(FileSource(path))
    spoil(path)
    served.refresh()
    assert (served.health.status, served.health.run) == ("stale", 3)
    assert served.model.predict(["地震"])[0].category == "society"


def test_an_unchanged_file_is_read_again_only_after_a_failure(path, monkeypatch):
    served = ServedModel(FileSource(path))
    first = served.model
    monkeypatch.setattr(reloading, "RETRY_SECONDS", 0)
    served.refresh()
    assert served.model is first
    NEXT.write(path)
    with monkeypatch.context() as outage:
        outage.setattr(FileSource, "read", lambda _: path.with_name("unmounted").read_bytes())
        served.refresh()
    assert served.health.status == "stale"
    served.refresh()
    assert (served.health.status, served.health.run) == ("ok", 4)
