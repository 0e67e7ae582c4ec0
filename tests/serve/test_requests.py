"""What callers send, to one running service."""

import json
import random
from dataclasses import replace

import pytest

from driftcat.model.prediction import NO_TERMS
from driftcat.model.predictor import Model
from driftcat.serve.messages import MAX_ARTICLES, MAX_BODY_BYTES, PredictRequest, Refusal
from driftcat.serve.predicting import answer
from made_up_model_file import FILE
from serving import serving

SECRET = "embargoed takeover"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    FILE.write(path := tmp_path_factory.mktemp("serve") / "archive.model")
    with serving("--model", path) as running:
        yield running
        assert "embargoed" not in running.log.read_text()


def predictions(service, *articles, **options):
    status, response = service.call("/predict", {"articles": articles, **options})
    assert status == 200, response
    return response["predictions"]


def test_an_answer_that_would_list_too_many_categories_is_refused():
    model = Model(replace(FILE, categories=list(map(str, range(20_000)))))
    assert len(answer(model, PredictRequest(articles=[{"text": ""}] * 100, top=10**6))["predictions"]) == 100
    with pytest.raises(Refusal, match="may list"):
        answer(model, PredictRequest(articles=[{"text": ""}] * 101, top=10**6))


def test_a_prediction_has_the_fields_of_predict(service):
    old, unknown = predictions(service, {"id": 7, "text": "地震", "date": "2005/3/1", "desk": "x"}, {"text": SECRET})
    # The logistic function of 4.
    confidence = 0.982014
    assert old == {
        "id": "7",
        "date": "2005-03-01",
        "category": "science",
        "confidence": confidence,
        "model": "svm:2000-2010",
        "reason": None,
        "categories": ["science"],
        "confidences": [confidence],
    }
    assert (unknown["id"], unknown["category"], unknown["reason"], unknown["categories"]) == (None, None, NO_TERMS, [])
    assert predictions(service) == []


def test_top_and_terms_come_on_request_as_the_description_says(service):
    article = {"title": "地震と病院", "text": "実験"}
    (explained,) = predictions(service, article, top=2, explain=True)
    assert explained["categories"] == ["society", "science"]
    assert {term["term"] for term in explained["terms"]} == {"地震", "病院"}
    description = service.call("/openapi.json")[1]
    fields = {name: schema["properties"].keys() for name, schema in description["components"]["schemas"].items()}
    assert fields["ExplainedArticlePrediction"] - {"names"} == explained.keys()
    assert fields["ArticlePrediction"] - {"names"} == predictions(service, article)[0].keys()
    assert fields["PredictResponse"] == service.call("/predict", {"articles": []})[1].keys()
    assert fields["Health"] == service.health().keys()
    assert description["paths"].keys() == {"/predict", "/health"}


@pytest.mark.parametrize(
    ("written", "day", "category"),
    [
        (None, None, "society"),
        (" ", None, "society"),
        (2005, "2005", "science"),
        ("平成２２年１２月３１日", "2010-12-31", "science"),
        ("2010-12-31T20:00:00.000Z", "2011-01-01", "society"),
        (1_104_580_800_123, "2005-01-01", "science"),
        ("Tue, 15 Mar 2005 10:00:00 +0900", "2005-03-15", "science"),
        ("25/03/2005", "2005-03-25", "science"),
    ],
)
def test_dates_are_read_as_in_a_file_and_a_draft_needs_none(service, written, day, category):
    (found,) = predictions(service, {"text": "地震", "date": written})
    assert (found["date"], found["category"]) == (day, category)


