"""A checked request to its answer."""

from typing import Any

from driftcat.model.predictor import Model
from driftcat.readers.dates import FileDates
from driftcat.readers.rows import BadFile, BadRecord
from driftcat.readers.values import is_blank, plain_text, without_surrogates
from driftcat.serve.messages import MAX_LISTED, Article, PredictRequest, Refusal

LONGEST_DATE = 100
# The readers' own messages quote the value, and a caller may have put text there.
UNREADABLE_DATE = "It is not a real date in a known form. Write it like 2012-03-05, or leave it out."
AMBIGUOUS_DATE = "It could be day-first or month-first. Write it like 2012-03-05, or set read.date_order."


def answer(model: Model, request: PredictRequest) -> dict[str, Any]:
    """The fields of a PredictResponse."""
    articles, newest = request.articles, model.periods[-1].last
    if request.top and len(articles) * min(request.top, len(model.categories)) > MAX_LISTED:
        raise Refusal(413, f"An answer may list {MAX_LISTED:,} categories. Send fewer articles at a time.", "top")
    ids, days = [_id(article, position) for position, article in enumerate(articles)], _days(model, articles)
    texts, titles = [article.text for article in articles], [article.title for article in articles]
    apply = model.explain if request.explain else model.predict
    found = apply(texts, [day or newest for day in days], titles, request.top)
    predictions = [{"id": id_, "date": day, **vars(one)} for id_, day, one in zip(ids, days, found, strict=True)]
    if not model.taxonomy:
        for prediction in predictions:
            del prediction["names"]
    return {"predictions": predictions, "run": model.run}


def _id(article: Article, position: int) -> str | None:
    return without_surrogates(plain_text(_scalar(article, position, "id"), "id")) or None


def _days(model: Model, articles: list[Article]) -> list[str | None]:
    written = [_scalar(article, position, "date") for position, article in enumerate(articles)]
    for position, value in enumerate(written):
        if len(str(value)) > LONGEST_DATE:
            raise Refusal(422, UNREADABLE_DATE, f"articles[{position}].date")
    reader, days = FileDates(model.read_settings, lambda: written), []
    for position, value in enumerate(written):
        try:
            days.append(None if is_blank(value) else reader.day(value)[0])
        except (BadRecord, BadFile) as error:
            cause = AMBIGUOUS_DATE if isinstance(error, BadFile) else UNREADABLE_DATE
            raise Refusal(422, cause, f"articles[{position}].date") from None
    return days


def _scalar(article: Article, position: int, field: str) -> object:
    if isinstance(value := getattr(article, field), list | dict | bool):
        raise Refusal(422, "Input should be a string or a number.", f"articles[{position}].{field}")
    return value
