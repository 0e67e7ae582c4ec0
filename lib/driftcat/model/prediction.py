"""What is published about one article."""

from dataclasses import dataclass, field

from driftcat.model.period import Period

CONFIDENCE_DIGITS = 6
NO_TERMS = "The article has no term that the model knows."
LOW_CONFIDENCE = "The confidence is below publishing.min_confidence."


@dataclass(frozen=True)
class Prediction:
    """An article that is given no category has a `reason`. If the model knows none of its terms, it has no confidence.

    `categories` and `confidences` hold the categories that it is given or, with `top`, the likeliest, best first.
    """

    category: str | None
    confidence: float | None
    model: str
    reason: str | None
    categories: list[str] = field(default_factory=list, hash=False)
    confidences: list[float] = field(default_factory=list, hash=False)


def model_name(method: str, period: Period) -> str:
    return f"{method}:{period}"