@pytest.mark.parametrize(
    "body",
    [
        b'{"articles": [{"id": "a\\udc00", "title": "\\ud83d", "text": "\\u5730\\u9707\\ud83d\\u0000"}]}',
        '{"articles": [{"title": "地震", "text": null}]}'.encode("utf-8-sig"),
        [bytes([byte]) for byte in '{"articles": [{"text": "地震"}]}'.encode()],
    ],
    ids=["half an emoji", "byte-order mark", "chunks that cut characters"],
)
def test_awkward_bodies_are_answered(service, body):
    assert service.call("/predict", body)[1]["predictions"][0]["category"] == "society"


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        (b"", 400, "body"),
        (SECRET.encode(), 400, "body"),
        ('{"articles": [{"text": "地震 embargoed"}]}'.encode("cp932"), 400, "body"),
        (b"[" * 100_000, 400, "body"),
        (b'{"top": ' + b"9" * 5_000 + b"}", 400, "body"),
        (b'{"top": [' + b"9" * 5_000 + b", {}" * 2_000 + b"]}", 400, "body"),
        (b'["\xff' + b"{" * 2_000, 400, "body"),
        ({"articles": [{"text": "\udc00"}] * (MAX_ARTICLES + 1)}, 413, "articles"),
        (json.dumps([SECRET]).encode(), 422, "body"),
        ({"text": SECRET}, 422, "articles"),
        ({"articles": SECRET}, 422, "articles"),
        ({"articles": [SECRET]}, 422, "articles[0]"),
        ({"articles": [{"text": ""}, {"body": SECRET}]}, 422, "articles[1].text"),
        ({"articles": [{"text": "", "title": [SECRET]}]}, 422, "articles[0].title"),
        ({"articles": [{"text": "", "id": {SECRET: 1}}]}, 422, "articles[0].id"),
        *(
            ({"articles": [{"text": ""}, {"text": "", "date": date}]}, 422, "articles[1].date")
            for date in (SECRET, SECRET * 10_000, "2012-02-30", "05/03/2012", "\ud800", True, [2012], 1e300)
        ),
        *(({"articles": [], "top": top}, 422, "top") for top in (0, 1.5, True, SECRET)),
        ({"articles": [], "top_k": 3}, 422, "top_k"),
        ({"articles": [], SECRET: 3}, 422, "body"),
        ({"articles": [], "\ud800": 3}, 422, "body"),
    ],
    ids=lambda value: ascii(value)[:50],
)
def test_a_bad_request_is_told_its_field_and_not_its_text(service, body, status, field):
    found, failure = service.call("/predict", body)
    assert (found, failure["field"]) == (status, field)
    assert "embargoed" not in str(failure)


def test_no_damage_to_a_request_is_a_failure_of_the_service(service):
    articles = [{"id": 1, "date": date, "text": "地震\ud800"} for date in ("2012-03-05T10:00:00+09:00", 1331000000)]
    whole, generator = json.dumps({"articles": articles, "top": 2, "explain": True}).encode(), random.Random(0)
    statuses = set()
    for _ in range(300):
        at = generator.randrange(len(whole))
        damaged = (
            whole[:at] + bytes(generator.choices(b'0199e-.:"[{}\\\xff', k=generator.randrange(3))) + whole[at + 1 :]
        )
        statuses.add(service.call("/predict", damaged)[0])
    assert statuses == {200, 400, 422}


def test_an_offer_of_http_2_is_passed_over(service):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAMAAABk"}
    assert service.call("/predict", {"articles": [{"text": "地震"}]}, **offer)[0] == 200


def test_a_batch_at_the_limit_is_answered_in_order(service):
    articles = [{"text": "地震", "date": 2005 + 10 * (n % 2), "tags": [{}, {}]} for n in range(MAX_ARTICLES)]
    assert [one["category"] for one in predictions(service, *articles)] == ["science", "society"] * (MAX_ARTICLES // 2)


def chunk(content):
    return b"%x\r\n%b\r\n" % (len(content), content)


@pytest.mark.parametrize(
    ("header", "start", "field"),
    [
        (("Content-Length", MAX_BODY_BYTES + 1), b"", "body"),
        (("Transfer-Encoding", "chunked"), chunk(b" " * (MAX_BODY_BYTES + 1)), "body"),
        (
            ("Content-Length", MAX_BODY_BYTES),
            b'{"articles": [' + b'{"text": "\\ud83d"},' * (MAX_ARTICLES + 1),
            "articles",
        ),
    ],
    ids=["declared", "chunked", "batch"],
)
def test_what_is_past_a_limit_is_refused_before_it_ends(service, header, start, field):
    with service.connect() as connection:
        connection.putrequest("POST", "/predict")
        connection.putheader(*header)
        connection.endheaders(start)
        response = connection.getresponse()
        assert (response.status, json.load(response)["field"]) == (413, field)


def test_a_caller_that_sends_everything_before_it_listens_still_hears_the_refusal(service):
    assert service.call("/predict", b" " * (4 * MAX_BODY_BYTES))[0] == 413


def test_other_routes_and_other_host_names_are_refused(service):
    assert [service.call(path)[0] for path in ("/predict?text=embargoed", "/embargoed")] == [405, 404]
    assert service.call("/health", Host="news.example:8000")[0] == 403
    assert {service.call("/health", Host=host)[0] for host in ("localhost", "LOCALHOST:80", "[::1]:8000")} == {200}
