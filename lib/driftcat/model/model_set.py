"""Choosing and applying a period's model. The Spark job, `explain`, an exported model and the service all use this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral

import numpy as np
import pyarrow as pa

from driftcat.errors import InputError
from driftcat.features.documents import Documents
from driftcat.learners.decisions import highest
from driftcat.model.ancestors import Ancestors
from driftcat.model.period import Period, nearest_period
from driftcat.model.period_model import PeriodModel
from driftcat.model.prediction import ASSESSMENT_FIELDS, LOW_CONFIDENCE, NO_TERMS, PREDICTION_FIELDS, model_name
from driftcat.model.ranking import Ranked, likeliest, ranked, rounded
from driftcat.model.taxonomy import Taxonomy
from driftcat.readers.categories import MAX_PER_ARTICLE

# Nearly all categories are far below this, and would make any model look calibrated.
LEAST_ASSESSED = 0.1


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

    def period_of(self, year: int) -> Period:
        """The year's own period, or the nearest."""
        periods = list(self.packed)
        return periods[nearest_period(periods, np.array([year]))[0]]

    def predict(self, documents: Documents, years: Sequence[int] | np.ndarray, top: int | None = None) -> pa.Table:
        """A row of PREDICTION_FIELDS for each of one or more articles, in order."""
        return self._by_period(partial(self._predictions, top=top), documents, years)

    def assess(self, documents: Documents, years: Sequence[int] | np.ndarray) -> pa.Table:
        """The same with ASSESSMENT_FIELDS."""
        return self._by_period(self._assessments, documents, years)

    def _by_period(
        self,
        answer: Callable[[Period, np.ndarray], pa.RecordBatch],
        documents: Documents,
        years: Sequence[int] | np.ndarray,
    ) -> pa.Table:
        periods, answers = list(self.packed), []
        owners = nearest_period(periods, np.asarray(years, int))
        used = np.unique(owners).tolist()
        for owner in used:
            own = documents if len(used) == 1 else documents.take(owners == owner).compacted()
            answers += [answer(periods[owner], block) for block in self.model(periods[owner]).blocks(own)]
        found = pa.Table.from_batches(answers)
        return found if len(used) == 1 else found.take(np.argsort(np.argsort(owners, kind="stable")))

    def _predictions(self, period: Period, block: np.ndarray, top: int | None) -> pa.RecordBatch:
        model = self.model(period)
        given = self.given(model, block)
        listed = likeliest(block, model.categories, top) if top else given
        if self.taxonomy:
            if period not in self._ancestors:
                self._ancestors[period] = Ancestors(self.taxonomy, model.categories, model.multi_label)
            listed = self._ancestors[period].added_to(listed, block)
        (category, confidence), best = given.leaders(), block.max(axis=1)
        is_given = category.astype(bool)
        columns = {
            "category": category,
            "confidence": pa.array(np.where(is_given, confidence, rounded(best)), mask=best == 0),
            "model": [model_name(self.method, period)] * len(block),
            "reason": np.array([NO_TERMS, LOW_CONFIDENCE, None], object)[np.where(is_given, 2, best > 0)],
            "categories": listed.category_lists(),
            "confidences": listed.confidence_lists(),
            "names": listed.category_lists(self.taxonomy.name) if self.taxonomy else [[]] * len(block),
        }
        return pa.record_batch(columns, schema=PREDICTION_FIELDS)

    def _assessments(self, period: Period, block: np.ndarray) -> pa.RecordBatch:
        """With one category for each article, the minimum confidence is left to the table of thresholds."""
        model = self.model(period)
        if model.multi_label:
            least = min(LEAST_ASSESSED, self.min_confidence or 1)
            is_candidate = (rounded(block) >= least) | highest(block, 1)
            given = self.given(model, block)
            candidates = ranked(block, is_candidate, model.categories).first(self._most)
        else:
            given = candidates = likeliest(block, model.categories, 1)
        columns = [given.category_lists(), candidates.category_lists(), candidates.confidence_lists()]
        return pa.record_batch(columns, schema=ASSESSMENT_FIELDS)

    @property
    def _most(self) -> int:
        return min(self.max_categories or MAX_PER_ARTICLE, MAX_PER_ARTICLE)

    def given(self, model: PeriodModel, block: np.ndarray) -> Ranked:
        """People's threshold takes the place of the learnt ones."""
        least = self.min_confidence
        is_given = rounded(block) >= least if least else model.gives(block)
        return ranked(block, is_given, model.categories).first(self._most if model.multi_label else 1)


def check_top(top: object) -> None:
    if top is not None and (isinstance(top, bool) or not isinstance(top, Integral) or int(top) < 1):
        raise InputError(f"`top` takes a whole number from 1 up, and not {top!r}.")
