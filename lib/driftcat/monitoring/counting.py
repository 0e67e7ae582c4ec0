"""What a batch of articles adds to the tally."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftcat.features.documents import Documents
from driftcat.model.taxonomy import Taxonomy
from driftcat.monitoring.subjects import Subjects
from driftcat.monitoring.tally import ALL, CONFIDENCE_UNIT

# An article's start says what it is about, and bounds the cost of a long one.
TERMS_READ = 150
ROWS = pa.schema(
    {"subject": pa.int64(), "month": pa.string(), "is_category": pa.bool_(), "name": pa.string(), "amount": pa.int64()}
)


@dataclass(frozen=True)
class Counting:
    # The labelled articles' terms.
    vocabulary: pa.Array
    subjects: Subjects | None
    taxonomy: Taxonomy

    def rows(self, articles: pa.Table | pa.RecordBatch) -> pa.Table:
        """An article has `date`, `tokens`, `categories`, and a `sign` of -1 if it is to be taken off.

        A labelled one has its `label_run`, and any other its prediction's `category` and `confidence`.
        """
        documents = Documents.from_tokens(articles["tokens"])
        label_runs = articles["label_run"].fill_null(0).to_numpy()
        is_labelled, signs = label_runs > 0, articles["sign"].to_numpy().astype(np.int64)
        confidences = articles["confidence"].fill_null(0).to_numpy()
        is_unknown = ~np.array(pc.is_in(documents.terms, self.vocabulary), bool)
        unknown_so_far = np.concatenate([[0], np.cumsum(is_unknown[documents.term_ids])])
        totals = {
            "labelled": is_labelled,
            "unlabelled": ~is_labelled,
            "answered": confidences > 0,
            "confidence": np.rint(confidences * CONFIDENCE_UNIT).astype(np.int64),
            "terms": np.diff(documents.offsets) * ~is_labelled,
            "unknown_terms": np.diff(unknown_so_far[documents.offsets]) * ~is_labelled,
        }
        months = pc.utf8_slice_codeunits(articles["date"], 0, 7).to_pylist()
        given = [tuple(names or ()) for names in articles["categories"].to_pylist()]
        with_ancestors = {names: {*names}.union(*map(self.taxonomy.ancestors, names)) for names in set(given)}
        rows = _summed(ALL, months, signs, totals, [with_ancestors[names] for names in given])

        if self.subjects:
            numbers, likeliest = self.subjects.assign(documents), articles["category"].to_pylist()
            filed = [{name} if name else set() for name in likeliest]
            for subject in self.subjects.found:
                own = totals | {"labelled_since": label_runs > subject.found_run}
                rows += _summed(subject.number, months, signs * (numbers == subject.number), own, filed)
        return pa.Table.from_pylist([dict(zip(ROWS.names, row, strict=True)) for row in rows], ROWS)


def _summed(
    subject: int, months: list[str], signs: np.ndarray, totals: dict[str, np.ndarray], categories: list[set[str]]
) -> list[tuple[int, str, bool, str, int]]:
    names, positions = np.unique(months, return_inverse=True)
    sums: Counter[tuple[str, bool, str]] = Counter()
    for total, values in totals.items():
        for month, amount in zip(names.tolist(), np.bincount(positions, signs * values).tolist(), strict=True):
            sums[month, False, total] = int(amount)
    for row, sign in zip(np.flatnonzero(signs).tolist(), signs[signs != 0].tolist(), strict=True):
        for category in categories[row]:
            sums[months[row], True, category] += sign
    return [(subject, *key, amount) for key, amount in sums.items() if amount]
