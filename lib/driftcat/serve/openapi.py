"""The service's OpenAPI description."""

from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from driftcat.serve.messages import MAX_ARTICLES, MAX_BODY_BYTES, Failure, Health, PredictRequest, PredictResponse

SCHEMAS = "#/components/schemas/{model}"


def description(needs_token: bool) -> dict[str, Any]:
    messages: list[type[BaseModel]] = [PredictRequest, PredictResponse, Health, Failure]
    _, schemas = models_json_schema([(message, "validation") for message in messages], ref_template=SCHEMAS)
    failure = _content(Failure, "The request was refused.")
    limits = f"At most {MAX_ARTICLES:,} articles and {MAX_BODY_BYTES:,} bytes."
    predict = {
        "operationId": "predict",
        "summary": "Categorise articles",
        "requestBody": _content(PredictRequest, limits) | {"required": True},
        "responses": {"200": _content(PredictResponse, "A prediction for each article."), "4XX": failure},
    }
    health = {
        "operationId": "health",
        "summary": "Name the run being served",
        "responses": {"200": _content(Health, "The service is answering."), "4XX": failure},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "driftcat", "version": version("driftcat")},
        "paths": {"/predict": {"post": predict}, "/health": {"get": health}},
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}] if needs_token else [],
    }


def _content(message: type[BaseModel], meaning: str) -> dict[str, Any]:
    schema = {"$ref": SCHEMAS.format(model=message.__name__)}
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}
