"""What callers send and receive. The OpenAPI description is made from these classes."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from driftcat.model.explanation import ExplainedPrediction
from driftcat.model.prediction import Prediction

MAX_ARTICLES = 1_000
MAX_BODY_BYTES = 4 << 20
# Of categories in one answer, over all its articles.
MAX_LISTED = 2_000_000

# The readers' own rules decide what these may be, so that the service takes what `predict` takes.
Scalar = Annotated[object, WithJsonSchema({"type": ["string", "number", "null"]})]


class Article(BaseModel):
    """Other fields are ignored."""

    model_config = ConfigDict(strict=True)

    text: str | None = Field(description="The body. It may be empty or null, as in a draft that has only a title.")
    title: str | None = None
    date: Scalar = Field(None, description="In any form that `reindex` reads. Without one, the newest model answers.")
    id: Scalar = Field(None, description="Returned as a string with the prediction.")


class PredictRequest(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    articles: list[Article] = Field(max_length=MAX_ARTICLES)
    top: int | None = Field(None, ge=1, description="List this many of each article's likeliest categories.")
    explain: bool = Field(False, description="Add the terms behind each answer, and its runners-up.")


@dataclass(frozen=True, kw_only=True)
class ArticlePrediction(Prediction):
    """`categories` and `confidences` hold the categories given or, with `top`, the likeliest, best first.

    With a taxonomy they also hold those categories' ancestors, and only then is there `names`, their display names.
    """

    id: str | None
    date: str | None


@dataclass(frozen=True, kw_only=True)
class ExplainedArticlePrediction(ArticlePrediction, ExplainedPrediction):
    """With `explain`: also the terms that speak for `category`, for each other one given, and for the runners-up."""


class PredictResponse(BaseModel):
    predictions: list[ArticlePrediction | ExplainedArticlePrediction] = Field(description="In the articles' order.")
    run: int = Field(description="The store's run whose models answered.")


class Health(BaseModel):
    status: Literal["ok", "stale"] = Field(description="`stale` while the newest run or file cannot be loaded.")
    run: int = Field(description="The store's run whose models are being served.")
    loaded_at: str = Field(description="When they were loaded, in UTC.")
    error: str | None = Field(description="Why the newest run or file cannot be loaded.")


class Failure(BaseModel):
    error: str = Field(description="The cause. It never quotes an article.")
    field: str | None = Field(description="The field at fault, such as `articles[2].date`.")


class Refusal(Exception):
    """A request that gets a Failure, with this HTTP status."""

    def __init__(self, status: int, cause: str, field: str | None = None) -> None:
        self.status = status
        self.failure = Failure(error=f"{field}: {cause}" if field else cause, field=field)
