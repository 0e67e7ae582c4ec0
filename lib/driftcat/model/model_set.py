"""Choosing and applying a period's model. The Spark job, `explain`, an exported model and the service all use this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np

from driftcat.errors import InputError
from driftcat.features.documents import Documents
from driftcat.model.period import Period, nearest_period
from driftcat.model.period_model import PeriodModel
from driftcat.model.prediction import CONFIDENCE_DIGITS, LOW_CONFIDENCE, NO_TERMS, Prediction, model_name


@dataclass(frozen=True)
class ModelSet:
    """Periods' models as they are stored, each unpacked on first use. Threads may share one."""

    method: str
    packed: Mapping[Period, bytes] = field(repr=False)
    min_confidence: float | None = None
    # For a Spark worker, of which a machine has many.
    unpack_one_at_a_time: bool = False
    _unpacked: dict[Period, PeriodModel] = field(default_factory=dict, init=False, repr=False, compare=False)

    def model(self, period: Period) -> PeriodModel:
        if (model := self._unpacked.get(period)) is None:
            if self.unpack_one_at_a_time:
                self._unpacked.clear()
            model = self._unpacked[period] = PeriodModel.from_bytes(self.packed[period])
        return model

    def periods_of(self, years: Sequence[int] | np.ndarray) -> list[Period]:
        """For each year, its own period or the nearest."""
        periods = list(self.packed)
        return [periods[position] for position in nearest_period(periods, np.asarray(years, int)).tolist()]

    def predict(
        self, documents: Documents, years: Sequence[int] | np.ndarray, top: int | None = None
    ) -> list[Prediction]:
        """A prediction for each article, in order."""
        rows_by_period: dict[Period, list[int]] = {}
        for row, period in enumerate(self.periods_of(years)):
            rows_by_period.setdefault(period, []).append(row)
        found: dict[int, Prediction] = {}
        for period, rows in rows_by_period.items():
            own = documents if len(rows) == len(documents) else documents.take(np.array(rows)).compacted()
            found.update(zip(rows, self._predict(period, own, top), strict=True))
        return [found[row] for row in range(len(documents))]

    def _predict(self, period: Period, documents: Documents, top: int | None) -> list[Prediction]:
        model, name = self.model(period), model_name(self.method, period)
        predictions = []
        for categories, confidences in likeliest(model, documents, top or 1):
            if not categories:
                predictions.append(Prediction(None, None, name, NO_TERMS))
            elif confidences[0] >= (self.min_confidence or 0):
                predictions.append(Prediction(categories[0], confidences[0], name, None, categories, confidences))
            else:
                lists = (categories, confidences) if top else ([], [])
                predictions.append(Prediction(None, confidences[0], name, LOW_CONFIDENCE, *lists))
        return predictions


def likeliest(model: PeriodModel, documents: Documents, most: int) -> list[tuple[list[str], list[float]]]:
    """Each article's likeliest categories and their probabilities. Both are empty if the model has no answer."""
    probabilities = model.answer_probabilities(documents)
    if most == 1:
        order = probabilities.argmax(axis=1, keepdims=True)
    else:
        order = np.argsort(-probabilities, axis=1, kind="stable")[:, :most]
    best = np.take_along_axis(probabilities, order, axis=1).astype(float)
    confidences, possible = best.round(CONFIDENCE_DIGITS).tolist(), np.count_nonzero(best, axis=1).tolist()
    return [
        ([model.categories[position] for position in positions[:count]], own[:count])
        for positions, own, count in zip(order.tolist(), confidences, possible, strict=True)
    ]


def check_top(top: object) -> None:
    if top is not None and (isinstance(top, bool) or not isinstance(top, Integral) or int(top) < 1):
        raise InputError(f"`top` takes a whole number from 1 up, and not {top!r}.")
