"""What is published about one article."""

from dataclasses import dataclass, field

import pyarrow as pa

from driftcat.model.period import Period

CONFIDENCE_DIGITS = 6
NO_TERMS = "The article has no term that the model knows."
LOW_CONFIDENCE = "The confidence is below publishing.min_confidence."


@dataclass(frozen=True)
class Prediction:
    """An article that is given no category has a `reason`. If the model knows none of its terms, it has no confidence.

    `categories` and `confidences` hold the categories that it is given or, with `top`, the likeliest, best first.
    With a taxonomy they also hold those categories' ancestors, and `names` has the display name of each.
    """

    category: str | None
    confidence: float | None
    model: str
    reason: str | None
    categories: list[str] = field(default_factory=list, hash=False)
    confidences: list[float] = field(default_factory=list, hash=False)
    names: list[str] = field(default_factory=list, hash=False)


@dataclass(frozen=True)
class Assessment:
    """What `score` needs of one article. Neither list has ancestors, and both are best first."""

    given: list[str]
    # The likeliest, and any other that a threshold could give.
    candidates: list[str]
    confidences: list[float]


_NAMES, _NUMBERS = pa.list_(pa.string()), pa.list_(pa.float64())
PREDICTION_FIELDS = pa.schema(
    {"category": pa.string(), "confidence": pa.float64(), "model": pa.string(), "reason": pa.string()}
    | {"categories": _NAMES, "confidences": _NUMBERS, "names": _NAMES}
)
ASSESSMENT_FIELDS = pa.schema({"given": _NAMES, "candidates": _NAMES, "confidences": _NUMBERS})


def predictions_of(rows: pa.Table) -> list[Prediction]:
    return list(map(Prediction, *rows.to_pydict().values()))


def model_name(method: str, period: Period) -> str:
    return f"{method}:{period}"
