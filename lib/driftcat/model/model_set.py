"""Choosing and applying a period's model. The Spark job, `explain`, an exported model and the service all use this."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import TypeVar

import numpy as np

from driftcat.errors import InputError
from driftcat.features.documents import Documents
from driftcat.learners.decisions import highest
from driftcat.model.ancestors import Ancestors
from driftcat.model.period import Period, nearest_period
from driftcat.model.period_model import PeriodModel
from driftcat.model.prediction import LOW_CONFIDENCE, NO_TERMS, Assessment, Prediction, model_name
from driftcat.model.ranking import Ranked, likeliest, ranked, rounded
from driftcat.model.taxonomy import Taxonomy
from driftcat.readers.categories import MAX_PER_ARTICLE

# Nearly all categories are far below this, and would make any model look calibrated.
LEAST_ASSESSED = 0.1

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class ModelSet:
    """Periods' models as they are stored, each unpacked on first use. Threads may share one."""

    method: str
    packed: Mapping[Period, bytes] = field(repr=False)
    min_confidence: float | None = None
    max_categories: int | None = None
    taxonomy: Taxonomy = field(default_factory=Taxonomy, repr=False)
    # For a Spark worker, of which a machine has many.
    unpack_one_at_a_time: bool = False
    _unpacked: dict[Period, PeriodModel] = field(default_factory=dict, init=False, repr=False, compare=False)
    _ancestors: dict[Period, Ancestors] = field(default_factory=dict, init=False, repr=False, compare=False)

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
        return self._by_period(partial(self._predictions, top=top), documents, years)

    def assess(self, documents: Documents, years: Sequence[int] | np.ndarray) -> list[Assessment]:
        return self._by_period(self._assessments, documents, years)

    def _by_period(
        self,
        answer: Callable[[Period, np.ndarray], Iterator[Answer]],
        documents: Documents,
        years: Sequence[int] | np.ndarray,
    ) -> list[Answer]:
        rows_by_period: dict[Period, list[int]] = {}
        for row, period in enumerate(self.periods_of(years)):
            rows_by_period.setdefault(period, []).append(row)
        found: dict[int, Answer] = {}
        for period, rows in rows_by_period.items():
            own = documents if len(rows) == len(documents) else documents.take(np.array(rows)).compacted()
            answers = (one for block in self.model(period).blocks(own) for one in answer(period, block))
            found.update(zip(rows, answers, strict=True))
        return [found[row] for row in range(len(documents))]

    def _predictions(self, period: Period, block: np.ndarray, top: int | None) -> Iterator[Prediction]:
        model, name = self.model(period), model_name(self.method, period)
        given = self.given(model, block)
        listed = likeliest(block, model.categories, top) if top else given
        if self.taxonomy:
            if period not in self._ancestors:
                self._ancestors[period] = Ancestors(self.taxonomy, model.categories, model.multi_label)
            listed = self._ancestors[period].added_to(listed, block)
        for best, own, shown in zip(block.max(axis=1).tolist(), given, listed, strict=True):
            names = list(map(self.taxonomy.name, shown.categories)) if self.taxonomy else []
            if own.categories:
                yield Prediction(own.categories[0], own.confidences[0], name, None, *shown, names)
            elif best:
                yield Prediction(None, float(rounded(best)), name, LOW_CONFIDENCE, *shown, names)
            else:
                yield Prediction(None, None, name, NO_TERMS)

    def _assessments(self, period: Period, block: np.ndarray) -> Iterator[Assessment]:
        """With one category for each article, the minimum confidence is left to the table of thresholds."""
        model = self.model(period)
        if model.multi_label:
            least = min(LEAST_ASSESSED, self.min_confidence or 1)
            is_candidate = (rounded(block) >= least) | highest(block, 1)
            given = self.given(model, block)
            candidates = ranked(block, is_candidate, model.categories, self._most)
        else:
            given = candidates = likeliest(block, model.categories, 1)
        return (Assessment(own.categories, *others) for own, others in zip(given, candidates, strict=True))

    @property
    def _most(self) -> int:
        return min(self.max_categories or MAX_PER_ARTICLE, MAX_PER_ARTICLE)

    def given(self, model: PeriodModel, block: np.ndarray) -> list[Ranked]:
        """People's threshold takes the place of the learnt ones."""
        least = self.min_confidence
        is_given = rounded(block) >= least if least else model.gives(block)
        return ranked(block, is_given, model.categories, self._most if model.multi_label else 1)


def check_top(top: object) -> None:
    if top is not None and (isinstance(top, bool) or not isinstance(top, Integral) or int(top) < 1):
        raise InputError(f"`top` takes a whole number from 1 up, and not {top!r}.")
