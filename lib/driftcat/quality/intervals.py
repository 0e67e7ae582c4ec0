"""A measured figure, and the 95% interval for its true value."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

Z = 1.96
# Rounded once, here, so that a page, a table and JSON all show one figure.
DIGITS = 4


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f}-{self.high:.2f})"


def proportion(hits: float, trials: float) -> Estimate | None:
    """With Wilson's interval, which claims no certainty from a few trials that all went one way."""
    if not trials:
        return None
    share, pull = hits / trials, Z**2 / trials
    centre, spread = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return bounded(share, (centre - spread) / (1 + pull), (centre + spread) / (1 + pull))


def clustered_proportion(groups: Iterable[tuple[int, int, int]]) -> Estimate | None:
    """From the hits and trials that articles have, each with the number of such articles.

    One article's categories go right or wrong together, so they count as fewer trials: as many as would vary as much.
    """
    groups = [group for group in groups if group[1]]
    if not (total := sum(trials * articles for _, trials, articles in groups)):
        return None
    share = sum(hits * articles for hits, _, articles in groups) / total
    variance = sum((hits - share * trials) ** 2 * articles for hits, trials, articles in groups) / total**2
    effective = min(total, share * (1 - share) / variance) if variance else sum(articles for *_, articles in groups)
    return proportion(share * effective, effective)


def bounded(value: float, low: float, high: float) -> Estimate:
    """An interval that holds its value and stays between 0 and 1."""
    numbers = value, max(0, min(low, value)), min(1, max(high, value))
    return Estimate(*(round(float(number), DIGITS) for number in numbers))


def as_fields(**estimates: Estimate | None) -> dict[str, Any]:
    """The JSON fields `name` and `name_interval` of each figure, both null for one that was not measured."""
    fields: dict[str, Any] = {}
    for name, estimate in estimates.items():
        value, *ends = estimate or [None]
        fields |= {name: value, f"{name}_interval": ends or None}
    return fields


def from_fields(fields: dict[str, Any], name: str) -> Estimate | None:
    return None if fields[name] is None else Estimate(fields[name], *fields[f"{name}_interval"])
